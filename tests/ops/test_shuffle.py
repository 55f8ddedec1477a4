import sys

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import ndsift
from support import stream
from support.arrays import (
    LAYOUTS,
    OWNING,
    RECORD,
    WIDTHS,
    any_layout,
    assert_same,
    blank_like,
    random_items,
    random_shape,
)
from support.runtime import runtime

LONG = 2**20 + 1


def assert_shuffles(x, axis, order):
    expected = x.take(order, axis)
    assert_same(ndsift.permutation(x, axis, seed=9), expected)
    assert ndsift.shuffle(x, axis, seed=9) is None
    assert_same(x, expected)


def assert_permutes(x, axis, out):
    expected = stream.permuted(x, axis, 9)
    assert_same(ndsift.permuted(x, axis, seed=9), expected)
    for target in (out, x):
        assert ndsift.permuted(x, axis, seed=9, out=target) is target
        assert_same(target, expected)


def test_every_row_gets_the_same_column_order():
    x = np.arange(10) + 10 * np.arange(3)[:, None]
    assert (ndsift.permutation(x, axis=1, seed=42) % 10 == [4, 5, 3, 0, 6, 1, 8, 2, 9, 7]).all()


@pytest.mark.parametrize("dtype", WIDTHS + OWNING, ids=str)
def test_any_axis_and_layout(every_runtime, rng, dtype):
    for _ in range(15):
        ndim = rng.integers(1, 5)
        x = random_items(rng, random_shape(rng, ndim, rng.choice([10, 5000])), dtype)
        axis = rng.integers(-ndim, ndim)
        assert_shuffles(any_layout(rng, x), axis, stream.permutation(x.shape[axis], 9))
        assert_permutes(any_layout(rng, x), axis, blank_like(rng, x))
        assert_permutes(any_layout(rng, x), None, blank_like(rng, x))


@pytest.mark.parametrize("shape", [(700, 500), (3, 140_000), (30_000, 16)])
@pytest.mark.parametrize("axis", [0, 1])
def test_large_input(every_runtime, rng, shape, axis):
    x = rng.random(shape, np.float32)
    assert_shuffles(x, axis, stream.permutation(shape[axis], 9))
    assert_permutes(x, axis, np.zeros(shape, x.dtype, "F"))


@pytest.mark.parametrize(
    ("shape", "dtype", "layout"),
    [
        ((LONG,), "u1", "c"),
        ((LONG,), "S3", "spaced"),
        ((LONG,), "c16", "reversed"),
        ((LONG,), "S17", "c"),
        ((LONG, 2), "f2", "c"),
        ((LONG, 2), "f4", "fortran"),
        ((LONG, 2), "S17", "c"),
    ],
)
def test_lanes_of_several_buckets(every_runtime, rng, shape, dtype, layout):
    x = LAYOUTS[layout](random_items(rng, shape, dtype))
    assert_shuffles(x, 0, stream.permutation(LONG, 9))
    assert_permutes(x, 0, np.zeros(shape, dtype))


@pytest.mark.parametrize(
    ("shape", "dtype", "threads"),
    [
        ((LONG + 1022,), "u1", 61),  # most of a chunk's items of one label fill no cell
        ((2**21,), "i4", 2),
        ((LONG,), "S63", 5),
        ((LONG,), "S64", 2),  # too wide to be moved directly
        ((LONG, 16), "u1", 2),  # enough lanes to stage each one
    ],
)
def test_long_lanes_in_place(rng, shape, dtype, threads):
    x = random_items(rng, shape, dtype)
    with runtime(ndsift._core.simd_name(), threads, 0):
        expected = x[ndsift.permutation(len(x), seed=3)]
        ndsift.shuffle(x, seed=3)
        assert_same(x, expected)
        expected = ndsift.permuted(x.T.copy(), -1, seed=9).T
        assert_same(ndsift.permuted(x, 0, seed=9, out=x), expected)


def test_a_long_flattening_that_is_not_one_run(every_runtime, rng):
    x = random_items(rng, (17, LONG // 17), "f4").T
    assert_permutes(x, None, np.zeros(x.shape, x.dtype, "F"))


def test_broadcast_empty_and_zero_dimensional_input():
    wide = np.broadcast_to(np.arange(40), (30, 40))
    assert_same(ndsift.permuted(wide, 1, seed=9), stream.permuted(wide, 1, 9))
    assert_same(ndsift.permutation(wide, 1, seed=9), wide.take(stream.permutation(40, 9), 1))
    for shape in [(0,), (0, 3), (3, 0)]:
        assert_shuffles(np.zeros(shape), 0, np.arange(shape[0]))
        assert_permutes(np.zeros(shape), 0, np.zeros(shape))
    assert_same(ndsift.permuted(np.array(5)), np.array(5))


def test_out_may_overlap_the_input():
    x = np.arange(3001)
    ndsift.permuted(x[1:], seed=9, out=x[:-1])
    assert_same(x[:-1], stream.permutation(3000, 9) + 1)
    square = np.arange(900).reshape(30, 30)
    expected = stream.permuted(square, 0, 9)
    assert_same(ndsift.permuted(square, 0, seed=9, out=square.T), expected)


def test_permute_together(rng):
    features, labels = rng.random((500, 7)), [f"class {i}" for i in range(500)]
    order = stream.permutation(500, 9)
    shuffled = ndsift.permute_together(features, labels, seed=9)
    assert_same(shuffled, (features[order], np.array(labels)[order]))
    a, b = ndsift.permute_together(np.arange(500), np.arange(500)[None], axis=-1)
    assert_same(a, b[0])
    assert ndsift.permute_together() == ()
    with pytest.raises(ValueError, match=r"arrays\[1\] has 499 items along axis 0"):
        ndsift.permute_together(features, labels[1:])


def test_a_list_keeps_its_own_items():
    items = [[i] * i for i in range(10)]
    shuffled = list(items)
    ndsift.shuffle(shuffled, seed=9)
    assert list(map(id, shuffled)) == [id(items[i]) for i in stream.permutation(10, 9)]
    with pytest.raises(ValueError, match="axis 0"):
        ndsift.shuffle(shuffled, axis=1)


def test_reference_counts_are_unchanged():
    things = [object() for _ in range(100)]
    x = np.array(things).reshape(50, 2)
    before = list(map(sys.getrefcount, things))
    ndsift.shuffle(x)
    ndsift.permuted(x, 0, out=x)
    ndsift.permutation(x)
    assert list(map(sys.getrefcount, things)) == before
    assert set(x.flat) == set(things)


def test_a_record_memmap_in_place(tmp_path, rng):
    records = random_items(rng, (3000,), RECORD)
    records.tofile(tmp_path / "records")
    mapped = np.memmap(tmp_path / "records", RECORD, "r+")
    ndsift.shuffle(mapped, seed=9, allow_file=True)
    mapped.flush()
    assert_same(np.fromfile(tmp_path / "records", RECORD), records[stream.permutation(3000, 9)])


def test_targets_that_cannot_be_shuffled_are_left_alone():
    x = np.arange(10)
    with pytest.raises(ValueError, match="overlaps itself"):
        ndsift.shuffle(sliding_window_view(x, 3, writeable=True))
    x.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        ndsift.shuffle(x)
    assert_same(x, np.arange(10))
    for copied in [(1, 2), range(3), "abc", 5]:
        with pytest.raises(TypeError, match="writable NumPy array"):
            ndsift.shuffle(copied)


def test_bad_arguments():
    for call in (lambda: ndsift.permutation(-1), lambda: ndsift.permutation(2**47 + 1)):
        with pytest.raises(ValueError, match=r"from 0 to 2\*\*47"):
            call()
    with pytest.raises(ValueError, match=r"2\*\*47"):
        ndsift.permuted(np.broadcast_to(0, (2**24, 2**24)))
    with pytest.raises(MemoryError):
        ndsift.permutation(2**46)
    with pytest.raises(OverflowError):
        ndsift.permutation(2**31 + 1, dtype=np.int32)
    with pytest.raises(TypeError, match="dtype applies only"):
        ndsift.permutation([1, 2], dtype=np.int32)
    with pytest.raises(TypeError, match="True"):
        ndsift.permutation(True)
    for x in (3, [1, 2], np.array(1)):
        with pytest.raises(np.exceptions.AxisError):
            ndsift.permutation(x, axis=1)


@pytest.mark.parametrize("n", [0, 1, 100, 200_000])
def test_invert_permutation(every_runtime, rng, n):
    p = rng.permutation(n)
    for dtype in ("i8", ">u4"):
        assert_same(ndsift.invert_permutation(any_layout(rng, p.astype(dtype))), p.argsort())


def test_invert_names_the_first_flaw(every_runtime):
    p = np.arange(100_000)
    p[[70_000, 90_000]] = 5
    with pytest.raises(ValueError, match=r"p\[70000\] = 5 is repeated"):
        ndsift.invert_permutation(p)
    for bad in (-1, 3, 2**70):
        with pytest.raises(ValueError, match=rf"p\[1\] = {bad} is out of range"):
            ndsift.invert_permutation([0, bad, 1])
