"""Assignment to a Ragged beside the same assignment in NumPy, and which results share memory."""

import datetime
import pickle
import warnings

import numpy as np
import pytest

import ndsift
from ndsift import Ragged, asragged

ALL = slice(None)
RECORD = np.dtype([("a", "i2"), ("c", "f4")])
DAY = np.datetime64("2020-01-02")
# For each dtype, single values that fit it, and some that do not.
VALUES = {
    "i1": ([7, -128, True, 3.0, np.int64(100), np.uint8(9)], [300, np.int64(300), 2.5, "z", None]),
    ">u2": ([0, 65535, np.int8(4)], [-1, np.int64(-1), 2**70, np.nan]),
    "i8": ([2**63 - 1, -5, 2.0], [2**63, 1j]),
    "f4": ([0.1, 2**40 + 1, np.float64(1 / 3), np.inf], [1e300, 2j]),
    "?": ([True, 0, np.True_], [2]),
    "U2": (["a", "bc", np.str_("d"), 12], ["abc", 123]),
    "T": (["a", "a longer string than fits inline"], []),
    "M8[ns]": ([DAY, "2020-03-04", datetime.datetime(2021, 1, 1)], [np.datetime64("9999-12-31")]),
    "O": (["z", None, 5, {"a": 1}, np.int8(3), 2**70], []),
    RECORD: ([(3, 4.5), 6, np.array((1, 2), RECORD)[()]], [(70000, 1.0), (1, 2, 3)]),
}


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def twins(rng, dtype, shape):
    """Return an array whose items are part of a larger base, and that base. Then both again."""
    if dtype == RECORD:
        base = np.zeros(shape, [("a", "i2"), ("b", "u2"), ("c", "f4")])
        base["b"] = rng.integers(1, 999, shape)
        return [(each[["a", "c"]], each) for each in (base, base.copy())]
    base = rng.integers(2, size=(*shape, 2)).astype(dtype)
    return [(each[..., 1], each) for each in (base, base.copy())]


def filled(rng, choices, shape):
    return (
        [filled(rng, choices, shape[1:]) for _ in range(shape[0])] if shape else pick(rng, choices)
    )


def described(base):
    """Tell apart items that are equal but of other types, such as "z" and a 0-d array of it."""
    return [(type(each), repr(each)) for each in base.ravel().tolist()]


def drawn_key(rng, rows, length, inner):
    """Return a key for the dense array, and one that means the same to a Ragged."""
    if rng.random() < 0.3:
        mask = rng.random((rows, length, *inner)[: rng.integers(1, 3 + len(inner))]) < 0.6
        return mask, asragged(mask) if mask.ndim > 1 and rng.random() < 0.7 else mask
    row, column = int(rng.integers(-rows, rows)), int(rng.integers(-length, length))
    some = slice(int(rng.integers(rows)), None)
    keys = [row, (row, column), (row, slice(1, None)), (row, slice(None, None, -1)), (row, ...)]
    keys += [([row, 0], [column, column - 1 if column > 0 else column + 1]), ([row], column)]
    keys += [(row, [1, 0]), ALL, ..., some, (some, ALL)]
    key = pick(rng, keys + ([(row, column, 1), (some, ALL, 0), (..., slice(1))] if inner else []))
    return key, key


@pytest.mark.parametrize("dtype", VALUES, ids=str)
def test_assignment_agrees_with_numpy(rng, dtype):
    if dtype == "T" and np.lib.NumpyVersion(np.__version__) < "2.2.0":
        pytest.skip("NumPy's own assignment would crash")
    (fits, misfits), done, refused = VALUES[dtype], 0, 0
    for _ in range(150):
        rows, length, inner = (
            int(rng.integers(1, 4)),
            int(rng.integers(2, 4)),
            pick(rng, [(), (2,)]),
        )
        (items, base), (twin, twin_base) = twins(rng, dtype, (rows * length, *inner))
        r = Ragged.from_lengths(items, [length] * rows)
        left_out = base["b"].copy() if dtype == RECORD else None
        dense = twin.reshape(rows, length, *inner)
        key, ragged_key = drawn_key(rng, rows, length, inner)
        shape = np.zeros(dense.shape)[key].shape
        if 0 in shape:
            continue
        shape = shape[rng.integers(len(shape) + 1) :]
        is_misfit = misfits and rng.random() < 0.25
        values = filled(rng, fits, shape)
        if is_misfit:
            values = (
                [*values[:-1], filled(rng, misfits, shape[1:])] if shape else pick(rng, misfits)
            )
            with pytest.raises((OverflowError, ValueError, TypeError)):
                r[ragged_key] = values
            refused += 1
        else:
            with warnings.catch_warnings(action="ignore"):
                dense[key] = values
            if shape and rng.random() < 0.3:
                values = np.array(values, dtype)
                dense[key] = values
            r[ragged_key] = values
            done += 1
        if dtype == RECORD:  # NumPy itself overwrites the field that the view leaves out
            twin_base["b"] = left_out
        assert described(base) == described(twin_base), (key, values)
    assert done > 80
    assert refused > 20 or not misfits


def test_values_under_a_mask_may_have_rows():
    r = asragged([[3, 1, 4], [], [1, 5]])
    r[r > 1] += 10
    assert r.to_list() == [[13, 1, 14], [], [1, 15]]
    r[r == 1] = np.array([[7], [8], [9]])
    assert r.to_list() == [[13, 7, 14], [], [9, 15]]
    r[r > 9] = [[0, 1], [], [2]]
    assert r.to_list() == [[0, 7, 1], [], [9, 2]]
    r[r < 9] = r.flat_values[:0:-1]
    assert r.to_list() == [[2, 9, 1], [], [9, 7]]
    r[[False, True, True]] = [[], [5, 6]]
    r[ndsift.Mask([True, False, False])] *= 2
    assert r.to_list() == [[4, 18, 2], [], [5, 6]]
    deep = Ragged(r, [0, 1, 3])
    deep[asragged([[False], [True, True]])] = -1
    deep[deep == 18] = 0
    assert deep.to_list() == [[[4, 0, 2]], [[], [-1, -1]]]


def test_objects_take_a_list_or_an_array_as_one_item():
    r = Ragged(np.full(3, None), [0, 2, 3])
    array = np.arange(2)
    r[0, 0], r[0, 1], r[1, 0] = [1, 2], array, (3,)
    assert (r[0, 0], r[1, 0]) == ([1, 2], (3,))
    assert r[0, 1] is array
    r[0] = [[1, 2], [3, 4]]
    r[1:] = [[[5, 6]]]
    assert r.to_list() == [[[1, 2], [3, 4]], [[5, 6]]]
    r[:] = [["a", 1], [2.5]]
    assert r.to_list() == [["a", 1], [2.5]]


def test_uneven_values_are_read_in_the_dtype_of_the_target():
    r = Ragged(np.zeros(3, RECORD), [0, 2, 2, 3])
    r[:] = [[(1, 1.5), (2, 2.5)], [], [(3, 3.5)]]
    assert r.to_list() == [[(1, 1.5), (2, 2.5)], [], [(3, 3.5)]]
    r = Ragged(np.zeros(3, "i8"), [0, 2, 2, 3])
    r[:] = [[2**62 + 1, 1.0], [], [3]]
    assert r.to_list() == [[2**62 + 1, 1], [], [3]]
    r[:] = [np.array([4, 5]), [], np.array([6.0])]
    assert r.to_list() == [[4, 5], [], [6]]
    with pytest.raises(ValueError, match="does not fit"):
        r[:] = r / 2
    assert r.to_list() == [[4, 5], [], [6]]


@pytest.mark.parametrize(
    "part",
    [
        lambda r, k: r[:, k:],
        lambda r, k: r[:, : 2**63 - k],
        lambda r, k: r[:, :: k + 1],
        lambda r, k: r[:1, k:],
        lambda r, k: r[:: k + 1],
        lambda r, k: r[:: k + 1, :],
        lambda r, k: r[:, :, k:],
        lambda r, k: r[..., k:, 0],
        lambda r, k: r[0, :, k:],
        lambda r, k: r[np.arange(k, 2)],
        lambda r, k: r[r >= k],
        lambda r, k: np.concatenate([r] * (k + 1)),
        lambda r, k: ndsift.top_k(r[..., 0], 9 - 8 * k)[0],
    ],
)
@pytest.mark.parametrize("k", [0, 1])
def test_a_copy_stays_a_copy_whatever_the_numbers(part, k):
    values = np.arange(12).reshape(6, 2)
    r = Ragged(Ragged(values, [0, 2, 4, 6]), [0, 2, 3])
    s = part(r, k)
    s += 10
    assert s.flat_values.size
    assert values.ravel().tolist() == list(range(12))


@pytest.mark.parametrize("k", [0, 1])
def test_a_slice_of_each_row_is_never_assigned_to(k):
    r = asragged([[1, 2], [3]])
    with pytest.raises(TypeError, match="gives a copy"):
        r[:, k:] += 10
    assert r.to_list() == [[1, 2], [3]]


@pytest.mark.parametrize(
    "write",
    [
        lambda r: r.__setitem__(0, 9),
        lambda r: r.__setitem__((1, 0), 9),
        lambda r: r.__setitem__(ALL, 9),
        lambda r: r[1:].__iadd__(1),
        lambda r: r.__setitem__(r > 0, 9),
        lambda r: r.__setitem__(([1], [0]), 9),
        lambda r: np.clip(r, 2, 3, out=r),
        lambda r: np.negative(r, out=r),
        lambda r: r[1].__setitem__(0, 9),
        lambda r: r[1, :1].__iadd__(1),
        lambda r: [row.fill(9) for row in r],
        lambda r: np.add.at(r.flat_values, [0], 1),
        lambda r: np.divmod(r.values, 2, out=(r.values, None)),
        lambda r: ndsift.put_masked(r[1][:1], [True], 9),
        lambda r: ndsift.take(np.float32([9]), [0], out=r[1][:1]),
        lambda r: Ragged(r.values, r.offsets).__setitem__(0, 9),
    ],
)
@pytest.mark.parametrize("over", [lambda t: Ragged(t.ravel(), [0, 1, 4]), asragged])
def test_a_write_invalidates_a_tensor_that_backward_has_saved(write, over):
    torch = pytest.importorskip("torch")
    weights, tensor = torch.ones(2, 2, requires_grad=True), torch.ones(2, 2)
    r, loss = over(tensor), (weights * tensor).sum()
    write(r)
    assert not torch.equal(tensor, torch.ones(2, 2))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_views_of_a_tensor_read_as_arrays_and_take_no_write_unnoticed():
    torch = pytest.importorskip("torch")
    weights, tensor, offsets = (
        torch.ones(3, requires_grad=True),
        torch.ones(3),
        torch.tensor([0, 3]),
    )
    r, loss = Ragged(tensor, offsets), (weights * tensor).sum() * (weights[:2] * offsets).sum()
    assert type(r[0] + r.values) is np.ndarray and r[0].sum() == 3
    assert repr(r[0]) == repr(tensor.numpy())
    for copied in r[0].copy(), pickle.loads(pickle.dumps(r))[0], (r + r.values)[0]:
        copied[0] = 5
    for view in r[0], r.values, r.flat_values, r.offsets:
        for write in lambda a: np.copyto(a, 9), lambda a: np.asarray(a).fill(9):
            with pytest.raises(ValueError, match="read-only"):
                write(view)
    loss.backward(retain_graph=True)
    r.offsets[1] = 2
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    r[0] += 1
    assert tensor.tolist() == [2, 2, 1]


@pytest.mark.parametrize(
    "write",
    [
        lambda r: r.__setitem__(0, 9),
        lambda r: r.__setitem__(ALL, [[1], [2, 3]]),
        lambda r: r.__setitem__(r == 0, [1, 2, 3]),
        lambda r: r.__setitem__(([1], [0]), 9),
        lambda r: r[:1].__iadd__(1),
        lambda r: r[0].fill(9),
        lambda r: r.flat_values.fill(9),
        lambda r: np.nan_to_num(r, copy=False),
        lambda r: ndsift.put_along_axis(r[:1], [0], 9, 1),
    ],
)
def test_values_that_overlap_themselves_are_never_written(write):
    item = np.zeros(1)
    r = Ragged(np.lib.stride_tricks.as_strided(item, (3,), (0,)), [0, 1, 3])
    with pytest.raises(ValueError, match=r"overlaps itself|read-only"):
        write(r)
    assert item == 0


def test_the_subscript_and_the_values_are_read_before_the_write():
    def records():
        table = np.array(
            [(1, 7, 1), (0, 8, 0), (1, 9, 2)], [("bad", "?"), ("x", "i2"), ("n", "i8")]
        )
        return Ragged(table[["bad", "n"]], [0, 3]), table

    for key, written in [
        (lambda r: r["bad"], [0, 2]),
        (lambda r: (0, r["bad"][0]), [0, 2]),
        (lambda r: (0, r["n"][0][:2]), [0, 1]),
        (lambda r: (0, r["n"][0][0, ...]), [1]),
        (lambda r: (r["n"][0][1:2], r["n"][0][:2]), [0, 1]),
    ]:
        r, table = records()
        expected = table.tolist()
        for k in written:
            expected[k] = (False, 7 + k, 2)
        r[key(r)] = (False, 2)
        assert table.tolist() == expected
    for dtype in "i8", "O", "T", "i2,f4":
        r = Ragged(np.arange(6).astype(dtype), [0, 6])
        r[0, ::2] = r[0, :3]
        assert r[0].tolist() == np.array([0, 1, 1, 3, 2, 5]).astype(dtype).tolist()
        r = Ragged(np.arange(4).astype(dtype).reshape(2, 2), [0, 2])
        r[0] = [r[0, 1], r[0, 0]]
        assert r[0].tolist() == np.array([[2, 3], [0, 1]]).astype(dtype).tolist()
    r = Ragged(np.array([(1, 2), (3, 4)], "i4,i4"), [0, 2])
    r[:] = r.with_flat_values(r.values[["f1", "f0"]])
    assert r.to_list() == [[(2, 1), (4, 3)]]


def test_rows_of_several_kinds_are_exact():
    r = Ragged(np.zeros(3, "u8"), [0, 2, 2, 3])
    r[:] = [[2**63 + 1, 2.0], [], np.array([2**62 + 1])]
    assert r.to_list() == [[2**63 + 1, 2], [], [2**62 + 1]]
    r = Ragged(np.full(4, None), [0, 2, 3, 4])
    r[:] = [[1, "a"], np.array([2.5]), np.array([None])]
    assert described(r.values) == described(np.array([1, "a", 2.5, None], object))
    r = Ragged(Ragged(np.zeros((4, 2), "i8"), [0, 1, 3, 4]), [0, 2, 2, 3])
    r[:] = [[np.ones((1, 2)), [[2**62 + 1, 2], [3, 4.0]]], [], np.full((1, 1, 2), 5, "u8")]
    assert r.to_list() == [[[[1, 1]], [[2**62 + 1, 2], [3, 4]]], [], [[[5, 5]]]]
    for bad in [np.ones(2), 3], [np.ones((2, 1, 2)), [], [[[1, 2, 3]]], np.ones((1, 1, 3), int)]:
        with pytest.raises(ValueError, match=r"rows|first axis"):
            r[:] = bad


def test_a_masked_subscript_is_never_unmasked():
    r, picks = asragged([[1, 2]]), np.ma.array([0, 1], mask=[False, True])
    for use in lambda: r[0, picks], lambda: r.__setitem__((0, picks), 9):
        with pytest.raises(TypeError, match="masked"):
            use()
    r[0, picks >= 0], r[0, []] = 9, 8
    assert r.to_list() == [[9, 2]]


@pytest.mark.parametrize("dtype", ["i2", "O", RECORD], ids=str)
def test_put_along_axis_with_ragged_indices(every_runtime, rng, dtype):
    for _ in range(25):
        outer, inner = pick(rng, [(30,), (4, 3), (0,)]), pick(rng, [(), (), (2,)])
        (arr, base), (twin, twin_base) = twins(rng, np.dtype(dtype), (*outer, 5, *inner))
        counts = rng.integers(7, size=outer).ravel()
        flat = rng.integers(-5, 5, (counts.sum(), *pick(rng, [(), inner])))
        indices = Ragged.from_lengths(flat, counts)
        if outer[1:]:
            indices = Ragged.from_lengths(indices, [3] * 4)
        items = rng.integers(99, size=(len(flat), *inner))
        values = pick(rng, [7, indices.with_flat_values(items)])
        ndsift.put_along_axis(arr, indices, values, len(outer))
        for k, row in enumerate(np.repeat(np.arange(len(counts)), counts)):
            for at in np.ndindex(inner):
                column = np.broadcast_to(flat[k], inner)[at]
                place = (*np.unravel_index(row, outer), column, *at)
                twin[(*place, ...)] = 7 if type(values) is int else int(items[(k, *at)])
        assert described(base) == described(twin_base)


def test_put_along_axis_takes_what_take_along_axis_takes():
    scores, seen = np.zeros((3, 4), order="F"), asragged([[0, -1], [], [2]])
    ndsift.put_along_axis(scores, seen, np.array([[1], [2], [3]]), 1)
    assert scores.tolist() == [[1, 0, 0, 1], [0, 0, 0, 0], [0, 0, 3, 0]]
    ndsift.put_along_axis(scores, seen, [[4, 5], [], [6]], -1)
    assert ndsift.take_along_axis(scores, seen, 1).to_list() == [[4, 5], [], [6]]
    ndsift.put_along_axis(scores, seen, seen + 9, None)
    assert ndsift.take(scores, seen).to_list() == [[9, 8], [], [11]]

    r = asragged([[3, 1, 4], [9], [1, 5]])
    ndsift.put_along_axis(r, ndsift.argmax(r, 1), [-1, -2, -3], 1)
    assert r.to_list() == [[3, 1, -1], [-2], [1, -3]]
    ndsift.put_along_axis(r, r.argsort(), r, 1)
    assert r.to_list() == [[-1, 1, 3], [-2], [-3, 1]]


@pytest.mark.parametrize(
    ("indices", "values", "error", "message"),
    [
        ([[0], [], [1, 4]], 1, IndexError, "index 4 is out of bounds for row 2 with length 4"),
        ([[0], []], 1, ValueError, "3 rows, but indices has 2"),
        ([[0], [], [1, 2]], [[1], [], [2]], ValueError, "row 2 has length 2"),
        ([[0], [], [1, 2]], [[1], [], [2, 300]], OverflowError, "300"),
    ],
)
def test_a_refused_put_changes_nothing(indices, values, error, message):
    arr = np.zeros((3, 4), "i1")
    with pytest.raises(error, match=message):
        ndsift.put_along_axis(arr, asragged(indices), values, 1)
    assert not arr.any()
    with pytest.raises(TypeError, match="writable NumPy array"):
        ndsift.put_along_axis(arr.tolist(), asragged(indices), values, 1)


def test_ragged_indices_put_into_a_tensor():
    torch = pytest.importorskip("torch")
    weights, seen = torch.ones(2, 2, requires_grad=True), asragged([[1], []])
    for dtype in torch.float32, torch.bfloat16:
        scores = torch.ones(2, 2, dtype=dtype)
        loss = (weights * scores).sum()
        ndsift.put_along_axis(scores, seen, -np.inf, 1)
        assert scores.tolist() == [[1, -np.inf], [1, 1]]
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()
    for arr, values in (weights, 0), (torch.ones(2, 2), weights[0, 0]):
        with pytest.raises(TypeError, match="ragged indices"):
            ndsift.put_along_axis(arr, seen, values, 1)


@pytest.mark.parametrize(
    ("reduce", "ufunc"), [("sum", np.add), ("min", np.minimum), ("max", np.maximum)]
)
def test_put_along_axis_combines_at_ragged_indices(rng, reduce, ufunc):
    counts = rng.integers(0, 9, 40)
    indices = ndsift.Ragged.from_lengths(rng.integers(-3, 3, counts.sum()), counts)
    values = indices.with_flat_values(rng.integers(-99, 99, counts.sum()))
    dense = rng.integers(-99, 99, (40, 3))
    expected, ragged = dense.copy(), ndsift.asragged(dense.copy())
    ufunc.at(expected, (indices.row_ids, indices.flat_values), values.flat_values)
    for target in dense, ragged:
        ndsift.put_along_axis(target, indices, values, 1, reduce=reduce)
    assert dense.tolist() == ragged.to_list() == expected.tolist()


def test_strings_that_own_memory():
    r, long = Ragged(np.array(["a", "b" * 40, "c"], "T"), [0, 2, 3]), "d" * 300
    r[[0, 1], [1, 0]] = [long, "e"]
    r[r == "a"] = long + "f"
    r[1, 0] = "g"
    assert r.to_list() == [[long + "f", long], ["g"]]


@pytest.mark.parametrize("middle", ["i8", "O"])
@pytest.mark.parametrize("last", ["f8", "O"])
def test_the_field_that_a_view_leaves_out_is_kept(middle, last):
    for key in ALL, 0, (0, 1), (0, [1, 0]), ([0], [1]), [True], asragged([[True, False]]):
        table = np.array([(1, 10, 2), (3, 11, 4)], f"i4,{middle},{last}")
        Ragged(table[["f0", "f2"]], [0, 2])[key] = (7, 8)
        assert table["f1"].tolist() == [10, 11]
        assert (7, 8) in table[["f0", "f2"]].tolist()


def test_an_inference_tensor_is_written_only_in_its_mode():
    torch = pytest.importorskip("torch")
    with torch.inference_mode():
        r = Ragged(torch.zeros(2), [0, 2])
        r[0][0] = 1
    with pytest.raises(RuntimeError, match="InferenceMode"):
        r[0][1] = 1
    assert r.to_list() == [[1, 0]]
