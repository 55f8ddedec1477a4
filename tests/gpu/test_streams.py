"""Streams, graphs, threads and allocators, which only a real GPU has."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ndsift
from support.arrays import assert_same
from support.gpu_calls import GPU_CALLS, NEVER_WAIT, WAIT, assert_as_on_host, operands, placed


def test_a_call_runs_behind_the_work_on_its_stream(real_gpu):
    """The operands hold other values until a copy lands, behind a sleep."""
    gpu, arrays = real_gpu, operands(1)
    with gpu.using(gpu.stream()):
        for call in GPU_CALLS.values():
            call(placed(gpu.put, arrays))  # loading a kernel may wait, and hide a race
            d, late = placed(gpu.put, operands(2)), placed(gpu.put, arrays)
            gpu.wait()
            gpu.sleep(5)
            for name in arrays:
                gpu.copy(getattr(d, name), getattr(late, name))
            assert_as_on_host(gpu, call(d), call, arrays)


def test_a_call_waits_for_no_other_stream_and_for_its_own_only_if_it_must(real_gpu):
    gpu, busy, own = real_gpu, real_gpu.stream(), real_gpu.stream()
    for stream, calls in (own, GPU_CALLS), (busy, NEVER_WAIT):
        with gpu.using(stream):
            d = placed(gpu.put, operands())
            for call in calls.values():
                call(d)
            gpu.wait()
            with gpu.using(busy):
                gpu.sleep(2000)
            for name, call in calls.items():
                call(d)
                assert not gpu.is_idle(busy), name
        gpu.wait()


def test_scratch_and_lists_last_until_their_kernels_have_run(real_gpu):
    gpu, a, results = real_gpu, np.arange(300_000, dtype=np.int32), []
    x, streams = gpu.put(a), [gpu.stream(), gpu.stream()]
    gpu.wait()
    for seed in range(8):
        with gpu.using(streams[seed % 2]):
            gpu.sleep(5 if seed % 2 else 1)
            results.append((ndsift.permutation(x, seed=seed), ndsift.take(x, [seed], mode="clip")))
    gpu.wait()
    for seed, pair in enumerate(results):
        assert_same(tuple(map(gpu.get, pair)), (ndsift.permutation(a, seed=seed), a[[seed]]))


def test_threads_with_streams_of_their_own(real_gpu):
    def run(seed):
        with real_gpu.using(real_gpu.stream()):
            for call in GPU_CALLS.values():
                arrays = operands(seed)
                assert_as_on_host(real_gpu, call(placed(real_gpu.put, arrays)), call, arrays)

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(run, range(6), timeout=60))


def test_a_thread_whose_first_cuda_call_is_ours(real_gpu):
    d = placed(real_gpu.put, operands())
    real_gpu.wait()
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(WAIT["group_reduce"], d).result()
    assert_as_on_host(real_gpu, result, WAIT["group_reduce"], operands())


def test_cupys_per_thread_stream_and_its_ordered_allocator(real_cupy):
    cuda = real_cupy.module.cuda
    with cuda.Stream.ptds, cuda.using_allocator(cuda.malloc_async):
        for call in GPU_CALLS.values():
            assert_as_on_host(real_cupy, call(placed(real_cupy.put, operands())), call, operands())
        real_cupy.wait()


@pytest.mark.parametrize("name", NEVER_WAIT)
def test_a_graph_replays_on_new_values(real_gpu, name):
    gpu, call = real_gpu, NEVER_WAIT[name]
    with gpu.using(gpu.stream()):
        # CuPy's pool knows nothing of graphs, so nothing is allocated after the capture.
        d, late = placed(gpu.put, operands()), placed(gpu.put, operands(1))
        call(d)
        gpu.wait()
        replay, result = gpu.capture(lambda: call(d))
        for each in vars(d):
            gpu.copy(getattr(d, each), getattr(late, each))
        replay()
        assert_as_on_host(gpu, result, call, operands(1))


def test_the_call_after_a_refused_capture_works(real_gpu):
    gpu = real_gpu
    with gpu.using(gpu.stream()):
        d = placed(gpu.put, operands())
        for call in *WAIT.values(), lambda d: ndsift.permutation(d.x):
            call(d)
            gpu.wait()
            with pytest.raises(ValueError, match="CUDA graph"):
                gpu.capture(lambda call=call: call(d))
        assert_as_on_host(gpu, WAIT["take"](d), WAIT["take"], operands())


def test_a_capture_with_a_gradient(real_torch):
    gpu = real_torch
    with gpu.using(gpu.stream()):
        d = placed(gpu.put, operands())
        d.x.requires_grad_()
        call = NEVER_WAIT["where of a number"]
        call(d)
        replay, result = gpu.capture(lambda: call(d))
        replay()
        assert_as_on_host(gpu, result, call, operands())
        with pytest.raises(ValueError, match="same order on every replay"):
            gpu.capture(lambda: ndsift.permutation(d.x))


def test_a_backward_pass_follows_the_stream_of_its_forward_pass(real_torch):
    gpu = real_torch
    with gpu.using(gpu.stream()):
        x, weights, late = map(gpu.put, [np.zeros(5000), np.zeros(5000), np.arange(5000.0)])
        y = ndsift.permutation(x.requires_grad_(), seed=4)
        gpu.sleep(30)
        y.backward(weights.copy_(late))
        assert_same(gpu.get(x.grad), np.argsort(ndsift.permutation(5000, seed=4)).astype(float))


def test_scratch_that_torch_cannot_give_is_its_own_error_and_is_freed(real_torch):
    torch = real_torch.module
    x = torch.zeros(2**24, dtype=torch.int32, device="cuda")
    torch.cuda.empty_cache()
    before, total = real_torch.used(), torch.cuda.get_device_properties(0).total_memory
    torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + (100 << 20)) / total)
    try:
        with pytest.raises(torch.OutOfMemoryError, match="out of memory") as raised:
            ndsift.scatter(x, x.view(torch.float32), 2**24, reduce="sum")
        assert isinstance(raised.value, MemoryError)
        del raised
        assert real_torch.used() == before
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert ndsift.bincount(x).tolist() == [2**24]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("library", ["jax", "numba.cuda"])
def test_the_advice_for_other_libraries_works(real_gpu, library, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    module, picks = pytest.importorskip(library), np.array([2, 0], np.int32)
    if library == "jax" and module.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    indices = module.device_put(picks) if library == "jax" else module.to_device(picks)
    x = real_gpu.put(np.arange(5.0))
    with pytest.raises(TypeError, match="on a GPU") as raised:
        ndsift.take(x, indices)
    advice = str(raised.value).split("; pass ")[1].removesuffix(", which makes no copy")
    view = eval(advice, {real_gpu.module.__name__: real_gpu.module, "indices": indices})
    assert real_gpu.get(ndsift.take(x, view)).tolist() == [2, 0]
