import math

import numpy as np
import pytest
from numpy.dtypes import StringDType

import ndsift
from support.arrays import (
    INTEGERS,
    OWNING,
    WIDTHS,
    any_layout,
    assert_same,
    layouts,
    random_items,
    random_shape,
)


def put_one_by_one(arr, indices, values, axes):
    extents = [arr.shape[axis] for axis in axes]
    others = [1 if axis in axes else extent for axis, extent in enumerate(arr.shape)]
    shape = np.broadcast_shapes(indices.shape, others)
    indices, values = np.broadcast_to(indices, shape), np.broadcast_to(values, shape)
    for at in np.ndindex(shape):
        cell = [i % extent for i, extent in zip(at, arr.shape, strict=True)]
        coords = np.unravel_index(int(indices[at]) % math.prod(extents), extents)
        for axis, coord in zip(axes, coords, strict=True):
            cell[axis] = coord
        arr[tuple(cell)] = values[at]


@pytest.mark.parametrize("dtype", WIDTHS + OWNING, ids=str)
def test_any_axes_layouts_and_broadcasts(rng, dtype):
    for _ in range(12):
        ndim = rng.integers(1, 5)
        arr = any_layout(rng, random_items(rng, random_shape(rng, ndim, 60), dtype))
        axes = tuple(sorted(rng.permutation(ndim)[: rng.integers(1, ndim + 1)].tolist()))
        shape = [rng.integers(1, 4) if k in axes or n == 1 else n for k, n in enumerate(arr.shape)]
        cells = math.prod(arr.shape[axis] for axis in axes)
        kind = np.dtype(rng.choice(INTEGERS))
        fewer = [
            1 if n == arr.shape[k] > 1 and k not in axes and rng.random() < 0.2 else n
            for k, n in enumerate(shape)
        ]
        cells = min(cells, 127)
        indices = rng.integers(-cells * (kind.kind == "i"), cells, fewer).astype(kind)
        values = np.flip(random_items(rng, tuple(shape), dtype))[(slice(1),) * rng.integers(2)]
        expected = arr.copy()
        put_one_by_one(expected, indices, values, axes)
        assert ndsift.put_along_axis(arr, any_layout(rng, indices), values, axes) is None
        assert_same(arr, expected)


@pytest.mark.parametrize("shape", [(9000,), (3, 4000), (4000, 3), (30, 20, 40)], ids=str)
def test_the_last_value_wins_on_any_threads(every_runtime, rng, shape):
    for axis, extent in enumerate(shape):
        indices = rng.integers(extent, size=shape)
        values = np.arange(math.prod(shape)).reshape(shape)
        arr, expected = np.full(shape, -1), np.full(shape, -1)
        cells = list(np.indices(shape, sparse=True))
        cells[axis] = indices
        np.maximum.at(expected, tuple(cells), values)
        ndsift.put_along_axis(arr, indices, values, axis)
        assert_same(arr, expected)


def test_it_undoes_take_along_axis_over_windows(every_runtime, rng):
    windows = rng.random((3, 20, 2, 30, 2)) + 1
    peaks = ndsift.argmax(windows, (2, 4), keepdims=True)
    maxima, unpooled = ndsift.take_along_axis(windows, peaks, (2, 4)), np.zeros_like(windows)
    ndsift.put_along_axis(unpooled, peaks, maxima, (4, 2))
    assert_same(unpooled, np.where(windows == maxima, windows, 0))


@pytest.mark.parametrize("dtype", [int, object])
@pytest.mark.parametrize("bad", [50, -51, 2**70])
def test_a_bad_index_changes_nothing(every_runtime, dtype, bad):
    arr, indices = np.zeros((60, 50), dtype), [list(range(50)) for _ in range(60)]
    indices[58][7] = bad
    with pytest.raises(IndexError, match=rf"indices\[58, 7\] = {bad} is out of bounds for axis 1"):
        ndsift.put_along_axis(arr, indices, 1, 1)
    assert not arr.any()


@pytest.mark.parametrize(
    "values", [7, 2.0, [1.0, 2], np.array([[[200], [4]]]), np.float32(3), True], ids=repr
)
@pytest.mark.parametrize("dtype", ["u1", ">f4", "U4", object])
def test_values_that_fit_are_cast_as_numpy_does(values, dtype):
    ours, theirs = np.zeros((2, 3), dtype), np.zeros((2, 3), dtype)
    indices = np.array([[2, 0], [1, -1]])
    ndsift.put_along_axis(ours, indices, values, 1)
    np.put_along_axis(theirs, indices, values, 1)
    assert_same(ours, theirs)


def test_any_object_is_a_value_for_an_array_of_objects():
    arr = np.zeros(3, object)
    ndsift.put_along_axis(arr, [0, 2], {"a": 1}, 0)
    assert arr.tolist() == [{"a": 1}, 0, {"a": 1}]


def test_long_strings_survive_in_any_layout():
    words = [f"a string too long to be kept inline, number {i}" for i in range(6)]
    for arr in layouts(np.array([words[:2], words[2:4]], StringDType())):
        ndsift.put_along_axis(arr, [[1], [0]], np.array([words[4:5], words[5:]], StringDType()), 1)
        assert arr.tolist() == [[words[0], words[4]], [words[5], words[3]]]


def test_axis_none_counts_in_c_order():
    arr = np.zeros((3, 2), int).T
    ndsift.put_along_axis(arr, [[1, 5], [-3, 1]], [7, 8], None)
    assert arr.tolist() == [[0, 8, 0], [7, 0, 8]]
    single = np.array(0)
    ndsift.put_along_axis(single, [0], 4, None)
    assert single == 4
    ndsift.put_along_axis(np.zeros((2, 0)), np.zeros((2, 0), int), 1, 1)


def test_operands_may_overlap_the_array(rng):
    order = rng.permutation(5000)
    arr, expected = order.copy(), np.empty_like(order)
    expected[order] = order[::-1]
    ndsift.put_along_axis(arr, arr, arr[::-1], 0)
    assert_same(arr, expected)


@pytest.mark.parametrize(
    ("arr", "indices", "values", "error", "words"),
    [
        ([0, 0], [0], 1, TypeError, "writable NumPy array"),
        (np.frombuffer(b"ab", "u1"), [0], 1, ValueError, "read-only"),
        (np.zeros(2), [0.0], 1, TypeError, "must be integers"),
        (np.zeros(2), [[0]], 1, ValueError, "dimensions"),
        (np.zeros((2, 2)), [[0]] * 3, 1, IndexError, "differ on axis 0"),
        (np.zeros(2), [0], [1, 2], ValueError, "do not broadcast"),
        (np.zeros(2, "u1"), [0], 300, OverflowError, "300"),
        (np.zeros(2, "u1"), [0], [300], OverflowError, "300"),
        (np.zeros(2), [0], np.ma.array([1], mask=True), TypeError, "masked"),
        (np.zeros(0), [0], 1, IndexError, "size 0"),
    ],
)
def test_refusals(arr, indices, values, error, words):
    with pytest.raises(error, match=words):
        ndsift.put_along_axis(arr, indices, values, -1)


@pytest.mark.parametrize("name", ["float32", "bfloat16"])
def test_tensors(name):
    torch = pytest.importorskip("torch")
    indices, dtype = torch.tensor([[2, 0], [1, 2]]), getattr(torch, name)
    for values in torch.tensor([[1.5, 2], [3, 4]], dtype=torch.float64), 2.5, [5, 6]:
        ours = torch.zeros(2, 3, dtype=dtype)
        expected = ours.scatter(1, indices, torch.as_tensor(values).to(dtype).expand(2, 2))
        ndsift.put_along_axis(ours, indices, values, 1)
        assert torch.equal(ours, expected)
