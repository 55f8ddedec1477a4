"""`group_reduce`, `bincount` and `group_indices`."""

import itertools
import math

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support.arrays import INTEGERS, NUMBERS, TIMES, any_layout, assert_same
from support.runtime import runtime

OPS = ["sum", "mean", "min", "max", "argmin", "argmax"]
TEAMS = [1, 2, 7, 64]


def draw_keys(rng, groups, shape):
    size = math.prod(shape)
    even = rng.integers(groups, size=size)
    kinds = [even, np.sort(even), even[np.arange(size) // 50], groups ** rng.random(size) - 1]
    dtype = rng.choice([np.min_scalar_type(groups), "i4", "i8", ">i4"])
    return kinds[rng.integers(len(kinds))].astype(dtype).reshape(shape)


def draw_values(rng, shape, dtype):
    """Whole numbers with many ties, whose sums are exact in any order."""
    dtype, numbers = np.dtype(dtype), rng.integers(-9, 9, shape)
    if dtype.kind == "c":
        return (numbers + 1j * rng.integers(3, size=shape)).astype(dtype)
    values = (numbers > 0 if dtype.kind == "b" else numbers).astype(dtype)
    if dtype.kind in "fmM":
        values[rng.random(shape) < 0.002] = "NaT" if dtype.kind in "mM" else np.nan
    return values


def by_groups(values, keys, op, groups, empty):
    """The definition."""
    rows, flat = values.reshape(keys.size, *values.shape[keys.ndim :]), keys.ravel()
    dtype = getattr(np, op)(np.zeros((1, 1), values.dtype), axis=0).dtype.newbyteorder("=")
    rows = rows.astype("f8") if rows.dtype.kind == "f" else rows
    expected = np.full((groups, *rows.shape[1:]), empty, dtype)
    for group in np.unique(flat[flat >= 0]):
        positions = np.flatnonzero(flat == group)
        found = getattr(np, op)(rows[positions], axis=0)
        expected[group] = positions[found] if op.startswith("arg") else found
    return expected


@pytest.mark.parametrize("dtype", NUMBERS + TIMES)
def test_every_dtype(every_runtime, rng, dtype):
    for op in OPS[2:] if "M8" in dtype else OPS:
        further = [(), (), (3,), (2, 9)][rng.integers(4)]
        keys = draw_keys(rng, 12, (30, 70 // (1 + len(further))))
        values = draw_values(rng, keys.shape + further, dtype)
        empty = 7 if op.startswith("arg") else values.flat[0] if op in OPS[2:] else 0
        actual = ndsift.group_reduce(
            any_layout(rng, values), any_layout(rng, keys), op, 14, empty=empty
        )
        expected = by_groups(values, keys, op, 14, empty)
        assert actual.dtype == expected.dtype
        if op == "mean" and values.dtype.kind in "cf":
            np.testing.assert_allclose(actual, expected, rtol=1e-6)
        else:
            np.testing.assert_array_equal(actual, expected)


def by_ufuncs(values, keys, op, groups):
    """A quicker reference, for values with no NaN. An empty group gives -1."""
    positions = np.flatnonzero(keys >= 0)
    values, keys = values[positions].astype("f8"), keys[positions].astype(int)
    column = (-1, *[1] * (values.ndim - 1))
    counts = np.bincount(keys, minlength=groups).reshape(column)
    ufunc, start = (
        (np.minimum, 99) if "min" in op else (np.maximum, -99) if "max" in op else (np.add, 0)
    )
    found = np.full((groups, *values.shape[1:]), start, "f8")
    ufunc.at(found, keys, values)
    if op.startswith("arg"):
        candidates = np.where(values == found[keys], positions.reshape(column), np.inf)
        found[...] = np.inf
        np.minimum.at(found, keys, candidates)
    return np.where(counts > 0, found / np.maximum(counts, 1) if op == "mean" else found, -1)


@pytest.mark.parametrize("threads", TEAMS)
@pytest.mark.parametrize(
    ("count", "groups", "further"),
    [
        (70_000, 2, ()),
        (70_000, 300, ()),
        (60_000, 25_000, ()),
        (2000, 150_000, ()),
        (20_000, 4000, (3,)),
        (3000, 400, (20,)),
        (30, 5, (2100,)),
    ],
)
def test_every_team(rng, threads, count, groups, further):
    for op in OPS:
        keys = draw_keys(rng, groups, (count,)).astype("i4")
        values = rng.integers(-9, 9, (count, *further)).astype(rng.choice(["f4", "f8", "i2"]))
        ignore = [None, -1, 0][rng.integers(3)]
        if ignore is not None:
            keys[(rng.random(count) < 0.3) | (np.arange(count) % 9000 > 6000)] = ignore
        with runtime(_core.simd_name(), threads, 3000):
            actual = ndsift.group_reduce(
                any_layout(rng, values), keys, op, groups, empty=-1, ignore=ignore
            )
        expected = by_ufuncs(values, np.where(keys == ignore, -1, keys), op, groups)
        np.testing.assert_array_equal(actual, expected.astype(actual.dtype))


@pytest.mark.parametrize("groups", [1, 50, 3000, 90_000])
@pytest.mark.parametrize("further", [(), (2,)])
def test_sums_have_the_same_bits_on_any_team_tier_and_layout(rng, groups, further):
    keys, values = draw_keys(rng, groups, (400, 500)), rng.standard_normal((400, 500, *further))
    if groups > 1:
        keys[0, :2], values[0, 0], values[0, 1] = 1, np.inf, -np.inf
    results = set()
    for tier, threads in zip(itertools.cycle(_core.simd_available()), TEAMS + TEAMS):
        with runtime(tier, threads, rng.choice([0, 3000])):
            given = any_layout(rng, values.astype(rng.choice(["f8", ">f8"]))), any_layout(rng, keys)
            results.add(ndsift.group_reduce(*given, "sum", groups).tobytes())
    assert len(results) == 1


def test_a_sum_of_many_float32_values_is_accurate():
    count, tenth = 10**8, np.float32(0.1)
    values, keys = np.broadcast_to(tenth, count), np.broadcast_to(np.uint8(1), count)
    assert ndsift.group_reduce(values, keys, "sum", 2)[1] == np.float32(count * float(tenth))


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("dtype", ["f4", "g"])
def test_coordinates(every_runtime, rng, op, dtype):
    keys = (
        rng.integers(-1, 4, (60, 50)),
        np.arange(60, dtype="u1")[:, None] % 7,
        rng.random(50) < 0.5,
    )
    values = draw_values(rng, (60, 50, 2), dtype)
    flat = np.where(keys[0] < 0, -1, np.ravel_multi_index(keys, (5, 7, 2), "clip"))
    expected = ndsift.group_reduce(values, flat, op, 70, empty=3, ignore=-1).reshape(5, 7, 2, 2)
    assert_same(ndsift.group_reduce(values, keys, op, (5, 7, 2), empty=3, ignore=-1), expected)
    assert_same(ndsift.group_reduce(values, keys, op, empty=3, ignore=-1), expected[:4])


def test_empty_groups():
    values, keys = np.array([1, 2], "f4"), [2, 2]
    assert_same(ndsift.group_reduce(values, keys, "sum"), np.array([0, 0, 3], "f4"))
    assert_same(ndsift.group_reduce(values, keys, "mean"), np.array([np.nan, np.nan, 1.5], "f4"))
    assert ndsift.group_reduce(values * 1j, keys, "sum", empty=5 + 6j).tolist() == [5 + 6j] * 2 + [
        3j
    ]
    assert ndsift.group_reduce([], [], "max").shape == (0,)
    assert ndsift.group_reduce([], [], "sum", 2).tolist() == [0, 0]
    assert ndsift.group_reduce([1], [-1], "min", ignore=-1).shape == (0,)
    assert ndsift.group_reduce(np.zeros((2, 0)), keys, "sum").shape == (3, 0)
    assert ndsift.group_reduce(5, 1, "sum").tolist() == [0, 5]


@pytest.mark.parametrize("dtype", ["i1", "u1", "i4", "i8", "u8"])
def test_the_ends_of_a_dtype_are_values(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = np.array([low, high, low, high], dtype)
    for op in "min", "max":
        assert ndsift.group_reduce(values, [0, 1, 0, 1], op).tolist() == [low, high]
        assert ndsift.group_reduce(values, [0, 1, 0, 1], "arg" + op).tolist() == [0, 1]


def test_a_tie_of_zeros_goes_to_the_first():
    for op in "min", "max":
        found = ndsift.group_reduce([0.0, -0.0, -0.0, 0.0], [0, 0, 1, 1], op)
        assert np.signbit(found).tolist() == [False, True]


def test_strings_and_objects():
    words, keys = np.array(["pear", "fig", "apple", "kiwi"]), [0, 2, 0, 2]
    assert ndsift.group_reduce(words, keys, "min", empty="-").tolist() == ["apple", "-", "fig"]
    assert ndsift.group_reduce(words, keys, "argmax", empty=-1).tolist() == [0, -1, 3]
    assert ndsift.group_reduce(words.astype(object), keys, "sum")[2] == "figkiwi"
    assert ndsift.group_reduce([2**70, 1, 2**70, 2], keys, "sum").tolist() == [2**71, 0, 3]
    with pytest.raises(ValueError, match=r"group \[1\] is empty"):
        ndsift.group_reduce(words, keys, "max")


@pytest.mark.parametrize("op", OPS[:4])
def test_against_torch_and_pandas(every_runtime, rng, op):
    torch, pandas = pytest.importorskip("torch"), pytest.importorskip("pandas")
    keys, values = rng.integers(500, size=80_000), rng.standard_normal(80_000)
    table = pandas.DataFrame({"key": keys, "value": values})
    actual = ndsift.group_reduce(table["value"], table["key"], op)
    np.testing.assert_allclose(actual, table.groupby("key")["value"].agg(op), atol=1e-12)
    keys, values = torch.from_numpy(keys), torch.from_numpy(values)
    expected = values.new_zeros(500).scatter_reduce(
        0, keys, values, op if op in OPS[:2] else "a" + op, include_self=False
    )
    torch.testing.assert_close(ndsift.group_reduce(values, keys, op), expected)
    assert torch.equal(ndsift.bincount(keys), keys.bincount())


def test_bfloat16():
    torch = pytest.importorskip("torch")
    values, keys = torch.ones(3000, dtype=torch.bfloat16), torch.arange(3000) % 2
    expected = torch.tensor([1500, 1500], dtype=torch.bfloat16)
    assert torch.equal(ndsift.group_reduce(values, keys, "sum"), expected)
    assert ndsift.group_reduce(values, keys, "max", 3, empty=-2).tolist() == [1, 1, -2]
    assert ndsift.bincount(keys, values).tolist() == [1500, 1500]


def test_series_must_line_up():
    pandas = pytest.importorskip("pandas")
    values, keys = pandas.Series([1.0, 2.0]), pandas.Series([0, 1], index=[1, 0])
    with pytest.raises(ValueError, match="do not line up"):
        ndsift.group_reduce(values, keys, "sum")
    with pytest.raises(ValueError, match="do not line up"):
        ndsift.bincount(keys, values)


# ---- bincount ----


@pytest.mark.parametrize("dtype", ["?", *INTEGERS])
def test_bincount(every_runtime, rng, dtype):
    for bins, count in (2, 70_000), (100, 70_000), (30_000, 9000), (5, 3):
        x = any_layout(
            rng,
            (draw_keys(rng, bins, (count,)) % np.int64(128 if "1" in dtype else bins)).astype(
                dtype
            ),
        )
        weights = any_layout(rng, rng.integers(9, size=count).astype(rng.choice(NUMBERS[:-5])))
        for minlength in 0, 3, bins + 5:
            plain = x.astype(int)
            assert_same(
                ndsift.bincount(x, minlength=minlength), np.bincount(plain, None, minlength)
            )
            assert_same(
                ndsift.bincount(x, weights, minlength), np.bincount(plain, weights, minlength)
            )


@pytest.mark.parametrize("shape", [(3, 30_000), (400, 60), (9, 40, 30), (0, 4)])
def test_bincount_of_each_lane(every_runtime, rng, shape):
    for axis in range(-1, len(shape) - 1):
        x, weights = any_layout(rng, rng.integers(6, size=shape)), rng.integers(9, size=shape)
        matches = np.stack([x == key for key in range(7)])
        for given in None, weights:
            totals = (matches * (1 if given is None else given)).sum(axis % x.ndim + 1)
            actual = ndsift.bincount(x, given, 7, axis=axis)
            assert actual.dtype == (np.int64 if given is None else np.float64)
            np.testing.assert_array_equal(actual, np.moveaxis(totals, 0, axis))


def test_the_weights_of_bincount_broadcast(every_runtime, rng):
    x = rng.integers(6, size=(5000, 4))
    for weights in rng.random((5000, 1)), rng.random(4), 0.5:
        whole = np.broadcast_to(weights, x.shape).copy()
        for axis in 0, 1:
            assert_same(
                ndsift.bincount(x, weights, axis=axis), ndsift.bincount(x, whole, axis=axis)
            )
    assert ndsift.bincount([1, 1], 3).tolist() == [0, 6]


@pytest.mark.parametrize("dtype", ["i8", "i2", "f8"])
def test_keys_that_crowd_into_a_few_sets_of_the_cache(every_runtime, rng, dtype):
    keys = rng.integers(40, size=700_000) * 512 + rng.integers(3, size=700_000)
    values, target = (rng.integers(-9, 9, n).astype(dtype) for n in (700_000, 40 * 512))
    assert_same(ndsift.bincount(keys), np.bincount(keys))
    expected = target.copy()
    np.add.at(expected, keys, values)
    ndsift.put_along_axis(target, keys, values, 0, reduce="sum")
    assert_same(target, expected)
    keys[-1] = len(target)
    with pytest.raises(IndexError, match="699999"):
        ndsift.put_along_axis(target, keys, values, 0, reduce="sum")
    assert_same(target, expected)


@pytest.mark.parametrize("length", [3, 4, 28, 256, 257, 2100])
def test_coordinates_that_broadcast(every_runtime, rng, length):
    shape, bounds = (3, 2100 // length + 1, length), (3, 5, 4, 7)
    for _ in range(12):
        shapes = [np.where(rng.random(3) < 0.5, shape, 1) for _ in bounds]
        shapes[rng.integers(4)] = shape
        keys = [
            any_layout(rng, rng.integers(bound, size=own).astype(rng.choice(INTEGERS)))
            for bound, own in zip(bounds, shapes, strict=True)
        ]
        flat = np.ravel_multi_index([each.astype(int) for each in keys], bounds).ravel()
        groups = ndsift.group_indices(tuple(keys), bounds)
        assert np.array_equal(groups.values, np.argsort(flat, kind="stable"))
        counts = ndsift.group_reduce(np.ones(shape, "u1"), tuple(keys), "count", bounds)
        assert np.array_equal(counts.ravel(), np.bincount(flat, minlength=counts.size))
        axis = rng.integers(4)
        keys[axis] = keys[axis].copy()
        keys[axis].flat[rng.integers(keys[axis].size)] = bounds[axis]
        with pytest.raises(ValueError, match=rf"keys\[{axis}\].* = {bounds[axis]} "):
            ndsift.group_indices(tuple(keys), bounds)


@pytest.mark.parametrize("dtype", ["i8", ">i8", "u8", "m8[s]"])
@pytest.mark.parametrize("op", ["min", "max"])
def test_a_group_of_only_the_worst_value_is_not_empty(every_runtime, op, dtype):
    limits = np.iinfo("u8" if dtype == "u8" else "i8")
    worst = limits.max if op == "min" else limits.min + (dtype == "m8[s]")
    for count in 3, 90_000:
        keys = np.append(np.zeros(count, int), [2, 0, 2])
        values = np.array([*[5] * count, worst, worst, worst], limits.dtype).astype(dtype)
        expected = np.array([5, 7, worst], limits.dtype).astype(values.dtype.newbyteorder("="))
        found, counts = ndsift.group_reduce(values, keys, (op, "count"), empty=expected[1])
        assert (found.tolist(), counts.tolist()) == (expected.tolist(), [count + 1, 0, 2])
        assert ndsift.group_reduce(values, keys // 2, op).tolist() == expected[::2].tolist()
        with pytest.raises(ValueError, match=r"group \[1\] is empty"):
            ndsift.group_reduce(values, keys, op)


def test_bincount_of_nothing():
    assert_same(ndsift.bincount([]), np.bincount(np.array([], int)))
    assert_same(ndsift.bincount([], minlength=3), np.zeros(3, int))


# ---- group_indices, and the rules for keys ----


@pytest.mark.parametrize("groups", [2, 23, 300, 70_000])
@pytest.mark.parametrize("ignore", [-1, 0, 10**6])
def test_group_indices_leaves_out_a_key(every_runtime, rng, groups, ignore):
    for count in 300, 40_000:
        keys = draw_keys(rng, groups, (count,)).astype("i4")
        keys[(rng.random(count) < 0.4) | (np.arange(count) % 9000 > 6000)] = ignore
        result, kept = ndsift.group_indices(keys, ignore=ignore), np.flatnonzero(keys != ignore)
        assert np.array_equal(result.values, kept[np.argsort(keys[kept], kind="stable")])
        assert np.array_equal(result.lengths, np.bincount(keys[kept]))


@pytest.mark.parametrize("groups", [5000, 2**24, 2**24 + 1])
def test_narrow_positions_where_they_just_fit_beside_their_keys(rng, groups):
    keys = rng.integers(groups, size=2**17)
    keys[: 2**16], keys[-1] = groups - 1 - keys[: 2**16] % 9, groups - 1
    found = ndsift.group_indices(keys, dtype="i4")
    assert_same(found.values, np.argsort(keys, kind="stable").astype("i4"))


@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_group_indices_by_coordinates(every_runtime, rng, dtype):
    keys = rng.integers(-1, 4, (300, 50)), np.arange(50, dtype="u1") % 7
    flat = np.where(keys[0] < 0, -1, keys[0] * 7 + keys[1])
    expected = [np.flatnonzero(flat == cell).tolist() for cell in range(35)]
    found = ndsift.group_indices(keys, (5, 7), ignore=-1, dtype=dtype)
    assert (found.to_list(), found.dtype) == (expected, dtype)
    assert ndsift.group_indices(keys, ignore=-1).to_list() == expected[:28]


def test_any_byte_but_zero_is_a_true_key(every_runtime):
    keys = np.tile(np.array([0, 2, 255, 0, 1], "u1"), 9000).view(bool)
    assert ndsift.group_indices(keys).lengths.tolist() == [18_000, 27_000]
    assert ndsift.group_indices(keys[:5], ignore=False).to_list() == [[], [1, 2, 4]]
    assert ndsift.bincount(keys, keys).tolist() == [0, 27_000]
    assert ndsift.group_reduce(keys, keys, "sum").tolist() == [0, 27_000]


@pytest.mark.parametrize("dtype", INTEGERS)
def test_the_ignored_key_is_compared_by_value(dtype):
    top = np.iinfo(dtype).max
    keys = np.array([1, top, 0], dtype)
    assert ndsift.group_indices(keys, ignore=top).to_list() == [[2], [0]]
    assert ndsift.group_indices(keys[1:2], ignore=top).to_list() == []
    assert ndsift.group_indices(keys[2:], ignore=0).to_list() == []
    assert ndsift.group_indices(keys[2:], ignore=2**64).to_list() == [[0]]
    assert ndsift.group_indices(keys[2:], ignore=-256).to_list() == [[0]]
    with pytest.raises(ValueError, match=rf"keys\[1\] = {top} is not below"):
        ndsift.group_indices(keys, 2, ignore=-1)


def test_the_limit_on_sparse_keys():
    assert len(ndsift.group_reduce(np.ones(1, "f2"), [2**24], "sum")) == 2**24 + 1
    for call in ndsift.group_indices, lambda keys: ndsift.group_reduce([1, 1], keys, "sum"):
        with pytest.raises(ValueError, match=r"keys\[1\] = 16777217 would.*ngroups.*unique"):
            call([5, 2**24 + 1])
        for keys in [0.5, 1], ["a", "b"], np.zeros(2, "M8[s]"):
            with pytest.raises(TypeError, match=r"integers or bools.*unique"):
                call(keys)


ONES = np.ones(3)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ndsift.group_reduce(ONES, [0, 1, 0], "prod"), ValueError, "op must be"),
        (lambda: ndsift.group_reduce(ONES, [0, 1], "sum"), ValueError, "must start with"),
        (lambda: ndsift.group_reduce(ONES, (0, 1, 0), "sum"), TypeError, "as a list"),
        (lambda: ndsift.group_reduce(ONES, [0, -1, 0], "sum"), ValueError, r"\[1\] = -1 is neg"),
        (lambda: ndsift.group_reduce(ONES, [0, 1, 2], "min", 2), ValueError, r"\[2\] = 2 is not"),
        (lambda: ndsift.group_reduce(ONES, [0, 0, 0], "sum", 0), ValueError, r"\[0\] = 0 is not"),
        (lambda: ndsift.group_reduce(ONES, [0, 0, 2], "max"), ValueError, r"group \[1\] is empty"),
        (lambda: ndsift.group_reduce(ONES, [0, 0, 0], "sum", (2, 2)), ValueError, "one entry"),
        (lambda: ndsift.group_reduce(ONES, [0, 0, 0], "sum", -1), ValueError, "ngroups"),
        (lambda: ndsift.group_reduce(ONES, [0, 0, 0], "sum", ignore=0.5), TypeError, "ignore"),
        (lambda: ndsift.group_reduce([1], [1], "min", empty=0.5), ValueError, "empty"),
        (
            lambda: ndsift.group_reduce(np.ones((3, 4)), ([0, 1, 9], [0, 5, 0]), "sum", (2, 2)),
            ValueError,
            r"keys\[1\]\[1\] = 5 is not below ngroups\[1\] = 2",
        ),
        (lambda: ndsift.group_reduce([1], ([9000], [9000]), "sum"), ValueError, "pass ngroups"),
        (lambda: ndsift.group_reduce([1], [0], "sum", 2**43), MemoryError, None),
        (lambda: ndsift.group_reduce([1], [0], "sum", 2**62), MemoryError, "too large"),
        (lambda: ndsift.group_indices([0], 2**62), MemoryError, "too large"),
        (lambda: ndsift.bincount([2**62]), MemoryError, "too large"),
        (lambda: ndsift.bincount([3, -1]), ValueError, r"x\[1\] = -1 is negative"),
        (lambda: ndsift.bincount([-1], minlength=4), ValueError, r"x\[0\] = -1 is negative"),
        (lambda: ndsift.bincount([[1]]), ValueError, "one dimension"),
        (lambda: ndsift.bincount([0.5]), TypeError, "integers"),
        (lambda: ndsift.bincount([1], minlength=-1), ValueError, "must not be negative"),
        (lambda: ndsift.bincount([1], ONES), ValueError, r"shape \(3,\), which.*\(1,\) of x"),
        (lambda: ndsift.group_reduce(ONES, [0] * 3, ()), ValueError, "op must be"),
        (lambda: ndsift.group_reduce(ONES, [0] * 3, ("sum", "var")), ValueError, "not 'var'"),
        (lambda: ndsift.group_reduce(ONES, [0] * 3, "max", weights=ONES), ValueError, "weights"),
        (lambda: ndsift.group_reduce(ONES, [0] * 3, "max", dtype="f4"), ValueError, "dtype"),
        (lambda: ndsift.group_reduce(ONES, [0] * 3, "sum", dtype="i8"), TypeError, "cannot hold"),
        (lambda: ndsift.group_reduce([1], [0], "mean", dtype="i8"), TypeError, "cannot hold"),
        (lambda: ndsift.group_reduce([1], [0], "sum", weights=[1j]), TypeError, "real numbers"),
        (
            lambda: ndsift.group_reduce(ONES, [0] * 3, "sum", weights=[1, 2]),
            ValueError,
            r"shape \(2,\), which.*\(3,\) of the keys",
        ),
        (
            lambda: ndsift.group_reduce(ONES, [0, 0, 2], ("sum", "count", "last")),
            ValueError,
            r"group \[1\] is empty, so it has no last",
        ),
        (
            lambda: ndsift.group_indices(([[0], [1]], [0, 7]), (2, 2)),
            ValueError,
            r"keys\[1\]\[1\] = 7 is not below ngroups\[1\] = 2",
        ),
        (lambda: ndsift.group_indices((0, 1)), TypeError, "as a list"),
        (
            lambda: ndsift.group_indices(np.broadcast_to(0, 2**31 + 1), 1, dtype="i4"),
            OverflowError,
            "int32",
        ),
        (lambda: ndsift.bincount([1], [1j]), TypeError, "real numbers"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()
