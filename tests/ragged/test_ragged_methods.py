"""Subscripts, padding and joins, beside plain Python and Awkward."""

import doctest
import tracemalloc

import numpy as np
import pytest

import ndsift
from ndsift import Ragged, asragged
from support.nested import at_depth, listed, nested, random_levels, stored_any_way

R = asragged([[3, 1, 4], [], [1, 5]])
DEEP = asragged([[[1, 2], [], [3]], [], [[4, 5, 6]]])
DTYPES = ["u1", ">i2", "f4", "f8", "c16", "U5", "O", "T"]
INNER = [(), (), (), (2,), (3, 2), (0,)]


def drawn(rng, depth=None, dtype=None, inner=None, levels=None):
    """A ragged array, stored any way, and the same as lists."""
    if levels is None:
        depth = depth or int(rng.integers(1, 4))
        levels = random_levels(rng, depth, rng.choice([0, 1, 5, 60 // depth**2]), 36 // depth**2)
    inner = INNER[rng.integers(len(INNER))] if inner is None else inner
    values = rng.integers(1, 200, (levels[-1].sum(), *inner)).astype(dtype or rng.choice(DTYPES))
    return stored_any_way(rng, levels, values), nested(levels, values)


def any_slice(rng):
    bounds = [None, None, 0, 1, 2, 5, -1, -2, -7, 10**30, -(10**30)]
    steps = [None, None, None, 1, 2, 3, -1, -2, 2**63, -(2**63)]
    return slice(*(each[rng.integers(len(each))] for each in (bounds, bounds, steps)))


def subscripted(rows, keys):
    if not keys:
        return rows
    key, *rest = keys
    if isinstance(key, int):
        return subscripted(rows[key], rest)
    picked = rows[key] if isinstance(key, slice) else [rows[i] for i in key]
    return [subscripted(row, rest) for row in picked]


def test_subscripts_follow_python_in_each_row(every_runtime, rng):
    found = refused = 0
    for _ in range(150):
        r, rows = drawn(rng, inner=(2,) if rng.random() < 0.3 else ())
        keys = [
            int(rng.integers(-2, 2)) if rng.random() < 0.2 else any_slice(rng)
            for _ in range(rng.integers(2, r.ndim + 1))
        ]
        if rows and rng.random() < 0.4:
            keys[0] = rng.integers(-len(rows), len(rows), rng.integers(4)).tolist()
        try:
            expected = subscripted(rows, keys)
        except IndexError:
            refused += 1
            with pytest.raises(IndexError):
                r[tuple(keys)]
            continue
        found += 1
        result = r[tuple(keys)]
        assert (listed(result) if isinstance(expected, list) else result) == expected
    assert found > 80
    assert refused > 5


def test_other_subscripts():
    points = Ragged(np.arange(10).reshape(5, 2), np.array([0, 3, 3, 5], np.int32))
    assert points[..., 1].to_list() == [[1, 3, 5], [], [7, 9]]
    assert np.shares_memory(points[1:, :, 0].flat_values, points.values)
    assert points[:, 1:].offsets.dtype == np.int32
    assert R[..., None].shape == (3, None, 1)
    assert R[R.lengths > 0, -1].tolist() == [4, 5]
    assert R[np.int8(2), np.array(-1)] == 5
    assert R[()].to_list() == R[0:,].to_list() == R.to_list()
    assert R[[2, 0], ...].to_list() == [[1, 5], [3, 1, 4]]


def test_rows_and_columns_pick_in_pairs(every_runtime, rng):
    done = 0
    for _ in range(60):
        r, rows = drawn(rng)
        if not (filled := [i for i, row in enumerate(rows) if row]):
            continue
        picks = rng.choice(filled, [(7,), (0,), (3, 4)][rng.integers(3)])
        lengths = r.lengths[picks].astype(int)
        columns = rng.integers(-lengths, lengths).astype(rng.choice(["i1", ">i4", "i8"]))
        expected = at_depth(
            picks.ndim, lambda i, j, x=rows: x[i][j], picks.tolist(), columns.tolist()
        )
        assert listed(r[picks - len(r), columns]) == expected
        done += 1
    assert done > 25
    assert R[[[0], [2]], [0, -1]].tolist() == [[3, 4], [1, 5]]
    assert R[R.lengths > 0, [2, 0]].tolist() == [4, 1]
    assert DEEP[[0, 2], [0, 0], -1].tolist() == [2, 6]
    assert DEEP[[0, 2], [0, 0], 1:].to_list() == [[2], [5, 6]]


def test_row_ids(every_runtime, rng):
    for _ in range(30):
        r, rows = drawn(rng)
        assert r.row_ids.dtype == np.int64
        assert r.row_ids.tolist() == [i for i, row in enumerate(rows) for _ in row]
    assert np.array_equal(Ragged.from_row_ids(R.flat_values, R.row_ids, len(R)), R)
    lengths = np.r_[np.ones(999, int), 50_000, 0, 3]
    huge = Ragged.from_lengths(np.empty((lengths.sum(), 0)), lengths)
    assert np.array_equal(huge.row_ids, np.repeat(np.arange(len(lengths)), lengths))


@pytest.mark.parametrize(
    "call",
    [
        lambda a: np.clip(a, 1, 3),
        lambda a: np.clip(a, None, a / 2),
        lambda a: np.clip(2, a_min=a, a_max=4),
        lambda a: np.clip(a, np.array([[1], [2], [3]]), 4),
        lambda a: np.round(a, 1),
        lambda a: np.around(a),
        lambda a: np.isin(a, [1.25, 5], invert=True),
        lambda a: np.isin(a, a[1:]),
        lambda a: np.nan_to_num(a, nan=-1, posinf=9),
        lambda a: np.zeros_like(a, "i1"),
        lambda a: np.ones_like(a),
        lambda a: np.full_like(a, 7, dtype="u2"),
        lambda a: np.full_like(a, np.array([[1], [2], [3]])),
        lambda a: np.empty_like(a, bool) & False,
    ],
)
def test_elementwise_functions_that_are_not_ufuncs(call):
    dense = np.array([[1.25, np.nan], [5, -2.57], [np.inf, 5]])
    result, expected = call(Ragged(np.r_[0, dense.ravel()], [1, 3, 5, 7])), call(dense)
    assert (result.lengths.tolist(), result.dtype) == ([2, 2, 2], expected.dtype)
    np.testing.assert_array_equal(result.to_dense(), expected)


def test_elementwise_functions_in_place_and_with_fills():
    r = asragged([[1.26, np.nan], [], [7]])
    assert np.nan_to_num(r, copy=False).to_list() == r.to_list() == [[1.26, 0], [], [7]]
    assert np.clip(r, 1, 5, out=r) is np.round(r, 1, r) is r
    assert r.to_list() == [[1.3, 1], [], [5]]
    with pytest.raises(OverflowError, match="fill_value = 300"):
        np.full_like(R, 300, "i1")


def test_assignment_writes_to_the_storage():
    values = np.arange(6)
    r = Ragged(values, [1, 3, 3, 6])
    r[0] += 10
    r[1] = []
    r[-1] = [7, 8, 9]
    assert values.tolist() == [0, 11, 12, 7, 8, 9]
    r[2, 0] -= 7
    r[0, ::-1] = 1, 2
    r[1:] *= 2
    assert values.tolist() == [0, 2, 1, 0, 16, 18]
    r[:] = np.array([[4], [5], [6]])
    assert values.tolist() == [0, 4, 4, 6, 6, 6]

    deep = DEEP.copy()
    deep[0] += 10
    deep[2] = [[0, 1, 2]]
    deep[1] = 5
    deep[0, 0] = 0
    assert deep.to_list() == [[[0, 0], [], [13]], [], [[0, 1, 2]]]
    assert DEEP[0, 0, 0] == 1

    shapes = Ragged(Ragged(np.zeros((2, 3), int).T, [0, 1, 3, 3]), [0, 2, 3])
    shapes[0] = [[[1, 2]], [[3, 4], [5, 6]]]
    assert shapes.to_list() == [[[[1, 2]], [[3, 4], [5, 6]]], [[]]]

    jets = Ragged(np.zeros(3, [("pt", "f4"), ("p", "f4", 2)]), [0, 1, 3])
    jets["pt"] += 2
    jets["p"][..., 1] -= 1
    assert jets["pt"].to_list() == [[2], [2, 2]]
    assert jets["p"].to_list() == [[[0, -1]], [[0, -1], [0, -1]]]


@pytest.mark.parametrize(
    ("key", "value", "error", "message"),
    [
        (0, [[1], [2], [3]], ValueError, "row 0 has length 2"),
        (0, np.ones((2, 3, 1)), ValueError, "3 dimensions"),
        ((0, 0), [1, 2, 3], ValueError, "shape"),
        ((0, 0), np.ma.array([1, 2], mask=[0, 1]), TypeError, "mask|null"),
        (3, 0, IndexError, "row 3"),
        ([0, 2], 0, TypeError, "where"),
        (DEEP > 1, [1, 2], ValueError, "5"),
        (DEEP[::-1] > 1, 0, ValueError, "row 0 has length 3"),
        (DEEP > 1, DEEP, ValueError, "has length"),
        (([0], [0]), 0, TypeError, "where"),
        ((slice(None), slice(1)), 0, TypeError, "where"),
    ],
)
def test_a_refused_assignment_changes_nothing(key, value, error, message):
    r = DEEP.copy()
    with pytest.raises(error, match=message):
        r[key] = value
    assert r.to_list() == DEEP.to_list()


@pytest.mark.parametrize(("key", "values"), [(0, [[1, 300]]), (slice(None), [[[1, -1]]])])
def test_assigned_python_numbers_must_fit(key, values):
    r = ndsift.asragged([[[5, 6]]]).astype(np.uint8)
    with pytest.raises(OverflowError, match="out of bounds for uint8"):
        r[key] = values
    assert r.to_list() == [[[5, 6]]]


@pytest.mark.parametrize("rows", [[10**30], [-1, 2**63], [-(10**30)]])
def test_rows_beyond_int64_are_out_of_bounds(rows):
    with pytest.raises(IndexError, match=f"{rows[-1]} is out of bounds"):
        DEEP[rows, :1]


def test_a_column_that_its_library_pairs_with_rows_is_refused():
    ak = pytest.importorskip("awkward")
    r, column = ndsift.asragged([[1, 2], [3, 4]]), ak.Array([10, 20])
    with pytest.raises(ValueError, match=r"\[:, None\]"):
        r + column
    assert (r + column[:, None]).to_list() == [[11, 12], [23, 24]]


def test_copies_hold_only_what_is_visible():
    offsets = np.array([1, 3, 4], np.int32)
    r = Ragged(np.arange(9), offsets)
    copies = r.copy(), np.copy(r), r.astype(int), np.astype(r, "f4")
    r.values[:], offsets[1] = 0, 2
    for copy in copies:
        assert (copy.to_list(), len(copy.values)) == ([[1, 2], [3]], 3)
        assert copy.offsets.dtype == np.int32
    assert copies[-1].dtype == np.float32
    assert np.shares_memory(r.astype(int, copy=False).values, r.values)


def padded(rows, widths, filled, left):
    """``filled`` is an item of padding."""
    if not widths:
        return filled if rows is None else rows
    kept = (rows or [])[: widths[0]]
    gap = [None] * (widths[0] - len(kept))
    return [padded(x, widths[1:], filled, left) for x in (gap + kept if left else kept + gap)]


def test_to_dense(every_runtime, rng):
    for _ in range(80):
        r, rows = drawn(rng)
        depth, side = r.shape.count(None), rng.choice(["left", "right"])
        given = [rng.choice([None, 0, 1, 3, 4, 16 if depth > 1 else 70]) for _ in range(depth)]
        widths, entries = [], rows
        for width in given:
            widths.append(max(map(len, entries), default=0) if width is None else width)
            entries = [each for row in entries for each in row[: widths[-1]]]
        fill = np.array(7).astype(r.dtype)
        dense = r.to_dense(
            fill[()], width=given if any(x is not None for x in given[1:]) else given[0], side=side
        )
        assert (dense.shape, dense.dtype) == ((len(r), *widths, *r.shape[depth + 1 :]), r.dtype)
        filled = np.broadcast_to(fill, r.shape[depth + 1 :]).tolist()
        assert dense.tolist() == padded(rows, [len(r), *widths], filled, side == "left")


def test_padding_with_items_wider_than_a_window():
    words = asragged([["a" * 200], [], ["b", "c"]])
    assert words.to_dense("-", side="left").tolist() == [["-", "a" * 200], ["-", "-"], ["b", "c"]]


@pytest.mark.parametrize("dtype", ["i4", "O"])
def test_a_long_row_costs_no_more_than_what_is_kept(dtype):
    r = Ragged(np.ones(10**6, dtype), np.r_[0:100, 10**6])
    tracemalloc.start()
    try:
        results = r.to_dense(width=4), r[:, :4], r[[99, 0], -4:], r[:, 0]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10**5
    assert results[0].sum() == results[1].sum() == 103


def test_concatenate(every_runtime, rng):
    for _ in range(60):
        depth, inner = int(rng.integers(1, 4)), INNER[rng.integers(len(INNER) - 1)]
        axis, dtype = int(rng.integers(depth + len(inner) + 1)), rng.choice(DTYPES)
        shared = random_levels(rng, min(max(axis - 1, 0), depth), rows := rng.choice([0, 1, 30]), 4)
        operands = []
        for _ in range(rng.integers(1, 4)):
            below = shared[-1].sum() if shared else rows if axis else rng.integers(5)
            levels = shared + random_levels(rng, depth - len(shared), below, 40 // depth**2)
            operands.append(drawn(rng, dtype=dtype, inner=inner, levels=levels))
        arrays, lists = zip(*operands, strict=True)
        result = np.concatenate(arrays, axis - rng.integers(2) * arrays[0].ndim)
        assert result.to_list() == at_depth(axis, lambda *x: [i for row in x for i in row], *lists)


def test_concatenate_other_operands():
    ends = np.full((3, 1), 9, np.int8)
    assert np.concatenate([ends, R, -ends], axis=1).to_list() == [
        [9, 3, 1, 4, -9],
        [9, -9],
        [9, 1, 5, -9],
    ]
    assert np.concatenate([R[:1], np.eye(2) / 2]).to_list() == [[3, 1, 4], [0.5, 0], [0, 0.5]]
    assert np.concatenate([R, [[], [2], []]], 1)[1].tolist() == [2]
    assert np.concatenate([R, [[], []]]).dtype == R.dtype
    assert np.concatenate([R, R], dtype="f4").dtype == np.float32
    assert np.concatenate([R[1:], DEEP[2:], [7]], None).tolist() == [1, 5, 4, 5, 6, 7]
    assert np.concatenate([asragged([["a"]]), asragged([["bc"]])], 1).to_list() == [["a", "bc"]]


def test_array_equal():
    sliced = Ragged(np.array([0, 3, 1, 4, 1, 5, 0.0]), np.array([1, 4, 4, 6], np.int32))
    for same in R, sliced, R.to_list():
        assert np.array_equal(R, same) is np.array_equal(same, R) is True
    for other in R + 1, R[:2], Ragged(R.values, [0, 2, 3, 5]), R[..., None], R.to_dense(), 3, None:
        assert np.array_equal(R, other) is False
    assert np.array_equal(np.eye(2), asragged([[1, 0], [0, 1]]))
    assert not np.array_equal(R * np.nan, R * np.nan)
    assert np.array_equal(R * np.nan, R * np.nan, equal_nan=True)


def test_sort(rng):
    for _ in range(30):
        r, rows = drawn(rng, dtype=rng.choice(["u1", ">i2", "f4", "f8", "U5", "O"]), inner=())
        depth = r.ndim - 1
        assert np.sort(r).to_list() == at_depth(depth, sorted, rows)
        for descending in False, True:

            def order(row, descending=descending):
                return sorted(range(len(row)), key=row.__getitem__, reverse=descending)

            assert r.argsort(descending=descending).to_list() == at_depth(depth, order, rows)
    gaps = asragged([[1, np.nan, 3, 1], []])
    assert np.argsort(gaps, kind="stable").to_list() == [[0, 3, 2, 1], []]
    assert gaps.argsort(descending=True).to_list() == [[2, 0, 3, 1], []]
    assert np.sort(R, axis=None).tolist() == [1, 1, 3, 4, 5]
    points = asragged([np.array([[2, 0], [1, 5]]), np.array([[7, 6]])])
    assert np.sort(points, axis=1).to_list() == [[[1, 0], [2, 5]], [[7, 6]]]


def test_numpy_functions_that_ndsift_has():
    assert np.argwhere(R == 1).tolist() == [[0, 1], [2, 0]]
    assert np.count_nonzero(R, axis=1).tolist() == [3, 0, 2]
    assert np.where(R > 2, R, 0).to_list() == [[3, 0, 4], [], [0, 5]]
    assert np.take(R, [2, 1], axis=0).to_list() == [[1, 5], []]
    assert np.take_along_axis(R, np.argsort(R), 1).to_list() == [[1, 3, 4], [], [1, 5]]
    assert np.argmax(R[::2], axis=1).tolist() == [2, 1]
    assert np.sum(a=R, axis=1, dtype=None, out=None).tolist() == [8, 0, 6]
    assert np.amax(R, 1, initial=0).tolist() == [4, 0, 5]
    assert (np.min(R), np.mean(R), np.any(R > 4), np.all(R > 4)) == (1, 2.8, True, False)


@pytest.mark.parametrize(
    "call",
    [
        np.median,
        np.size,
        np.unique,
        np.flatnonzero,
        lambda r: np.zeros_like(r, shape=3),
        lambda r: np.clip(r, 0, 1, where=r > 1),
        np.linalg.norm,
        lambda r: np.array_equiv(r, r),
        lambda r: np.allclose(r, r),
        lambda r: np.isin(1, r),
        lambda r: np.stack([r, r]),
        lambda r: np.sum(r, where=r > 1),
        lambda r: np.sum(np.ones((3, 2)), 1, out=r),
    ],
)
def test_other_numpy_functions_refuse(call):
    with pytest.raises(TypeError):
        call(R)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: R[:, 0], IndexError, "row 1 with length 0"),
        (lambda: R[::2, -3], IndexError, "row 2 with length 2"),
        (lambda: R[[0, 3], :1], IndexError, "3 is out of bounds"),
        (lambda: R[[True, False], :1], ValueError, "3 rows, but mask has 2"),
        (lambda: R[0, 0, 0], IndexError, "3 subscripts for 2"),
        (lambda: R[:, ::0], ValueError, "zero"),
        (lambda: R[:, 1.0], TypeError, "integer"),
        (lambda: R[:, [0]], TypeError, "take_along_axis"),
        (lambda: R[[0, 2], [0, 2]], IndexError, "index 2 is out of bounds for row 2 with length 2"),
        (lambda: R[[0, 3], [0, 0]], IndexError, "3 is out of bounds"),
        (lambda: R[[0, 2], [0, 0, 0]], IndexError, "do not pair up"),
        (lambda: R[[0], [0.5]], TypeError, "integers"),
        (lambda: R[:, None], TypeError, "after the ragged"),
        (lambda: R[R > 1, 0], TypeError, "one dimension"),
        (lambda: R.to_dense(width=-1), ValueError, "negative"),
        (lambda: R.to_dense(width=(1, 2)), ValueError, "1 ragged"),
        (lambda: R.to_dense(side="both"), ValueError, "side"),
        (lambda: R.argsort(0), ValueError, "innermost ragged axis, 1"),
        (lambda: np.concatenate([R, R[1:]], 1), ValueError, "3 rows, but array 1 has 2"),
        (lambda: np.concatenate([R, np.arange(3)], 1), ValueError, r"\[:, None\]"),
        (lambda: np.concatenate([DEEP, DEEP[::-1]], 2), ValueError, "row 0 has length 3"),
        (lambda: np.concatenate([R[..., None], np.ones((1, 1, 2))]), ValueError, "axis 2"),
        (lambda: np.concatenate([R, R / 2], dtype=int), TypeError, "cast"),
        (lambda: R - R.sum(1), ValueError, r"operand 1\[:, None\]"),
        (lambda: ndsift.where([1, 0, 1], R, 0), ValueError, r"condition\[:, None\]"),
        (lambda: DEEP - DEEP.sum(2), ValueError, r"operand 1\[:, :, None\]"),
        (lambda: R + np.arange(2), ValueError, "in operand 1$"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("depth", [1, 2])
def test_beside_awkward(rng, depth):
    ak = pytest.importorskip("awkward")
    levels = random_levels(rng, depth, 200, 9)
    r, rows = drawn(rng, dtype="f8", inner=(), levels=levels)
    theirs = ak.Array(rows)
    innermost = (slice(None),) * depth
    for ours, expected in [
        (r[:, 1:-1], theirs[:, 1:-1]),
        (r[(*innermost, slice(None, None, -2))], theirs[(*innermost, slice(None, None, -2))]),
        (r.sum(depth), ak.sum(theirs, depth)),
        (r.max(depth, initial=-np.inf), ak.max(theirs, depth, mask_identity=False)),
        ((r > 50).all(depth), ak.all(theirs > 50, depth)),
        (r.argsort(descending=True), ak.argsort(theirs, ascending=False)),
        (np.sort(r), ak.sort(theirs)),
        *(
            (np.concatenate([r, -r], k), ak.concatenate([theirs, -theirs], k))
            for k in range(depth + 1)
        ),
        (np.concatenate([r, theirs]), ak.concatenate([theirs, theirs])),
    ]:
        assert listed(ours) == expected.to_list()
    if depth == 1:
        expected = ak.fill_none(ak.pad_none(theirs, 4, clip=True), -1)
        assert r.to_dense(-1, width=4).tolist() == expected.to_list()


def test_the_examples_in_the_methods_docstrings():
    find = doctest.DocTestFinder().find
    documented = [
        x
        for cls in Ragged.__mro__[:4]
        for x in find(cls, module=False, globs={"np": np, "ndsift": ndsift})
    ]
    outcomes = [doctest.DocTestRunner().run(each) for each in documented]
    assert sum(each.attempted for each in outcomes) >= 9
    assert not any(each.failed for each in outcomes)


def test_long_results_of_ufuncs_are_ordinary_arrays():
    r = Ragged.from_lengths(np.arange(2**18), [2**18 - 1, 1])
    for result in r + 0, r.copy(), divmod(r, 1)[0]:
        assert np.array_equal(result, r)
        assert result.values.flags.writeable
        assert not np.shares_memory(result.values, r.values)
