"""The places where the CUDA engine can be tested.

The HOST build runs the device code on the CPU. There, real torch tensors claim to be on a GPU, and
a small stand-in plays CuPy, which cannot be imported without one.
"""

import contextlib
import sys
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest


class StandInArray:
    """Offers only what the engine may rely on. Like CuPy's arrays, it hides from NumPy."""

    def __init__(self, items, device=0):
        self.items, self.device = items, SimpleNamespace(id=device)
        self.shape, self.ndim, self.dtype = items.shape, items.ndim, items.dtype
        self.__cuda_array_interface__ = items.__array_interface__

    def __array__(self, *_, **__):
        raise TypeError("no implicit copy to the host")

    def __len__(self):
        return len(self.items)

    def __getitem__(self, at):
        return StandInArray(self.items[(*at, ...) if isinstance(at, tuple) else (at, ...)])

    def __setitem__(self, at, value):
        self.items[at] = getattr(value, "items", value)

    def __lt__(self, other):
        return StandInArray(np.asarray(self.items < other))

    def reshape(self, shape):
        return StandInArray(self.items.reshape(shape))

    def item(self):
        return self.items.item()

    def tolist(self):
        return self.items.tolist()

    def get(self):
        return self.items


def stand_in_cupy():
    cupy = ModuleType("cupy")
    cupy.ndarray = StandInArray
    cupy.asarray = lambda a: StandInArray(np.array(a))
    cupy.empty = lambda shape, dtype: StandInArray(np.empty(shape, dtype))
    cupy.cuda = SimpleNamespace(
        Device=contextlib.nullcontext, get_current_stream=lambda: SimpleNamespace(ptr=0)
    )
    return cupy


def _span(a):
    """The bytes that an array lies in, and where its first item is among them."""
    low, high = np.lib.array_utils.byte_bounds(a)
    interface = {"data": (low, False), "shape": (high - low,), "typestr": "u1", "version": 3}
    return np.array(SimpleNamespace(__array_interface__=interface)), a.ctypes.data - low


class CuPy:
    def __init__(self, on_host, monkeypatch):
        if on_host:
            monkeypatch.setitem(sys.modules, "cupy", stand_in_cupy())
        self.module, self.on_host = pytest.importorskip("cupy"), on_host
        self.type = self.module.ndarray
        if not on_host and not self.module.cuda.is_available():
            pytest.skip("needs a GPU")

    def put(self, a):
        """Copy an array to the device, strides and all."""
        a = np.asarray(a)
        if a.size == 0:
            return self.module.asarray(a)
        span, first = _span(a)
        if self.on_host:
            return StandInArray(np.ndarray(a.shape, a.dtype, span, first, a.strides))
        return self.type(a.shape, a.dtype, self.module.asarray(span).data + first, a.strides)

    def get(self, array):
        assert type(array) is self.type
        return array.get()


class Torch:
    def __init__(self, on_host, monkeypatch):
        self.module = torch = pytest.importorskip("torch")
        self.type, self.device = torch.Tensor, "cpu" if on_host else "cuda"
        if on_host:
            monkeypatch.setattr(torch.Tensor, "is_cuda", True, raising=False)
            monkeypatch.setattr(torch.cuda, "device", contextlib.nullcontext)
            stream = SimpleNamespace(cuda_stream=0)
            monkeypatch.setattr(torch.cuda, "current_stream", lambda _: stream)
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
