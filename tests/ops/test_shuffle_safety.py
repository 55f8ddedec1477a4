"""No shuffle loses items by default: not in a file if it is killed, nor in a list on Ctrl-C."""

import mmap
import signal
import sys
from collections import deque
from multiprocessing.shared_memory import SharedMemory

import numpy as np
import pytest

import ndsift
from support.arrays import assert_same
from support.process import linux_only

ITEMS = np.arange(60).reshape(20, 3)
IN_PLACE = {
    "shuffle": lambda x, **options: ndsift.shuffle(x, seed=1, **options),
    "permutation": lambda x, **options: ndsift.permutation(x, seed=1, out=x, **options),
    "permuted": lambda x, **options: ndsift.permuted(x, 0, seed=1, out=x, **options),
    "permuted whole": lambda x, **options: ndsift.permuted(x, seed=1, out=x, **options),
}


@pytest.fixture
def path(tmp_path):
    np.save(tmp_path / "x.npy", ITEMS)
    return tmp_path / "x.npy"


def as_tensor(x):
    return pytest.importorskip("torch").from_numpy(x)


VIEWS = [
    pytest.param(lambda x: x, id="itself"),
    pytest.param(lambda x: np.asarray(x)[2:].T[::-1], id="plain"),
    pytest.param(lambda x: np.asarray(memoryview(x)), id="buffer"),
    pytest.param(lambda x: np.lib.stride_tricks.as_strided(x), id="as_strided"),
    pytest.param(np.ma.masked_array, id="masked"),
    pytest.param(lambda x: ndsift.Ragged(x, [0, 9, 20])[1], id="ragged row"),
    pytest.param(lambda x: np.frombuffer(x.base, "i8")[-60:], id="mmap", marks=linux_only),
    pytest.param(lambda x: as_tensor(x)[1:], id="tensor", marks=linux_only),
    pytest.param(lambda x: as_tensor(x).numpy(), id="view of a tensor", marks=linux_only),
]


@pytest.mark.parametrize("view", VIEWS)
def test_a_file_is_shuffled_in_place_only_when_allowed(path, view):
    for call in IN_PLACE.values():
        x, before = view(np.load(path, "r+")), np.load(path)
        expected = np.asarray(x).copy()
        call(expected)
        with pytest.raises(ValueError, match=r"second file with .*out=other.*allow_file=True"):
            call(x)
        assert_same(np.load(path), before)
        private = view(np.load(path, "c"))
        call(private)
        assert_same(np.asarray(private), expected)
        assert_same(np.load(path), before)
        call(x, allow_file=True)
        assert_same(np.asarray(x), expected)


def test_other_memory_needs_no_leave(path):
    shared = SharedMemory(create=True, size=ITEMS.nbytes)
    shared.unlink()
    for memory in bytearray(ITEMS.nbytes), mmap.mmap(-1, ITEMS.nbytes), shared.buf:
        for x in np.ndarray(ITEMS.shape, ITEMS.dtype, memory), np.load(path, "r+").copy()[:]:
            x[...] = ITEMS
            ndsift.shuffle(x, seed=1)
            assert_same(np.asarray(x), ndsift.permutation(ITEMS, seed=1))


@pytest.mark.parametrize("function", [ndsift.permutation, ndsift.permuted])
def test_out_must_be_other_bytes_of_a_file(path, function):
    x, expected = np.load(path, "r+"), function(ITEMS, seed=1)
    with pytest.raises(ValueError, match="allow_file"):
        function(x[1:], out=x[:-1])
    with pytest.raises(ValueError, match="same bytes"):
        function(np.load(path, "r")[9:19], out=x[:10], allow_file=True)
    second = np.memmap(path.with_name("y"), x.dtype, "w+", shape=x.shape)
    assert function(x, seed=1, out=second) is second
    assert_same(np.asarray(second), expected)
    assert_same(np.load(path), ITEMS)
    for source in x, np.load(path, "r"):
        function(source[10:], seed=1, out=x[:10])
        assert_same(np.load(path)[:10], function(ITEMS[10:], seed=1))


def test_out_takes_the_order_of_an_integer():
    for out in np.empty(9, "i8"), np.empty((9, 2), "i4")[:, 1]:
        assert ndsift.permutation(9, seed=1, dtype=out.dtype, out=out) is out
        assert out.tolist() == ndsift.permutation(9, seed=1).tolist()
    for out, error in (np.empty(8, "i8"), ValueError), (np.empty(9), TypeError):
        with pytest.raises(error, match="out has"):
            ndsift.permutation(9, out=out)


@pytest.mark.skipif(sys.platform == "win32", reason="needs setitimer")
@pytest.mark.parametrize("kind", [list, deque, lambda items: deque(items, 3000)])
def test_a_sequence_is_whole_whenever_a_signal_is_handled(kind):
    x, lengths = kind(range(2000)), []
    before = signal.signal(signal.SIGALRM, lambda *_: lengths.append(len(x)))
    signal.setitimer(signal.ITIMER_REAL, 1e-4, 1e-4)
    try:
        while len(lengths) < 500:
            ndsift.shuffle(x, seed=1)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert set(lengths) == {2000}
    assert sorted(x) == list(range(2000))
    assert getattr(x, "maxlen", None) == getattr(kind([]), "maxlen", None)
