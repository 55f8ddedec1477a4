"""Every function works on a thread with a 64 KiB stack. An overflow kills the process, so the calls
run in another one."""

# ruff: noqa: B023 (each call runs before the loop that made it goes on)

import os
import threading
from pathlib import Path

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support.calls import EVERY_CALL
from support.process import run_python
from support.runtime import runtime

STACK_BYTES = 64 << 10


def dense_calls(x, rng):
    """The paths with the deepest chains of buffers are those that stage their input."""
    flags = rng.random(x.shape) < 0.5
    yield lambda: ndsift.where(flags, x, x[::-1])
    yield lambda: ndsift.argwhere(x)
    yield lambda: ndsift.boolean_mask(x, flags)
    yield lambda: ndsift.permuted(x, seed=1)
    yield lambda: ndsift.compare(x, ">", 3)
    for axis in range(x.ndim):
        picks = rng.integers(x.shape[axis], size=x.shape)
        weights = rng.random(x.shape[axis])
        yield lambda: ndsift.argmax(x, axis)
        yield lambda: ndsift.count_nonzero(x, axis)
        yield lambda: ndsift.top_k(x, 3, axis=axis)
        yield lambda: ndsift.take_along_axis(x, picks, axis)
        yield lambda: ndsift.put_along_axis(x.copy(), picks, x, axis)
        yield lambda: ndsift.shuffle(x.copy(), axis, seed=1)
        yield lambda: ndsift.choice(x, 3, False, weights, axis=axis, seed=1)


def ragged_calls(x):
    rows = ndsift.Ragged(x, np.array([0, 1, 3, len(x) // 2, len(x)]))
    yield lambda: ndsift.argwhere(rows)
    yield lambda: ndsift.count_nonzero(rows, 1)
    yield lambda: ndsift.top_k(rows, 2, axis=1)
    if x.dtype.kind != "c":
        yield lambda: ndsift.argmax(rows, 1)
        yield lambda: rows.sum(1)
        yield lambda: rows.max(1, initial=0)


def all_calls():
    rng = np.random.default_rng(0)
    for call in EVERY_CALL.values():
        yield lambda: call(np.asarray)
    for dtype in ("u1", "f4", ">f8", ">c16"):
        for shape in ((9000,), (2100, 3), (70, 300)):
            x = rng.integers(100, size=shape).astype(dtype)
            for laid_out in (x, np.asfortranarray(x)[::-1]):
                yield from dense_calls(laid_out, rng)
                yield from ragged_calls(laid_out)
    yield lambda: ndsift.group_indices(rng.integers(1 << 16, size=1 << 16))
    yield lambda: ndsift.Ragged(np.ones((1 << 22, 2), "i1"), np.array([0, 1 << 22])).sum(1)


def run_on_a_small_stack():
    done = []
    for tier in _core.simd_available():
        for threads, grain in ((1, 0), (2, 4096)):
            with runtime(tier, threads, grain):
                for call in all_calls():
                    call()  # imports may need a larger stack
                    threading.stack_size(STACK_BYTES)
                    thread = threading.Thread(target=lambda c=call: (c(), done.append(True)))
                    count = len(done)
                    thread.start()
                    thread.join()
                    assert len(done) == count + 1
    return len(done)


@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="ASan enlarges frames")
def test_every_function_on_a_small_stack():
    try:
        threading.stack_size(threading.stack_size(STACK_BYTES))
    except ValueError:
        pytest.skip("this system has no threads with so small a stack")
    code = """
        import sys
        sys.path.insert(0, sys.argv[1])
        from runtime.test_small_stack import run_on_a_small_stack
        print(run_on_a_small_stack())
    """
    assert int(run_python(code, Path(__file__).parents[1]).stdout) > 1000
