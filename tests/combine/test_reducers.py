"""The writer's reductions by key, below the Python that reads their operands: several at once, with
weights and values that are passed over, in each way that the work is shared out."""

import itertools

import numpy as np
import pytest

from ndsift import _core
from support.arrays import any_layout, assert_same
from support.runtime import runtime

SUMS, SEARCHES = ("sum", "mean"), ("min", "max", "argmin", "argmax")
OPS = (*SUMS, *SEARCHES, "count", "first", "last")
SPREADS = {
    "random": lambda rng, groups, n: rng.integers(groups, size=n),
    "sorted": lambda rng, groups, n: np.sort(rng.integers(groups, size=n)),
    "runs": lambda rng, groups, n: rng.integers(groups, size=n)[np.arange(n) // 90],
    "clustered": lambda rng, groups, n: (
        (np.arange(n) * groups // n + rng.integers(200, size=n)) % groups
    ),
    "power law": lambda rng, groups, n: (groups ** rng.random(n)).astype(int) - 1,
    "scattered power law": lambda rng, groups, n: (
        (groups ** rng.random(n)).astype(int) * 7919 % groups
    ),
    "equal": lambda rng, groups, n: np.full(n, groups - 1),
}


def some_runtime(rng):
    tier, threads = rng.choice(_core.simd_available()), rng.choice([1, 2, 7, 64])
    return runtime(str(tier), int(threads), int(rng.choice([0, 3000, 3000])))


def result_dtype(op, values, weights):
    if op not in SUMS:
        return np.dtype(int) if op == "count" or "arg" in op else values.dtype.newbyteorder("=")
    whole = values.dtype.kind in "biu" and (weights is None or weights.dtype.kind in "biu")
    kinds = {"c": "c16", "m": "m8[s]"}
    return np.dtype(kinds.get(values.dtype.kind, "i8" if whole and op == "sum" else "f8"))


def reduce(
    values, keys, ops, groups, weights=None, valid=None, skipnan=False, ignore=None, empty=5
):
    """Returns the results, and the first empty group."""
    further = values.shape[keys.ndim :]
    results = [np.empty((groups, *further), result_dtype(op, values, weights)) for op in ops]
    fills = [None if empty is None else np.array(empty, each.dtype) for each in results]
    found = _core.group_reduce(values, [keys], ignore, ops, fills, results, weights, valid, skipnan)
    return results, found


def by_sorting(values, keys, op, groups, weights, kept):
    """The definition, for rows whose sums are exact. Each column of a group is a cell."""
    columns = values.shape[1]
    cells = (keys[:, None].astype(int) * columns + np.arange(columns))[kept]
    rows, items = np.nonzero(kept)[0], values[kept]
    expected = np.full(
        groups * columns, 0 if op == "count" else 5, result_dtype(op, values, weights)
    )
    order = [cells]
    if op in SEARCHES:
        ranks = items.astype("f8") * (-1 if "max" in op else 1)
        order.insert(0, np.where(np.isnan(items), -np.inf, ranks))
    order = np.lexsort(order)
    rows, items = rows[order], items[order]
    named, starts, counts = np.unique(cells[order], return_index=True, return_counts=True)
    if op in SUMS:
        factors = np.ones(len(rows), int) if weights is None else weights[rows].astype(int)
        sums = np.add.reduceat(items.astype(expected.dtype) * factors, starts)
        with np.errstate(all="ignore"):
            expected[named] = sums / np.add.reduceat(factors, starts) if op == "mean" else sums
    elif op == "count":
        expected[named] = counts
    else:
        expected[named] = (rows if "arg" in op else items)[starts + (op == "last") * (counts - 1)]
    return expected.reshape(groups, columns), np.setdiff1d(np.arange(expected.size), named)


def draw_values(rng, shape, dtype):
    """Whole numbers with many ties, zeros of both signs, and NaNs that differ."""
    dtype, numbers = np.dtype(dtype), rng.integers(-4, 5, shape)
    if dtype.kind in "fc":
        numbers = np.copysign(numbers, rng.random(shape) - 0.5)
        numbers[rng.random(shape) < 0.01] = np.nan
        numbers = np.copysign(numbers, rng.random(shape) - 0.5)
    if dtype.kind == "c":
        numbers = numbers + 1j * rng.integers(3, size=shape)
    values = (abs(numbers) if dtype.kind == "u" else numbers).astype(dtype)
    if dtype.kind == "m":
        values[rng.random(shape) < 0.01] = "NaT"
    return values


def check(rng, count, groups, columns, dtype, spread):
    keys = SPREADS[spread](rng, groups, count).astype(rng.choice(["i4", "i8", ">i4"]))
    values = draw_values(rng, (count, columns), dtype)
    kind, maybe = values.dtype.kind, lambda: rng.random() < 0.35
    ops = [op for op in OPS if kind != "c" or op not in SEARCHES]
    ops = tuple(rng.choice(ops, rng.choice([1, 1, 2, 3, 5]), replace=False).tolist())
    weights = rng.integers(1, 4, count).astype(rng.choice(["?", "i2", "f4", "f8", ">f8"]))
    weights = weights if maybe() and kind != "m" else None
    valid, skipnan = rng.random(values.shape) < 0.7 if maybe() else None, maybe()
    kept, ignore = np.ones(values.shape, bool) if valid is None else valid.copy(), None
    if maybe():
        keys[(rng.random(count) < 0.2) | (np.arange(count) % 9000 > 6000)] = ignore = -1
        kept[keys < 0] = False
    if skipnan:
        kept &= ~np.isnan(values)
    kept[0], keys[0], values[0] = True, 0, 1
    if valid is not None:
        valid[0] = True

    def stored(a):
        return any_layout(rng, a) if a is not None and maybe() else a

    with some_runtime(rng):
        given = stored(weights), stored(valid), skipnan, ignore
        results, first_empty = reduce(stored(values), stored(keys), ops, groups, *given)
    for op, actual in zip(ops, results, strict=True):
        expected, empty = by_sorting(values, keys, op, groups, weights, kept)
        if op not in SUMS:
            assert_same(actual, expected)
        elif kind == "c":
            np.testing.assert_allclose(actual, expected)
        else:
            np.testing.assert_array_equal(actual, expected)
    searches = set(ops) - {*SUMS, "count"}
    assert first_empty == (empty[0] // columns if searches and len(empty) else -1)


DTYPES = [
    "?",
    "i1",
    "u2",
    "i4",
    ">i4",
    "i8",
    "f2",
    "f4",
    ">f4",
    "f8",
    ">f8",
    "c8",
    ">c16",
    ">m8[s]",
]


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype(rng, dtype):
    for count, groups, columns in [(2500, 30, 1), (900, 400, 1), (700, 9, 3), (40, 5, 600)] * 3:
        check(rng, count, groups, columns, dtype, rng.choice(list(SPREADS)))


@pytest.mark.parametrize("spread", SPREADS)
def test_every_spread_of_keys(rng, spread):
    for shape in (70_000, 20, 1), (100_000, 35_000, 1), (20_000, 9000, 4), (3000, 2000, 20):
        check(rng, *shape, rng.choice(["f4", "f8", "i8"]), spread)


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("shape", [(90_000, 5, 1), (200_000, 40_000, 1), (40_000, 12_000, 3)])
def test_sums_have_the_same_bits_alone_and_with_other_ops(rng, spread, shape):
    count, groups, columns = shape
    keys, values = SPREADS[spread](rng, groups, count), rng.standard_normal((count, columns))
    for weights in None, rng.random(count):
        sums = set()
        for ops in [("sum",), ("sum",), ("sum", "mean"), ("sum", "max", "first", "count")]:
            given = any_layout(rng, values), keys.astype(rng.choice(["i4", "i8", ">u4"]))
            with some_runtime(rng):
                sums.add(reduce(*given, ops, groups, weights, empty=None)[0][0].tobytes())
        assert len(sums) == 1


def test_a_product_is_rounded_before_it_is_added(every_runtime):
    near_one, keys = 1 + 2.0**-30, np.arange(64) // 2
    for columns in 1, 2, 16:
        values = np.tile([[-(1 + 2.0**-29)], [near_one]], (32, columns))
        ((sums,), _) = reduce(values, keys, ("sum",), 32, np.tile([1, near_one], 32))
        assert not sums.any()


@pytest.mark.parametrize("features", [3, 28, 1500])
def test_broadcast_operands(rng, features):
    rows = 60_000 // features
    bins, feature = rng.integers(9, size=(rows, features), dtype="u1"), np.arange(features)
    values, ops = rng.standard_normal((rows, 1, 2), "f4"), ("sum", "max", "last")
    row = rng.integers(-1, 3, (rows, 1))
    for weights, columns in itertools.product([None, rng.random(features)], [1, 2]):
        flat = np.where(row < 0, -1, (bins.astype(int) * features + feature) * 3 + row)
        whole = np.broadcast_to(values[..., :columns], (*flat.shape, columns)).copy()
        expected, _ = reduce(whole, flat, ops, 27 * features, weights, ignore=-1, empty=None)
        actual = [np.empty((9, features, 3, columns), each.dtype) for each in expected]
        with some_runtime(rng):
            keys = [bins, feature, row]
            _core.group_reduce(values[..., :columns], keys, -1, ops, [None] * 3, actual, weights)
        for pair in zip(actual, expected, strict=True):
            assert_same(pair[0].reshape(-1, columns), pair[1])


@pytest.mark.parametrize("ops", [("sum",), ("mean", "max", "first")])
def test_coordinates_that_lie_a_power_of_two_apart(rng, ops):
    rows, bins = rng.integers(63, size=300_000), rng.integers(9, size=300_000, dtype="u1")
    values = rng.integers(-99, 99, 300_000).astype(float)
    packed, _ = reduce(values, rows * 9 + bins, ops, 64 * 9, empty=None)
    for _ in range(3):
        actual = [np.empty((64, 256)) for _ in ops]
        with some_runtime(rng):
            _core.group_reduce(values, [rows, bins], None, ops, [None] * len(ops), actual)
        assert_same(tuple(each[:, :9].ravel() for each in actual), tuple(packed))


def test_times_are_added_exactly(rng):
    keys, times = rng.integers(3, size=80_000), rng.integers(-(2**62), 2**63, 80_000)
    times[keys == 1] *= -1
    totals = [(sum(times[keys == k].tolist()), int(np.sum(keys == k))) for k in range(3)]
    expected = [abs(total) // count * (1 if total > 0 else -1) for total, count in totals]
    for _ in range(4):
        with some_runtime(rng):
            (means,), _ = reduce(times.view("m8[s]"), keys, ("mean",), 4, empty=None)
            assert means.tolist()[3] is None
            assert means.view(int)[:3].tolist() == expected
            with pytest.raises(OverflowError):
                reduce(times.view("m8[s]"), keys, ("sum",), 3)
    there_and_back = np.array([2**62, 2**62, 2**62, -(2**62), -(2**62) - 1], "m8[s]")
    assert reduce(there_and_back, np.zeros(5, int), ("sum",), 1)[0][0].view(int) == 2**62 - 1
    with pytest.raises(OverflowError):  # it would read as NaT
        reduce(there_and_back[[3, 3]], np.zeros(2, int), ("sum",), 1)


@pytest.mark.parametrize("dtype", ["S3", "U9", "S20000"])
def test_the_ends_of_items_of_any_size(dtype):
    words, keys = np.array(["a", "b", "c", "d"], dtype), np.array([2, 0, 2, 2])
    (first, last, count), first_empty = reduce(words, keys, ("first", "last", "count"), 3)
    assert_same(first, np.array(["b", "5", "a"], dtype))
    assert_same(last, np.array(["b", "5", "d"], dtype))
    assert (count.tolist(), first_empty) == ([1, 0, 3], 1)


def test_each_coordinate_is_compared_with_the_ignored_key_by_value():
    signed, unsigned = np.array([0, -1, 1]), np.array([0, 1, 2**64 - 1], "u8")
    counts = np.empty((2, 2), int)
    for ignore, bad in (-1, (2, 1)), (2**64 - 1, (1, 0)):
        with pytest.raises(_core.OutOfBounds) as caught:
            _core.group_reduce(None, [signed, unsigned], ignore, ("count",), (None,), (counts,))
        assert caught.value.args == bad
        with pytest.raises(_core.OutOfBounds):
            _core.group_positions(
                [signed, unsigned], (2, 2), np.empty(5, int), signed.copy(), ignore
            )
