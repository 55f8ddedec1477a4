"""The indexed writer behind `scatter`, `put_along_axis` and the gradients, in each way that it
shares out its work."""

import contextlib
import itertools

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support.arrays import any_layout, assert_same, random_items
from support.runtime import in_another_thread, runtime

BEST_TIER = _core.simd_available()[-1]
TEAMS = [1, 2, 7, 64]
# The shapes of the target and of the indices, and the axis: few cells, many cells, few writes, few
# lanes, many lanes, inner lanes, and rows that share an index.
WRITES = [
    ((40,), (70_000,), 0),
    ((30_000,), (50_000,), 0),
    ((200_000,), (3000,), 0),
    ((3, 9000), (3, 12_000), 1),
    ((700, 50), (700, 40), 1),
    ((5000, 6), (4000, 6), 0),
    ((300, 200), (150, 200), 0),
    ((4000, 3), (9000, 1), 0),
    ((2, 500, 33), (2, 700, 1), 1),
    ((7, 1500), (30, 1), 0),
]


@pytest.fixture(params=TEAMS)
def every_team(request):
    with runtime(BEST_TIER, request.param, 3000):
        yield


def draw_indices(rng, bound, shape):
    size = int(np.prod(shape))
    even = rng.integers(bound, size=size)
    kinds = [even, even, np.sort(even), even[np.arange(size) // 100], bound ** rng.random(size) - 1]
    indices = kinds[rng.integers(len(kinds))].astype(rng.choice(["i4", "i8", ">u4"]))
    return indices.reshape(shape)


def cells(indices, shape, axis):
    """The subscript that names each write's cell."""
    grid = list(np.ix_(*map(range, shape)))
    grid[axis] = indices.astype(np.int64)
    return tuple(np.broadcast_arrays(*grid))


@pytest.mark.parametrize(("shape", "picks", "axis"), WRITES)
def test_the_last_value_wins(every_team, rng, shape, picks, axis):
    for dtype in "f4", "S3", "S40":
        indices = draw_indices(rng, shape[axis], picks)
        where = cells(indices, shape, axis)
        values, expected = random_items(rng, where[0].shape, dtype), random_items(rng, shape, dtype)
        stored = any_layout if dtype != "f4" else lambda _, a: a.copy()
        target = stored(rng, expected)
        ndsift.put_along_axis(target, stored(rng, indices), stored(rng, values), axis)
        expected[tuple(each.ravel() for each in where)] = values.ravel()
        assert_same(target, expected)
        if axis == len(shape) - 1:
            expected[...] = fill = values.flat[0]
            expected[tuple(each.ravel() for each in where)] = values.ravel()
            actual = ndsift.scatter(indices, values, shape, batch_dims=axis, fill_value=fill)
            assert_same(actual, expected)


@pytest.mark.parametrize(("shape", "picks", "axis"), WRITES)
def test_gradients_are_added_in_the_order_of_the_indices(every_team, rng, shape, picks, axis):
    for dtype, skips in ("f4", False), ("f8", True):
        indices = draw_indices(rng, shape[axis], picks).astype(np.int64)
        indices[rng.random(picks) < 0.2] = -2
        where = cells(indices, shape, axis)
        values = rng.standard_normal(where[0].shape).astype(dtype)
        kept = where[axis] >= 0 if skips else np.ones(values.shape, bool)
        expected, actual = np.zeros(shape, dtype), np.ones(shape, dtype)
        np.add.at(expected, tuple(each[kept] for each in where), values[kept])
        _core.add_along(any_layout(rng, values), 1 << axis, indices, skips, actual)
        assert_same(actual, expected)


@pytest.mark.parametrize(("shape", "picks", "axis"), WRITES)
def test_a_bad_index_is_named_and_nothing_is_written(every_team, rng, shape, picks, axis):
    indices, target = rng.integers(shape[axis], size=picks), np.zeros(shape, "f4")
    indices.flat[[-9, -2]] = shape[axis], -shape[axis] - 1
    position = ", ".join(map(str, np.unravel_index(indices.size - 9, picks)))
    for options in {}, {"reduce": "sum"}, {"reduce": "max"}:
        with pytest.raises(IndexError, match=rf"indices\[{position}\] = {shape[axis]} is out"):
            ndsift.put_along_axis(target, indices, 1, axis, **options)
    assert not target.any()


def test_blocks_of_over_65536_cells(rng):
    indices, values = rng.integers(2**22, size=50_000), rng.integers(256, size=50_000, dtype="u1")
    expected = np.zeros(2**22, "u1")
    expected[indices] = values
    with runtime(BEST_TIER, 7, 3000):
        assert_same(ndsift.scatter(indices, values, 2**22), expected)


@pytest.mark.parametrize("threads", [2, 7])
@pytest.mark.parametrize("bound", [30, 60_000])
def test_indices_that_another_thread_rewrites(threads, bound):
    good = np.arange(80_000) * 7919 % bound
    indices, values = good.copy(), np.ones(good.shape, "f4")
    guarded = np.zeros(3 * bound, "f4")
    target = guarded[bound:-bound]
    calls = [
        lambda: ndsift.scatter(indices, values, bound, out=target),
        lambda: ndsift.scatter(indices, values, bound, out=target, reduce="sum"),
        lambda: ndsift.put_along_axis(target, indices, values, 0),
        lambda: ndsift.put_along_axis(target, indices, values, 0, reduce="sum"),
        lambda: ndsift.put_along_axis(target, indices[:9000], values[:9000], 0, reduce="sum"),
        lambda: ndsift.group_reduce(values, indices, "max", bound, empty=0, ignore=3),
        lambda: ndsift.group_reduce(values, indices, ("mean", "max", "last"), bound, empty=0),
        lambda: ndsift.group_indices(indices, bound, ignore=3),
        # A half-written int64 could ask for terabytes of bins.
        lambda: ndsift.bincount(indices.view("u2"), minlength=bound),
    ]

    def rewrite():
        for changed in good + bound - 1, -bound - 1 - good, 3, good:
            indices[:] = changed

    with runtime(BEST_TIER, threads, 3000):
        with in_another_thread(rewrite):
            for call in calls * 6:
                with contextlib.suppress(IndexError, ValueError):
                    call()
        for call in calls:
            call()
    assert target.any()
    assert not guarded[:bound].any()
    assert not guarded[-bound:].any()


# ---- reduce= ----

UFUNCS = {"sum": np.add, "min": np.minimum, "max": np.maximum}


def whole_numbers(rng, shape, dtype):
    """Their sums are exact in any order."""
    numbers = rng.integers(-100, 100, size=shape)
    return (numbers > 90 if dtype == "?" else numbers * (1 + 2j if "c" in dtype else 1)).astype(
        dtype
    )


def check_reductions(rng, shape, picks, axis, dtype, ops=tuple(UFUNCS)):
    indices = draw_indices(rng, shape[axis], picks)
    where = cells(indices, shape, axis)
    values, start = whole_numbers(rng, where[0].shape, dtype), whole_numbers(rng, shape, dtype)
    wider = "f8" if "f2" in dtype else dtype
    for op in ops:
        expected, target = start.astype(wider), any_layout(rng, start)
        UFUNCS[op].at(expected, where, values)
        given = any_layout(rng, indices), any_layout(rng, values)
        ndsift.put_along_axis(target, *given, axis, reduce=op)
        np.testing.assert_array_equal(target, expected.astype(dtype))
        if axis == len(shape) - 1:
            fill = start.flat[0] if rng.random() < 0.5 else np.zeros((), dtype)[()]
            expected[...] = fill
            expected[where] = np.zeros((), dtype) if op == "sum" else values
            UFUNCS[op].at(expected, where, values)
            out = any_layout(rng, start) if rng.random() < 0.5 else None
            actual = ndsift.scatter(
                *given, shape, batch_dims=axis, fill_value=fill, reduce=op, out=out
            )
            assert actual.dtype == dtype
            np.testing.assert_array_equal(actual, expected.astype(dtype))


@pytest.mark.parametrize(("shape", "picks", "axis"), WRITES)
def test_reductions_on_every_team(every_team, rng, shape, picks, axis):
    check_reductions(rng, shape, picks, axis, "f4", ["sum", "max"])
    check_reductions(rng, shape, picks, axis, rng.choice(["i2", "f8", "i8"]), ["sum", "min"])


@pytest.mark.parametrize(
    "dtype",
    [
        "?",
        "i1",
        "u1",
        "u2",
        "i4",
        "u8",
        ">i4",
        "f2",
        "f4",
        "f8",
        ">f4",
        "g",
        "c8",
        "c16",
        ">f2",
        ">c16",
        "m8[s]",
        ">m8[s]",
        "O",
    ],
)
def test_reductions_of_every_dtype(every_runtime, rng, dtype):
    for write in ((9,), (3000,), 0), ((4, 900), (4, 300), 1), ((50, 5), (90, 1), 0):
        check_reductions(rng, *write, dtype)


@pytest.mark.parametrize("op", UFUNCS)
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_nans_spread_and_other_cells_keep_their_bits(every_runtime, rng, op, dtype):
    for writes in 20, 5000:
        start = random_items(rng, (200,), dtype)
        start[:4], start[150] = [1, np.nan, 1, np.inf], -0.0
        indices, values = rng.integers(4, size=writes), np.ones(writes, dtype)
        indices[:4], values[2] = range(4), np.nan
        target = start.copy()
        ndsift.put_along_axis(target, indices, values, 0, reduce=op)
        assert np.isnan(target[:4]).tolist() == [False, True, True, False]
        assert_same(target[4:], start[4:])


def test_sums_are_rounded_once():
    for cells in 1, 10**5:
        target = np.full(cells, 2**24, "f4")
        ndsift.put_along_axis(target, np.zeros(1000, int), 1, 0, reduce="sum")
        assert target[0] == 2**24 + 1000
    assert ndsift.scatter(np.zeros(4000, int), np.float16(1), 1, reduce="sum") == 4000


@pytest.mark.parametrize(
    ("dtype", "large", "wider"),
    [
        ("f4", 1e8, "f8"),
        (">f4", 1e8, ">i8"),
        ("f2", 4e4, "f4"),
        ("c8", 1e8, "c16"),
        ("c8", 1e8, "f8"),
    ],
)
def test_addends_are_not_rounded_to_the_target_first(dtype, large, wider):
    addends = np.array([3 - large]).astype(wider)
    for given in addends, addends.tolist(), addends.item():
        target = np.full(2, large, dtype)
        ndsift.put_along_axis(target, [1], given, 0, reduce="sum")
        assert target.tolist() == [large, 3]
    rows = ndsift.Ragged.from_lengths(np.full(2, large, dtype), [2])
    ndsift.put_along_axis(rows, ndsift.asragged([[1]]), addends.item(), 1, reduce="sum")
    assert rows.to_list() == [[large, 3]]


@pytest.mark.parametrize("tracked", [False, True])
def test_addends_of_tensors_are_not_rounded_first(tracked):
    torch = pytest.importorskip("torch")
    for dtype, large in (torch.float32, 1e8), (torch.bfloat16, 2.0**20):
        for addend in 3 - large, torch.tensor([3 - large], dtype=torch.float64):
            target = torch.full((2,), large, dtype=dtype, requires_grad=tracked).clone()
            ndsift.put_along_axis(target, torch.tensor([1]), addend, 0, reduce="sum")
            assert target.tolist() == [large, 3]


@pytest.mark.parametrize("dtype", ["m8[s]", ">m8[s]"])
@pytest.mark.parametrize(("cells", "writes"), [(3, 70_000), (50_000, 50_000), (200_000, 3000)])
def test_a_sum_of_times_that_does_not_fit_writes_nothing(every_team, rng, dtype, cells, writes):
    indices, times = rng.integers(cells, size=writes), np.ones(writes, "m8[s]")
    start = np.full(cells, 2**62).astype(dtype)
    indices[-2:], times[-2:], target = cells - 1, [2**62, -(2**62)], start.copy()
    ndsift.put_along_axis(target, indices, times, 0, reduce="sum")
    assert np.array_equal((target - start).astype(int), np.bincount(indices[:-2], None, cells))
    times[-1], target = 0, start.copy()
    with pytest.raises(OverflowError):
        ndsift.put_along_axis(target, indices, times, 0, reduce="sum")
    assert_same(target, start)


def test_what_cannot_be_combined_is_refused():
    for dtype, op in ("M8[s]", "sum"), ("U3", "sum"), ("S3", "max"):
        items = np.zeros(2, dtype)
        with pytest.raises(TypeError, match=f"cannot take the {op} of"):
            ndsift.put_along_axis(items, [0], items[:1], 0, reduce=op)
        with pytest.raises(TypeError, match=f"cannot take the {op} of"):
            ndsift.scatter([0, 0], items, 1, reduce=op)


@pytest.mark.parametrize(("shape", "picks", "axis"), [*WRITES, ((9, 2), (50_000, 1), 0)])
def test_sums_have_the_same_bits_on_any_team_tier_and_layout(rng, shape, picks, axis):
    indices = draw_indices(rng, shape[axis], picks)
    whole = cells(indices, shape, axis)[axis]
    values, start, results = rng.standard_normal(whole.shape), rng.standard_normal(shape), set()
    for tier, threads in zip(itertools.cycle(_core.simd_available()), TEAMS + TEAMS):
        with runtime(tier, threads, rng.choice([0, 3000])):
            target = any_layout(rng, start.astype(rng.choice(["f8", ">f8"])))
            places = any_layout(rng, whole) if len(results) and rng.random() < 0.5 else indices
            ndsift.put_along_axis(target, places, any_layout(rng, values), axis, reduce="sum")
            results.add(target.astype("f8").tobytes())
    assert len(results) == 1


def test_an_unknown_reduction_is_refused():
    with pytest.raises(ValueError, match="reduce must be"):
        ndsift.scatter([0], [1], 2, reduce="mean")
    with pytest.raises(ValueError, match="reduce must be"):
        ndsift.put_along_axis(np.zeros(2), np.array([0]), 1, 0, reduce="add")
