"""The places where the CUDA engine can be tested.

The HOST build runs the device code on the CPU. There, real torch tensors and CuPy arrays lie in
host memory, and only what would call the driver is replaced.
"""

import contextlib
import functools
import importlib.util
import os
import warnings
from types import SimpleNamespace

import numpy as np
import pytest

IS_BUILT = importlib.util.find_spec("ndsift._cuda") is not None
CYCLES_PER_MS = 1_800_000


def _span(a):
    """The bytes that an array lies in, and where its first item is among them."""
    low, high = np.lib.array_utils.byte_bounds(a)
    interface = {"data": (low, False), "shape": (high - low,), "typestr": "u1", "version": 3}
    return np.array(SimpleNamespace(__array_interface__=interface)), a.ctypes.data - low


def _in_place(array):
    """NumPy's view of a CuPy array that lies in host memory."""
    if array.size == 0:
        return np.empty(array.shape, array.dtype)
    interface = array.__cuda_array_interface__ | {"version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))


def _host_pointer(cupy, size, device=0):
    block = np.empty(size, np.uint8)
    memory = cupy.cuda.UnownedMemory(block.ctypes.data, size, block, device)
    return cupy.cuda.MemoryPointer(memory, 0)


def _move_to_host(cupy, monkeypatch):
    """CuPy keeps its own arrays, views and interface. NumPy moves them to and from the host."""
    empty = cupy.empty

    def upload(a):
        array = empty(a.shape, a.dtype)
        _in_place(array)[...] = a
        return array

    monkeypatch.setattr(cupy.ndarray, "get", lambda array: _in_place(array).copy())
    monkeypatch.setattr(cupy.ndarray, "tolist", lambda array: _in_place(array).tolist())
    monkeypatch.setattr(cupy, "asarray", upload)
    monkeypatch.setattr(cupy.cuda, "Device", contextlib.nullcontext)
    monkeypatch.setattr(cupy.cuda, "get_current_stream", lambda *_: SimpleNamespace(ptr=0))
    monkeypatch.setattr(cupy.cuda, "get_device_id", lambda: 0)
    # Version 3 would ask the driver for the stream.
    monkeypatch.setattr(cupy._util, "CUDA_ARRAY_INTERFACE_EXPORT_VERSION", 2)
    return cupy.cuda.using_allocator(lambda size: _host_pointer(cupy, size))


def _pool_as_torch_does(cupy):
    """A pool would hide an overrun from compute-sanitizer."""
    if "PYTORCH_NO_CUDA_MEMORY_CACHING" not in os.environ:
        return contextlib.nullcontext()
    cuda = cupy.cuda
    return cuda.using_allocator(lambda size: cuda.MemoryPointer(cuda.Memory(size), 0))


@functools.cache
def _sleeper(cupy):
    loop = "for (long long start = clock64(); clock64() - start < cycles;) {}"
    return cupy.RawKernel(f'extern "C" __global__ void nap(long long cycles) {{ {loop} }}', "nap")


class CuPy:
    def __init__(self, on_host, monkeypatch):
        self.on_host = on_host
        self.module = cupy = pytest.importorskip("cupy")
        self.type = self.module.ndarray
        self.setting = _move_to_host(cupy, monkeypatch) if on_host else _pool_as_torch_does(cupy)
        if not on_host and not self.module.cuda.is_available():
            pytest.skip("needs a GPU")

    def put(self, a):
        """Copy an array to the device, strides and all."""
        a = np.asarray(a)
        if a.size == 0:
            return self.module.asarray(a)
        span, first = _span(a)
        return self.type(a.shape, a.dtype, self.module.asarray(span).data + first, a.strides)

    def get(self, array):
        assert type(array) is self.type
        return array.get()

    def stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def using(self, stream):
        return stream

    def sleep(self, ms):
        """Keep the current stream busy."""
        _sleeper(self.module)((1,), (1,), (np.int64(ms * CYCLES_PER_MS),))

    def is_idle(self, stream):
        return stream.done

    def copy(self, target, source):
        stream = self.module.cuda.get_current_stream()
        target.data.copy_from_device_async(source.data, source.nbytes, stream)

    def wait(self):
        self.module.cuda.runtime.deviceSynchronize()

    def used(self):
        return self.module.get_default_memory_pool().used_bytes()

    def capture(self, call):
        """Return a function that replays a call, and the call's result."""
        stream = self.module.cuda.get_current_stream()
        stream.begin_capture()
        try:
            result = call()
        finally:
            graph = stream.end_capture()
        return lambda: graph.launch(stream), result

    def claiming_device(self, device):
        """An array that says it is on that GPU. It must not be read."""
        return self.type((1,), np.int64, _host_pointer(self.module, 8, device))


class Torch:
    setting = contextlib.nullcontext()

    def __init__(self, on_host, monkeypatch):
        self.on_host = on_host
        self.module = torch = pytest.importorskip("torch")
        self.type, self.device = torch.Tensor, "cpu" if on_host else "cuda"
        if on_host:
            monkeypatch.setattr(torch.Tensor, "is_cuda", True, raising=False)
        elif not torch.cuda.is_available():
            pytest.skip("needs a GPU")

    def put(self, a):
        a = np.asarray(a)
        if a.size == 0 or min(a.strides, default=0) < 0:  # torch has no negative strides
            return self.module.tensor(a.copy(), device=self.device)
        items = self.module.tensor(_span(a)[0].view(a.dtype), device=self.device)
        return items.as_strided(a.shape, [step // a.itemsize for step in a.strides])

    def get(self, array):
        assert type(array) is self.type
        assert array.is_cuda
        return array.detach().cpu().numpy()

    def stream(self):
        return self.module.cuda.Stream()

    def using(self, stream):
        return self.module.cuda.stream(stream)

    def sleep(self, ms):
        self.module.cuda._sleep(ms * CYCLES_PER_MS)

    def is_idle(self, stream):
        return stream.query()

    def copy(self, target, source):
        target.copy_(source)

    def wait(self):
        self.module.cuda.synchronize()

    def used(self):
        return self.module.cuda.memory_allocated()

    def capture(self, call):
        graph = self.module.cuda.CUDAGraph()
        graph.capture_begin()
        try:
            result = call()
        finally:
            with warnings.catch_warnings(action="ignore"):  # of an empty graph
                graph.capture_end()
        return graph.replay, result
