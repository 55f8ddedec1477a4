"""Shuffles in place: on many threads, in memory that outlives the process, and when killed."""

import mmap
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support import stream
from support.arrays import assert_same, random_items
from support.runtime import runtime

LONG = 2**20 + 1


def in_shared_memory(x, order="C"):
    shared = np.ndarray(x.shape, x.dtype, mmap.mmap(-1, x.nbytes), order=order)
    shared[...] = x
    return shared


def in_private_memory(x, order="C"):
    return x.copy(order)


MEMORIES = pytest.mark.parametrize("placed", [in_private_memory, in_shared_memory])


@MEMORIES
@pytest.mark.parametrize("threads", [1, 2, 7, 64])
def test_the_order_does_not_depend_on_threads_or_memory(rng, placed, threads):
    cases = [
        *[((n, 17), "f4", "C", ...) for n in (1, 2, 3, 9, 129, 8192, 8193)],
        ((40_001, 16), "f4", "C", ...),
        ((20_000,), "S33", "C", ...),
        ((700, 300), "f4", "C", ...),
        ((20, 9000), "u1", "C", ...),
        ((9000, 5), "i2", "F", ...),
        ((3000, 4, 6), "f8", "C", np.s_[::-2, :3, 1:4]),
        ((50, 40), "S200", "C", ...),
    ]
    with runtime(_core.simd_name(), threads, 200):
        for shape, dtype, order, part in cases:
            x = placed(random_items(rng, shape, dtype), order)[part]
            for axis in range(x.ndim):
                expected = x.take(stream.permutation(x.shape[axis], 9), axis)
                assert_same(ndsift.permutation(x, axis, seed=9), expected)
                ndsift.shuffle(x, axis, seed=9)
                assert_same(x, expected)
            for axis in (0, None):
                expected = ndsift.permuted(x, axis, seed=9)
                assert_same(ndsift.permuted(x, axis, seed=9, out=x), expected)


@MEMORIES
@pytest.mark.parametrize(
    ("shape", "dtype", "order", "threads"),
    [
        ((2**20,), "S17", "C", 64),
        ((LONG,), "u1", "C", 1),
        ((LONG,), "f4", "C", 7),
        ((LONG, 3), "i2", "F", 2),
    ],
)
def test_long_lanes(rng, placed, shape, dtype, order, threads):
    x = placed(random_items(rng, shape, dtype), order)
    with runtime(_core.simd_name(), threads, 20_000):
        expected = x[ndsift.permutation(len(x), seed=3)]
        ndsift.shuffle(x, seed=3)
        assert_same(x, expected)
        expected = ndsift.permuted(x, 0, seed=9)
        assert_same(ndsift.permuted(x, 0, seed=9, out=x), expected)


@pytest.mark.parametrize(
    ("shape", "dtype", "part", "threads"),
    [
        ((1030, 1021), "u4", ..., 2),
        ((35, 301, 101), "u8", ..., 7),
        ((LONG, 2), "S3", np.s_[2**19 - 1 :, ::-1], 3),
        ((1100, 1000), "S13", np.s_[::-1, :999], 1),
    ],
)
def test_a_long_lane_through_several_axes(rng, shape, dtype, part, threads):
    x = random_items(rng, shape, dtype).copy("F")[part]
    expected = ndsift.permuted(x.copy("C"), seed=3)
    with runtime(_core.simd_name(), threads, 20_000):
        strided = np.zeros((*x.shape, 2), dtype)[..., 0]
        for out in None, np.zeros(shape, dtype, "F")[part], strided, x:
            assert ndsift.permuted(x, seed=3, out=out).tobytes() == expected.tobytes()


@pytest.mark.parametrize("shape", [(5000,), (300, 7)])
def test_a_view_of_some_fields_moves_only_those(every_runtime, rng, shape):
    fields = [("a", "i2"), ("b", "f8"), ("c", "S3", (2,)), ("d", "u1"), ("e", "u1")]
    table = random_items(rng, shape, "V18").view(fields)
    view = table[["a", "c", "d"]]
    for axis in range(len(shape)):
        before = table.copy()
        ndsift.shuffle(view, axis, seed=9)
        ndsift.permuted(view, axis, seed=5, out=view)
        for name in table.dtype.names:
            moved = ndsift.permuted(ndsift.permutation(before[name], axis, seed=9), axis, seed=5)
            if name != "c":
                assert_same(table[name], moved if name in view.dtype.names else before[name])
        assert sorted(table["c"].ravel()) == sorted(before["c"].ravel())


THREADS = 2
# For each line that it reads, it forks a child that shuffles a file for ever and reports its pid.
SHUFFLER = f"""
import os, sys
import numpy as np
import ndsift
for line in sys.stdin:
    if os.fork() == 0:
        ndsift.set_num_threads({THREADS})
        x = np.asarray(np.load(sys.argv[1], "r+"))
        print(os.getpid(), flush=True)
        while True:
            exec(line)
    os.wait()
    print("ended", flush=True)
"""


@pytest.fixture(scope="module")
def kill_during(tmp_path_factory):
    """Returns a function that saves an array, and yields the file after each of several kills."""
    path = tmp_path_factory.mktemp("killed") / "x.npy"
    command = [sys.executable, "-c", SHUFFLER, path]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True, bufsize=1) as shuffler:

        def kills(x, call):
            for delay in (0.002, 0.01, 0.023):
                np.save(path, x)
                mapped = np.load(path, "r")
                print(call, file=shuffler.stdin)
                pid, deadline = int(shuffler.stdout.readline()), time.monotonic() + 60
                try:
                    while mapped.flat[:64].tobytes() == x.flat[:64].tobytes():
                        assert time.monotonic() < deadline
                        time.sleep(0.001)
                    time.sleep(delay)
                finally:
                    os.kill(pid, signal.SIGKILL)
                assert shuffler.stdout.readline() == "ended\n"
                del mapped
                yield np.load(path)

        yield kills


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.parametrize(
    ("shape", "order", "item", "call"),
    [
        ((2**16,), "C", 1, "shuffle(x)"),
        ((2 * LONG,), "C", 1, "shuffle(x)"),
        ((LONG, 3), "C", 1, "shuffle(x)"),
        ((LONG, 2), "F", 1, "shuffle(x)"),
        ((2**14, 13), "C", 1, "shuffle(x)"),
        ((2**15, 32), "C", 1, "shuffle(x)"),
        ((2**10, 2**10), "C", 1, "shuffle(x)"),
        ((6, 2**17), "C", 1, "shuffle(x)"),
        ((2**12, 2**7), "F", 1, "shuffle(x)"),
        ((2**7, 2**12), "C", 1, "shuffle(x, 1)"),
        ((2**10, 2**10), "C", 1, "permuted(x, 0, out=x)"),
        ((LONG, 2), "F", 1, "permuted(x, 0, out=x)"),
        ((2**9, 2**9), "F", 1, "permuted(x, out=x)"),
        ((2**6, 2**6), "C", 100, "permuted(x, 0, out=x)"),
    ],
)
def test_a_killed_shuffle_loses_one_slice_for_each_thread(kill_during, shape, order, item, call):
    # Every uint32 of a slice holds the slice's number, so that a torn slice shows.
    axis = None if "permuted" in call else int(", 1" in call)
    count = np.prod(shape) if axis is None else shape[axis]
    numbers = np.arange(count, dtype="u4")
    if axis is None:
        x = numbers.repeat(item).view(f"V{4 * item}").reshape(shape)
    else:
        x = np.broadcast_to(numbers, (*shape[:axis], *shape[axis + 1 :], count))
        x = np.moveaxis(x, -1, axis)
    for left in kill_during(x.copy(order), f"ndsift.{call[:-1]}, allow_file=True)"):
        slices = left.ravel().view("u4") if axis is None else np.moveaxis(left, axis, 0)
        slices = slices.reshape(count, -1)
        found = np.zeros(count, bool)
        found[slices[(slices == slices[:, :1]).all(1), 0]] = True
        assert count - found.sum() <= THREADS
