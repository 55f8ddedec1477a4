import itertools

import numpy as np
import pytest

import ndsift
from support.arrays import (
    OWNING,
    WIDTHS,
    any_layout,
    assert_same,
    blank_like,
    layouts,
    random_items,
    random_shape,
)

T, F = True, False


def test_examples():
    assert ndsift.boolean_mask([0, 1, 2, 3], [T, F, T, F]).tolist() == [0, 2]
    assert ndsift.boolean_mask([[1, 2, 3], [4, 5, 6]], [T, F, T], -1).tolist() == [[1, 3], [4, 6]]
    assert ndsift.boolean_mask([], []).shape == (0,)


@pytest.mark.parametrize("width", [*range(1, 10), 12, 16, 64, 300])
def test_every_width_and_density(every_runtime, rng, width):
    for n in (1, 64, 129, 8192, 20_011):
        a = random_items(rng, (n,), f"V{width}")
        masks = [rng.random(n) < share for share in (0, 0.005, 0.1, 0.5, 0.99, 1)]
        for mask in [*masks, np.arange(n) // 300 % 2 == 0]:
            # Canaries on both sides show any vector store that overruns.
            room = np.full((n + 80) * width, 0xA5, np.uint8)
            result = ndsift.boolean_mask(a, mask, out=room[40 * width :].view(a.dtype))
            assert_same(result, a[mask])
            assert (room[: 40 * width] == 0xA5).all()
            assert (room[40 * width + result.nbytes :] == 0xA5).all()


@pytest.mark.parametrize("dtype", WIDTHS + OWNING, ids=str)
def test_any_mask_rank_axis_and_layout(every_runtime, rng, dtype):
    for _ in range(25):
        ndim = rng.integers(1, 5)
        a = random_items(rng, random_shape(rng, ndim, rng.choice([10, 4000])), dtype)
        axis = rng.integers(ndim)
        mask = rng.random(a.shape[axis : rng.integers(axis, ndim) + 1]) < rng.random()
        expected = a[(slice(None),) * axis + (mask,)]
        a, mask = any_layout(rng, a), any_layout(rng, mask)
        result = ndsift.boolean_mask(a, mask, axis - ndim)
        assert_same(result, expected)
        out = blank_like(rng, np.concatenate([expected] * 2, axis, dtype=a.dtype))
        assert_same(ndsift.boolean_mask(a, mask, axis, out=out), expected)
        assert_same(np.split(out, 2, axis)[0], expected)


@pytest.mark.parametrize(
    ("shape", "axis"), [((600_000,), 0), ((40_000, 16), 0), ((30, 20_000), 1), ((200_000, 3), 1)]
)
def test_large_input(every_runtime, rng, shape, axis):
    a, mask = rng.random(shape, np.float32), np.resize([T, F, T], shape[axis])
    rng.shuffle(mask)
    assert_same(ndsift.boolean_mask(a, mask, axis), a.compress(mask, axis))


def test_any_nonzero_byte_is_true(every_runtime):
    mask = np.tile(np.array([0, 2, 255, 0, 1], np.uint8), 100)
    assert_same(ndsift.boolean_mask(np.arange(500), mask.view(bool)), np.flatnonzero(mask))


def test_broadcast_and_empty_arrays():
    a = np.broadcast_to(np.arange(3), (500, 3))
    assert_same(ndsift.boolean_mask(a, np.broadcast_to(T, 500)), a.copy())
    assert ndsift.boolean_mask(np.zeros((2, 0)), [T, F]).shape == (1, 0)
    assert ndsift.boolean_mask(np.zeros((0, 2)), [T, F], 1).shape == (0, 1)


def test_out_may_be_an_input(rng):
    a, mask = np.arange(9000), rng.random(9000) < 0.5
    assert_same(ndsift.boolean_mask(a, mask, out=a[::-1]), np.flatnonzero(mask))
    assert ndsift.boolean_mask(mask, mask, out=mask).all()


def test_bad_arguments():
    with pytest.raises(ValueError, match=r"mask has shape \(2,\).* has \(3,\)"):
        ndsift.boolean_mask([1, 2, 3], [T, F])
    with pytest.raises(ValueError, match="shape"):
        ndsift.boolean_mask(np.zeros((2, 2)), np.ones((2, 2), bool), axis=-1)
    with pytest.raises(ValueError, match="at least one dimension"):
        ndsift.boolean_mask([1], T)
    with pytest.raises(TypeError, match="bool, not int64"):
        ndsift.boolean_mask([1, 2], [1, 0])
    with pytest.raises(np.exceptions.AxisError):
        ndsift.boolean_mask([1, 2], [T, F], axis=1)
    for shape in [(1, 2), (2, 3), (4,)]:
        with pytest.raises(ValueError, match="out has shape"):
            ndsift.boolean_mask(np.zeros((2, 2)), [T, T], out=np.zeros(shape))


@pytest.mark.parametrize("dtype", ["u1", "u2", "S3", "u4"])
def test_many_short_records_with_reversed_axes(every_runtime, rng, dtype):
    records = rng.integers(250, size=(100, 2, 3)).astype(dtype)
    for steps in itertools.product((1, -1), repeat=3):
        a = records[tuple(slice(None, None, step) for step in steps)]
        for flags in itertools.product((False, True), repeat=4):
            mask = np.array([True, *flags, False]).reshape(2, 3)
            assert_same(ndsift.boolean_mask(a, mask, 1), a[:, mask])
        assert_same(ndsift.take(a, [2, 0], 2), a.take([2, 0], 2))


@pytest.mark.parametrize("dtype", ["u1", "S3", "f4", "f8"])
def test_a_dense_mask_over_items_that_are_not_contiguous(every_runtime, rng, dtype):
    for shape in (20_011,), (3, 9000), (150, 131):
        a, keep = random_items(rng, shape, dtype), rng.random(shape) < 0.9
        keep.flat[3000:7500] = False
        for layout in layouts(a):
            assert_same(ndsift.boolean_mask(layout, keep), a[keep])
