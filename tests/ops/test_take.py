import sys

import numpy as np
import pytest

import ndsift
from support.arrays import (
    INTEGERS,
    OWNING,
    WIDTHS,
    any_layout,
    assert_same,
    blank_like,
    random_items,
    random_shape,
)


@pytest.mark.parametrize("dtype", WIDTHS + OWNING, ids=str)
def test_any_axis_mode_and_layout(every_runtime, rng, dtype):
    for _ in range(25):
        ndim = rng.integers(1, 5)
        a = random_items(rng, random_shape(rng, ndim, rng.choice([10, 3000])), dtype)
        axis = rng.choice([None, *range(-ndim, ndim)])
        n = a.size if axis is None else a.shape[axis]
        mode = rng.choice(["raise", "wrap", "clip"])
        reach = n if mode == "raise" else 5 * n
        indices = rng.integers(-reach, reach, random_shape(rng, rng.integers(1, 3), 2 * n))
        expected = np.take(a, indices, axis, mode=mode)
        a, indices = any_layout(rng, a), any_layout(rng, indices)
        assert_same(ndsift.take(a, indices, axis, mode=mode), expected)
        out = blank_like(rng, expected)
        assert ndsift.take(a, indices, axis, out, mode) is out
        assert_same(out, expected)


@pytest.mark.parametrize(
    ("shape", "axis"),
    [((400_000,), 0), ((30_000, 16), 0), ((300, 2000), 1), ((150_000, 3), 1), ((5, 90_000), 0)],
)
@pytest.mark.parametrize("order", "CF")
def test_large_input(every_runtime, rng, shape, axis, order):
    a = rng.random(shape, np.float32).copy(order)
    indices = rng.integers(shape[axis], size=shape[axis] + 1)
    assert_same(ndsift.take(a, indices, axis), a.take(indices, axis))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_any_index_dtype(every_runtime, rng, dtype):
    limits = np.iinfo(dtype)
    indices = rng.integers(max(limits.min, -300), min(limits.max + 1, 300), 2000)
    assert_same(ndsift.take(np.arange(300), indices.astype(dtype)), indices % 300)
    extremes = np.array([limits.min, limits.max], dtype)
    assert ndsift.take(range(7), extremes, mode="wrap").tolist() == [limits.min % 7, limits.max % 7]
    assert ndsift.take(range(7), extremes, mode="clip").tolist() == [0, 6]


def test_narrow_indices_are_not_compared_in_their_own_width():
    assert ndsift.take(np.arange(300), np.array([200], np.uint8)) == 200
    assert ndsift.take(np.arange(300), np.array([-3], np.int8)) == 297


def test_far_indices_wrap_at_once():
    assert ndsift.take([1, 2, 3], [2**62], mode="wrap").tolist() == [2]
    assert ndsift.take([1, 2, 3], [-1, 2**63, 10**30], mode="wrap").tolist() == [3, 3, 2]
    assert ndsift.take([1, 2, 3], [-(10**30), 10**30], mode="clip").tolist() == [1, 3]


@pytest.mark.parametrize("dtype", [float, object])
def test_scalars_and_empty_input(dtype):
    a = np.arange(6).reshape(2, 3).astype(dtype)
    for arguments in [(a, 4), (a, 1, 1), (a, [], 1), (a[:0], [1], 1), (a[0, 0, ...], [0, 0], 0)]:
        assert_same(ndsift.take(*arguments), np.take(*arguments))


@pytest.mark.parametrize("index", [3, -4, 2**32 + 1, np.uint64(2**64 - 1), 2**64, -(10**30)])
@pytest.mark.parametrize("dtype", [int, object])
def test_out_of_bounds(index, dtype):
    with pytest.raises(IndexError, match=rf"^indices\[0\] = {index} is out of bounds .* size 3$"):
        ndsift.take(np.array([1, 2, 3], dtype), [index])


def test_the_first_bad_index_is_named(every_runtime):
    indices = np.zeros((100, 1000), np.int32)
    indices[40, 7], indices[90, 0] = 11, 12
    for lanes in (0, 1, 9):
        with pytest.raises(IndexError, match=r"^indices\[40, 7\] = 11 .* axis 1 with size 5$"):
            ndsift.take(np.zeros((lanes, 5), np.uint8), indices, axis=1)


@pytest.mark.parametrize("mode", ["raise", "wrap", "clip"])
def test_nothing_can_be_taken_from_an_empty_axis(mode):
    with pytest.raises(IndexError, match="size 0"):
        ndsift.take(np.zeros((2, 0)), [0], 1, mode=mode)


@pytest.mark.parametrize("indices", [[1.7], [True], np.zeros(0), ["1"], None, [1, None]])
def test_indices_must_be_integers(indices):
    with pytest.raises(TypeError, match="indices must be integers"):
        ndsift.take([1, 2, 3], indices)


def test_out_may_be_an_input():
    a = np.array([10, 20, 30, 40])
    assert ndsift.take(a, [3, 2, 1, 0], out=a).tolist() == [40, 30, 20, 10]
    indices = np.arange(5000)
    ndsift.take(np.arange(5000) * 2, indices[::-1], out=indices)
    assert_same(indices, np.arange(5000)[::-1] * 2)


def test_a_failed_call_leaves_an_input_that_is_also_out():
    a = np.arange(5000)
    with pytest.raises(IndexError):
        ndsift.take(a, [0] * 4999 + [5000], out=a)
    assert_same(a, np.arange(5000))


@pytest.mark.parametrize("dtype", ["u1", "f2", "S3", "f4", "f8"])
def test_short_records_and_strided_runs(every_runtime, rng, dtype):
    for channels in range(1, 20):
        a = random_items(rng, (rng.integers(130, 300), channels), dtype)
        picks = rng.integers(channels, size=rng.integers(1, 9))
        assert_same(ndsift.take(a, picks, 1), a.take(picks, 1))
        assert_same(ndsift.take(a.T, picks, 0), a.T.take(picks, 0))
        assert_same(ndsift.where(True, a[:, -1], a[:, 0]), a[:, -1])
        repeated = np.broadcast_to(a[:1], a.shape)
        assert_same(ndsift.take(repeated, picks, 1), repeated.take(picks, 1))


@pytest.mark.parametrize("index_dtype", ["i4", "u4", "i8", "u8"])
@pytest.mark.parametrize("dtype", ["u1", "V3", "f4", "c16", "V40"])
def test_a_late_index_that_is_not_plainly_in_range(every_runtime, rng, dtype, index_dtype):
    """The items before it have been copied in one pass, and the rest need the general way."""
    for length in 3000, 9_000_000 // np.dtype(dtype).itemsize:
        a = np.frombuffer(rng.bytes(120_011) * (1 if length == 3000 else 75), dtype, length)
        indices = rng.integers(length, size=2500).astype(index_dtype)
        assert_same(ndsift.take(a, indices), a[indices])
        indices[2100] = length
        assert_same(ndsift.take(a, indices, mode="wrap"), a[indices % length])
        for take in ndsift.take, ndsift.take_along_axis:
            with pytest.raises(IndexError, match="2100"):
                take(a, indices)
        if index_dtype[0] == "i":
            indices[2100] = -1
            assert_same(ndsift.take(a, indices), a[indices])
            assert_same(ndsift.take_along_axis(a, indices), a[indices])


def test_one_index_for_each_wide_row(every_runtime, rng):
    for inner in (1,), (3,), (768,), (4, 5), (0,):
        a = rng.random((5, 40, *inner), np.float32)
        indices = rng.integers(-40, 40, (5, 50) + (1,) * len(inner))
        for picks in indices, indices % 40, indices[:1] % 40, indices[:, :3]:
            for source in a, a[:1], a[..., ::-1], a[..., :1]:
                expected = np.take_along_axis(source, picks, 1)
                assert_same(ndsift.take_along_axis(source, picks, 1), expected)
    indices = np.zeros((5, 50, 1), int)
    indices[3, 7] = 40
    with pytest.raises(IndexError, match=r"\[3, 7, 0\]"):
        ndsift.take_along_axis(np.ones((5, 40, 6)), indices, 1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a sparse file")
def test_flat_indices_into_steps_past_32_bits(every_runtime, rng, tmp_path):
    a = np.memmap(tmp_path / "sparse", np.uint8, "w+", shape=(2, 2**31 + 9))[:, :50]
    a[...] = rng.integers(256, size=a.shape)
    indices = rng.integers(a.size, size=200)
    for view in a, a.T, a[::-1]:
        assert_same(ndsift.take(view, indices), np.array(view).take(indices))


@pytest.mark.parametrize("index_dtype", ["i4", "u4", "i8"])
@pytest.mark.parametrize("dtype", ["u1", "V3", "f4", "c16"])
def test_scatter_of_long_contiguous_entries(every_runtime, rng, dtype, index_dtype):
    for entries, cells in (1, 700), (9, 90), (8, 40_000):
        values = np.frombuffer(rng.bytes(entries * 300 * 16), dtype, entries * 300)
        values = values.reshape(entries, 300)
        indices = rng.integers(cells, size=values.shape).astype(index_dtype)
        expected = np.zeros((entries, cells), dtype)
        for column in range(300):
            expected[range(entries), indices[:, column]] = values[:, column]
        assert_same(ndsift.scatter(indices, values, expected.shape, batch_dims=1), expected)
        indices[-1, 250] = cells
        with pytest.raises(IndexError, match=rf"\[{entries - 1}, 250\]"):
            ndsift.scatter(indices, values, expected.shape, batch_dims=1)
