"""take_along_axis and scatter."""

import math

import numpy as np
import pytest

import ndsift
from support.arrays import (
    OWNING,
    WIDTHS,
    any_layout,
    assert_same,
    blank_like,
    random_items,
    random_shape,
)


@pytest.mark.parametrize("dtype", WIDTHS + OWNING, ids=str)
def test_take_along_any_axis_and_layout(every_runtime, rng, dtype):
    for _ in range(20):
        ndim = rng.integers(1, 5)
        a = random_items(rng, random_shape(rng, ndim, rng.choice([10, 3000])), dtype)
        axis = rng.integers(-ndim, ndim)
        shape = [rng.choice([1, n, n]) if n > 1 else rng.integers(1, 4) for n in a.shape]
        shape[axis] = rng.integers(2 * a.shape[axis])
        indices = rng.integers(-a.shape[axis], a.shape[axis], shape)
        expected = np.take_along_axis(a, indices, axis)
        a, indices = any_layout(rng, a), any_layout(rng, indices)
        assert_same(ndsift.take_along_axis(a, indices, axis), expected)
        expected[np.broadcast_to(indices < 0, expected.shape)] = np.zeros((), dtype)
        assert_same(ndsift.take_along_axis(a, indices, axis, fill_value=0), expected)


@pytest.mark.parametrize("axis", [None, 1, (0, 2), (3, 1), (0, 1, 3)])
def test_reading_back_a_search(every_runtime, rng, axis):
    a = any_layout(rng, rng.random((9, 40, 50, 6)))
    found = ndsift.argmax(a, axis, keepdims=True)
    assert_same(ndsift.take_along_axis(a, found, axis), a.max(axis, keepdims=True))


def test_fill_pairs_with_empty():
    for a in (np.array([[np.nan, 2], [np.nan, np.nan]]), np.zeros((2, 0))):
        found = ndsift.argmin(a, 1, keepdims=True, skipnan=True, empty=-1)
        assert ndsift.take_along_axis(a, found, fill_value=-5)[1] == -5
    assert ndsift.take_along_axis([[1, 2], [3, 4]], [3, -2], None).tolist() == [4, 3]
    assert ndsift.take_along_axis([[1, 2], [3, 4]], [], None).shape == (0,)


def test_take_along_refusals():
    a = np.zeros((2, 3))
    for fill in (None, 0):
        with pytest.raises(IndexError, match=r"indices\[0, 1\] = 3 .* size 3"):
            ndsift.take_along_axis(a, [[0, 3]], fill_value=fill)
        with pytest.raises(IndexError, match=str(2**64 - 1)):
            ndsift.take_along_axis(a, np.array([[2**64 - 1]], "u8"), fill_value=fill)
    with pytest.raises(ValueError, match="keepdims"):
        ndsift.take_along_axis(a, [0, 1])
    with pytest.raises(IndexError, match="differ on axis 0"):
        ndsift.take_along_axis(a, [[0]] * 3)


@pytest.mark.parametrize(
    ("dtype", "fitting", "unfitting"),
    [
        ("u1", [255, 2.0, True], [256, -1, np.int64(300), 0.5, np.nan, "1", 1j, 10**30, [1, 2]]),
        ("?", [True, 1], [2]),
        ("f4", [0.1, np.nan, -np.inf, 3], [1e300, 1j, "1.5"]),
        ("U2", ["ab", ""], ["abc"]),
        ("M8[D]", ["NaT", np.datetime64("2026-01-01T00")], [np.datetime64("2026-01-01T05"), "x"]),
        ("i2,f4", [(1, 2.5)], []),
        ("O", [(1, 2), "x"], []),
    ],
)
def test_a_fill_value_must_fit(dtype, fitting, unfitting):
    values = np.zeros(1, dtype)
    for call in (
        lambda fill: ndsift.scatter([1], values, 2, fill_value=fill)[:1],
        lambda fill: ndsift.take_along_axis(values, [-1], fill_value=fill),
    ):
        for fill in fitting:
            expected = values.copy()
            expected[0] = fill
            assert_same(call(fill), expected)
        for fill in unfitting:
            with pytest.raises((ValueError, OverflowError), match="fill_value"):
                call(fill)


def plain_scatter(indices, values, shape, batch_dims):
    entries = math.prod(shape[:batch_dims])
    result = np.zeros(shape, values.dtype).reshape(entries, -1)
    values = np.broadcast_to(values, indices.shape).reshape(entries, -1)
    for entry, row in enumerate(indices.reshape(entries, -1).tolist()):
        last = {index: position for position, index in enumerate(row)}
        result[entry, list(last)] = values[entry, list(last.values())]
    return result.reshape(shape)


@pytest.mark.parametrize("dtype", WIDTHS + OWNING, ids=str)
def test_scatter_any_batch_and_layout(every_runtime, rng, dtype):
    for _ in range(15):
        ndim = rng.integers(1, 5)
        shape, batch_dims = random_shape(rng, ndim, rng.choice([10, 2000])), rng.integers(ndim + 1)
        cells = math.prod(shape[batch_dims:])
        indices = rng.integers(cells, size=shape[:batch_dims] + random_shape(rng, 2, cells))
        values = random_items(rng, indices.shape[rng.choice([0, 0, 1, 9]) :], dtype)
        expected = plain_scatter(indices, values, shape, batch_dims)
        arguments = any_layout(rng, indices), any_layout(rng, values), shape
        assert_same(ndsift.scatter(*arguments, batch_dims=batch_dims), expected)
        out = any_layout(rng, random_items(rng, shape, dtype))
        assert ndsift.scatter(*arguments, batch_dims=batch_dims, out=out) is out
        assert_same(out, expected)


def test_the_last_of_many_values_wins(every_runtime, rng):
    indices, values = rng.integers(50_000, size=400_000), np.arange(400_000)
    expected = plain_scatter(indices, values, (50_000,), 0)
    assert_same(ndsift.scatter(indices, values, 50_000, out=blank_like(rng, expected)), expected)


def test_scatter_edges():
    assert ndsift.scatter([], [], (2,), fill_value=7).tolist() == [7, 7]
    assert ndsift.scatter(1, 5, 3).tolist() == [0, 5, 0]
    assert ndsift.scatter(np.zeros((0, 2), int), 1, (0, 4), batch_dims=1).shape == (0, 4)
    a = np.array([10, 20, 30])
    assert ndsift.scatter([2, 1, 0], a, 3, out=a).tolist() == [30, 20, 10]


def test_scatter_refusals():
    for index, cells in [(2**32 + 1, 6), (-1, 6), (6, 6), (0, 0), (2**70, 6)]:
        with pytest.raises(IndexError, match=rf"indices\[0\] = {index} "):
            ndsift.scatter([index], [1], cells)
    with pytest.raises(IndexError, match=r"indices\[1, 0\] = 3 .* shape \(3,\)"):
        ndsift.scatter([[0], [3]], 1, (2, 3), batch_dims=1)
    with pytest.raises(TypeError, match="ravel_multi_index"):
        ndsift.scatter(([0], [1]), [1], (2, 2), batch_dims=0)
    with pytest.raises(ValueError, match="batch_dims must be given"):
        ndsift.scatter([[0], [1]], 1, (2, 3))
    for batch_dims in (-1, 2, 3):
        with pytest.raises(ValueError, match=f"batch_dims = {batch_dims}"):
            ndsift.scatter([[0], [1]], 1, (2, 3), batch_dims=batch_dims)
    with pytest.raises(ValueError, match="broadcast"):
        ndsift.scatter([0], [1, 2], 3)


@pytest.mark.parametrize("stride", [2, 3])
def test_unpooling_matches_torch(rng, stride):
    torch = pytest.importorskip("torch")
    images = torch.from_numpy(rng.random((3, 4, 21, 18), np.float32))
    pooled, indices = torch.nn.functional.max_pool2d(images, 3, stride, return_indices=True)
    expected = torch.nn.functional.max_unpool2d(pooled, indices, 3, stride, output_size=(21, 18))
    unpooled = ndsift.scatter(indices.numpy(), pooled.numpy(), images.shape, batch_dims=2)
    assert_same(unpooled, expected.numpy())


@pytest.mark.parametrize(("include_batch", "batch_dims"), [(False, 1), (True, 0)])
def test_unpooling_from_tensorflows_indices_matches_torch(rng, include_batch, batch_dims):
    torch, tf = pytest.importorskip("torch"), pytest.importorskip("tensorflow")
    images = rng.random((3, 20, 18, 4), np.float32)
    pooled, indices = tf.nn.max_pool_with_argmax(
        images, 2, 2, "VALID", include_batch_in_index=include_batch
    )
    channels_first = torch.from_numpy(images).permute(0, 3, 1, 2)
    pooling = torch.nn.functional.max_pool2d(channels_first, 2, return_indices=True)
    expected = torch.nn.functional.max_unpool2d(*pooling, 2).permute(0, 2, 3, 1).numpy()
    assert_same(ndsift.scatter(indices, pooled, images.shape, batch_dims=batch_dims), expected)


def test_a_record_fill_value_is_checked_field_by_field():
    values = np.zeros(1, [("n", "i1"), ("s", "U2"), ("xy", ">i2", 2)])

    def filled(fill_value):
        return ndsift.scatter([0], values, 2, fill_value=fill_value)[1:]

    expected = np.array([(1, "ab", [2, 3])], values.dtype)
    wider = expected.astype([("n", "f8"), ("s", "U9"), ("xy", "i8", 2)])
    for fill_value in (1, "ab", [2, 3]), expected[0], wider[0], wider.reshape(()):
        assert_same(filled(fill_value), expected)
    assert_same(filled(7), np.array([(7, "7", [7, 7])], values.dtype))
    for fill_value in (1.7, "a", 0), (1, "long", 0), (1, "a", [2, 0.5]), (1, "a"), 1.5:
        with pytest.raises(ValueError, match="does not fit"):
            filled(fill_value)
