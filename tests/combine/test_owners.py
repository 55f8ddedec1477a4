"""`group_reduce` and `unique` against the group-by of the library that owns a column."""

import datetime as dt
import math
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import ndsift

pa, pd, pl = map(pytest.importorskip, ["pyarrow", "pandas", "polars"])

SIZE, GROUPS = 60, 5
FLOATS = [-2.5, 0.0, 1.0, 3.0, 1024.0, math.inf, math.nan]
WORDS = ["", "a", "ab", "B", "é", "\U0001f600", "a text that is too long to be inlined"]
TIMES = [dt.datetime(1678, 1, 1), dt.datetime(1970, 1, 1), dt.datetime(2262, 1, 1, 12)]
ZONED = [each.replace(tzinfo=dt.UTC) for each in (dt.datetime(1980, 1, 1), *TIMES[1:])]
DATES = [dt.date(1, 1, 1), dt.date(2024, 2, 29), dt.date(9999, 12, 31)]
SPANS = [dt.timedelta(days) for days in (-1000, 0, 365, 2000)]
WIDE = [Decimal(f"{sign}{'9' * 17}.{'9' * 17}{last}") for sign in "+-" for last in "12"]
SMALL = [Decimal("-1.25"), Decimal("0.00"), Decimal("999.99")]
ARROW_TYPES = [
    (pa.bool_(), [False, True]),
    *[(pa.from_numpy_dtype(code), [np.iinfo(code).min, 1, np.iinfo(code).max]) for code in "bBhiI"],
    (pa.int64(), [-(2**63), -1, 2**53 + 1, 2**63 - 1]),
    (pa.uint64(), [0, 2**53 + 1, 2**64 - 1]),
    (pa.float32(), FLOATS),
    (pa.float64(), FLOATS),
    *[(kind, WORDS) for kind in (pa.string(), pa.large_string(), pa.string_view())],
    *[(kind, [b"", b"\0", b"a\0", b"\xff"]) for kind in (pa.binary(), pa.binary_view())],
    (pa.binary(2), [b"a\0", b"\0a", b"\xff\xff"]),
    (pa.date32(), DATES),
    (pa.time64("us"), [dt.time(0), dt.time(12, 0, 1), dt.time(23, 59, 59, 999_999)]),
    *[(pa.timestamp(unit), TIMES) for unit in ("ms", "ns")],
    *[(pa.timestamp(unit, "Asia/Tokyo"), ZONED) for unit in ("us", "ns")],
    *[(pa.duration(unit), SPANS) for unit in ("ms", "ns")],
    (pa.decimal64(5, 2), SMALL),
    (pa.decimal128(38, 18), WIDE),
    (pa.null(), [None]),
]
PANDAS_TYPES = [
    ("float32", FLOATS),
    ("Float64", FLOATS[:-1]),
    ("Sparse[float]", FLOATS),
    ("Int8", [-128, 1, 127]),
    ("UInt64", [0, 2**53 + 1, 2**64 - 1]),
    ("boolean", [False, True]),
    *[(name, WORDS) for name in ("str", "string[python]", "string[pyarrow]", "object")],
    ("object", [-1, 2.5, 2**70]),
    ("object", SMALL),
    ("M8[ns]", TIMES),
    ("m8[ns]", SPANS),
    ("datetime64[ns, Asia/Tokyo]", ZONED),
    ("period[D]", [pd.Period(each, "D") for each in TIMES]),
    ("interval", [pd.Interval(0.0, 1), pd.Interval(0.0, 2), pd.Interval(-1.0, 5)]),
    (pd.CategoricalDtype(WORDS[::-1], ordered=True), WORDS[1:]),
    (pd.CategoricalDtype([3, 1, 2], ordered=True), [1, 2, 3]),
]


def plain(item):
    """Return an item in a form that compares between libraries. None stands for NaN and NaT too."""
    if item is None or item is pd.NA or item != item:
        return None
    if isinstance(item, np.datetime64 | np.timedelta64):
        is_date = item.dtype == "M8[D]"
        return item.item() if is_date else item.astype(item.dtype.char + "8[us]").item()
    return item.item() if isinstance(item, np.generic) else item


def drawn(rng, pool, has_nulls):
    """Return items, and keys that give each group a value that is not NaN, if the pool has one."""
    pool = [*pool, None] if has_nulls else pool
    items = [pool[0]] * GROUPS + [pool[at] for at in rng.integers(len(pool), size=SIZE)]
    keys = np.concatenate([np.arange(GROUPS), rng.integers(GROUPS, size=SIZE)])
    order = rng.permutation(len(items))
    return [items[at] for at in order], keys[order]


def check_unique(column, items, counted):
    """``counted`` is the owner's count of each value."""
    expected = sorted(((plain(value), count) for value, count in counted), key=repr_of_count)
    items = list(map(plain, items))
    for is_sorted in True, False:
        values, index, inverse, counts = ndsift.unique(column, True, True, True, sorted=is_sorted)
        found = list(map(plain, values))
        pairs = sorted(zip(found, counts.tolist(), strict=True), key=repr_of_count)
        assert pairs == expected
        assert [found[at] for at in inverse] == items
        assert index.tolist() == [inverse.tolist().index(at) for at in range(len(found))]
        assert list(map(plain, ndsift.unique(column, sorted=is_sorted))) == found
        present = [each for each in found if each is not None]
        assert found[: len(present)] == sorted(present) if is_sorted else (np.diff(index) > 0).all()


def repr_of_count(pair):
    return pair[0] is None, pair[0] if pair[0] is not None else 0, pair[1]


def check_reduce(column, items, keys, ask):
    """``ask`` gives the owner's result of an op for each group, in order."""
    sample = next(each for each in items if plain(each) is not None)
    adds = isinstance(sample, int | float | Decimal | dt.timedelta)
    adds = adds and not isinstance(getattr(column, "dtype", None), pd.CategoricalDtype)
    ops = ("min", "max", "count", "first", "last", *["sum"] * adds)
    together = ndsift.group_reduce(column, keys, ops)
    for op, found in zip(ops, together, strict=True):
        expected = list(map(plain, ask(op)))
        assert list(map(plain, found)) == expected, op
        assert list(map(plain, ndsift.group_reduce(column, keys, op))) == expected, op
        if op in ("min", "max"):
            first = [
                next(at for at in np.flatnonzero(keys == key) if plain(items[at]) == best)
                for key, best in enumerate(expected)
            ]
            assert ndsift.group_reduce(column, keys, "arg" + op).tolist() == first
    if adds and not isinstance(sample, dt.timedelta):
        means = [math.nan if each is None else float(each) for each in map(plain, ask("mean"))]
        found = ndsift.group_reduce(column, keys, "mean").astype(float)
        scale = max(abs(float(each)) for each in items if plain(each) not in (None, math.inf))
        np.testing.assert_allclose(found, means, rtol=1e-6, atol=1e-9 * scale)


def encodings(array):
    """Yield the same items as Arrow may hold them."""
    yield pa.chunked_array([array[:7], array[:0], array[7:]])
    yield pd.Series(pd.arrays.ArrowExtensionArray(array))
    everyone = pa.array(np.arange(len(array), dtype="i1"))
    yield pa.DictionaryArray.from_arrays(everyone, array)  # with repeats and nulls among the values
    yield pa.RunEndEncodedArray.from_arrays(np.arange(1, len(array) + 1), array)


def by_arrow(array, keys):
    if pa.types.is_decimal(array.type):
        array = array.cast(pa.decimal256(50, array.type.scale))
    elif "view" in str(array.type):
        array = array.cast(str(array.type).removesuffix("_view"))

    def ask(op):
        # Arrow combines durations only as their integers, and finds no ends of decimals.
        own = array.cast(pa.int64()) if pa.types.is_duration(array.type) else array
        if pa.types.is_decimal(array.type) and op in ("first", "last"):
            own = array.cast(pa.string())
        table = pa.table({"key": keys, "value": own}).group_by("key", use_threads=False)
        found = table.aggregate([("value", op)]).sort_by("key")[f"value_{op}"]
        return (found if own is array or op == "count" else found.cast(array.type)).to_pylist()

    counted = [(each["values"], each["counts"]) for each in array.value_counts().to_pylist()]
    return ask, counted


@pytest.mark.parametrize("has_nulls", [False, True])
@pytest.mark.parametrize(("kind", "pool"), ARROW_TYPES, ids=lambda each: str(each)[:30])
def test_arrow(rng, kind, pool, has_nulls):
    items, keys = drawn(rng, pool, has_nulls)
    array = pa.array(items, kind)
    ask, counted = by_arrow(array, keys)
    for column in encodings(array):
        check_unique(column, items, counted)
        if pool == [None]:
            assert not np.any(ndsift.group_reduce(column, keys, ("count", "sum")))
        else:
            check_reduce(column, items, keys, ask)


@pytest.mark.parametrize("has_nulls", [False, True])
@pytest.mark.parametrize(
    ("kind", "pool"),
    [*ARROW_TYPES[:-1], (pl.Categorical, WORDS), (pl.Enum(WORDS[::-1]), WORDS[1:])],
    ids=lambda each: str(each)[:30],
)
def test_polars(rng, kind, pool, has_nulls):
    items, keys = drawn(rng, pool, has_nulls)
    is_arrows = isinstance(kind, pa.DataType)
    column = (
        pl.Series("value", pa.array(items, kind)) if is_arrows else pl.Series("value", items, kind)
    )
    table = pl.DataFrame({"key": keys, "value": column}).drop_nulls()

    def ask(op):
        value = pl.col("value")
        if op == "sum" and column.dtype in (pl.Int32, pl.UInt32):  # which Polars would let wrap
            value = value.cast(pl.Int64)
        return table.group_by("key").agg(getattr(value, op)()).sort("key")["value"].to_list()

    check_unique(column, items, column.value_counts().rows())
    check_reduce(column, items, keys, ask)


@pytest.mark.parametrize("has_nulls", [False, True])
@pytest.mark.parametrize(("dtype", "pool"), PANDAS_TYPES, ids=lambda each: str(each)[:30])
def test_pandas(rng, dtype, pool, has_nulls):
    items, keys = drawn(rng, pool, has_nulls)
    column = pd.Series(items, dtype=dtype)
    present = column.dropna()
    present = present.sparse.to_dense() if "Sparse" in str(dtype) else present
    groups = present.groupby(keys[present.index])
    counted = [
        (value, count) for value, count in column.value_counts(dropna=False).items() if count
    ]
    check_unique(column, items, counted)
    check_reduce(column, items, keys, lambda op: groups.agg(op).tolist())


def test_a_group_of_nulls_is_empty():
    keys = [0, 0, 1, 1]
    for items in [3, None, None, None], ["c", None, None, None], [ZONED[0], None, None, None]:
        for column in pa.array(items), pl.Series(items), pd.Series(items).convert_dtypes():
            for op in "min", "first", "argmax":
                with pytest.raises(ValueError, match=rf"group \[1\] is empty, so it has no {op}"):
                    ndsift.group_reduce(column, keys, op)
            found = ndsift.group_reduce(column, keys, ("max", "count"), empty=items[0])
            assert [each.tolist() for each in found] == [[items[0]] * 2, [1, 0]]
    sums, means = ndsift.group_reduce(pa.array([3, None, None, None]), keys, ("sum", "mean"))
    assert (sums.tolist(), list(map(plain, means))) == ([3, 0], [3, None])


def test_how_unique_gives_a_null():
    assert np.isnan(ndsift.unique(pa.array([2, None, 2])).tolist()[1])
    assert ndsift.unique(pa.array([None, 2**62]), sorted=False).tolist() == [None, 2**62]
    assert ndsift.unique(pd.Series(["b", None], dtype="string")).tolist() == ["b", None]
    assert np.isnat(ndsift.unique(pl.Series([DATES[1], None]))[1])
    masked = np.ma.array([[5, 1], [5, 7]], mask=[[0, 1], [0, 1]])
    values, inverse = ndsift.unique(masked, return_inverse=True, equal_nan=False)
    assert (list(map(plain, values)), inverse.tolist()) == ([5, None], [[0, 1], [0, 1]])
    with pytest.raises(TypeError, match="has nulls"):
        ndsift.unique(masked, axis=0)
    for nothing in pa.array([], pa.string()), pl.Series([], dtype=pl.String), pd.Categorical([]):
        assert [len(each) for each in ndsift.unique(nothing, True, True, True)] == [0] * 4
        assert len(ndsift.unique(nothing)) == len(ndsift.group_reduce(nothing, [], "min")) == 0


def test_objects_follow_their_owner():
    gaps = pd.Series([1.0, math.nan, 2.0], dtype=object)
    assert ndsift.group_reduce(gaps, [0, 0, 0], "sum").tolist() == [3]
    mixed = pd.Series([7, "?", 7])
    assert ndsift.unique(mixed, sorted=False).tolist() == ndsift.unique(mixed).tolist() == [7, "?"]
    with pytest.raises(TypeError, match="own group-by"):
        ndsift.group_reduce(mixed, [0, 0, 0], "min")
    repeats = np.array([2.0, 1, math.nan, 2.0, 1], object)
    for objects in repeats, pd.Series(repeats):
        assert list(map(plain, ndsift.unique(objects))) == [1, 2, None]
    for unordered in [7, "?", 7], [{1}, {2}, {1}]:
        with pytest.raises(TypeError, match=r"pandas\.Series"):
            ndsift.unique(np.array(unordered, object))


def test_a_sum_of_decimals_is_exact_where_its_owner_would_wrap():
    most = Decimal("9" * 20 + "." + "9" * 18)
    for column in pa.array([most] * 4), pl.Series([most] * 4, dtype=pl.Decimal(38, 18)):
        assert Fraction(ndsift.group_reduce(column, [0] * 4, "sum")[0]) == 4 * Fraction(most)
    with pytest.raises(TypeError, match="own group-by"):
        ndsift.group_reduce(pa.array([Decimal("9" * 76)] * 2), [0, 0], "sum")


def test_the_mean_of_times():
    days = [dt.date(2020, 1, 1), None, dt.date(2020, 1, 5)]
    for column in pa.array(days), pl.Series(days), np.array(days, "M8[D]"):
        found = ndsift.group_reduce(column, [0, 0, 0], "mean", skipnan=True)
        assert found.tolist() == [dt.date(2020, 1, 3)]
        with pytest.raises(TypeError, match="sum of dates"):
            ndsift.group_reduce(column, [0, 0, 0], "sum")
    zoned = [dt.datetime(2020, 1, day, tzinfo=dt.UTC) for day in (1, 5, 3)]
    for column in pa.array(zoned[:2]), pl.Series(zoned[:2]), pd.Series(zoned[:2]):
        assert ndsift.group_reduce(column, [0, 0], "mean").tolist() == zoned[2:]
        with pytest.raises(TypeError, match="cannot take"):
            ndsift.group_reduce(column, [0, 0], "sum")


def test_text_by_coordinates_that_broadcast():
    words, keys = (
        pa.array(["b", None, "a"]),
        (np.array([[0], [-1], [1]]), np.array([1, 1, 1], "u1")),
    )
    ops = "min", "first", "last"
    found = ndsift.group_reduce(words, keys, ops, ignore=-1, empty="-")
    assert [each.tolist() for each in found] == [[["-", word]] * 2 for word in "aba"]
    with pytest.raises(ValueError, match=r"keys\[0\]\[1, 0\] = -1 is negative"):
        ndsift.group_reduce(words, keys, "min")


def test_chunks_whose_categories_arrow_cannot_join():
    chunks = [pa.array(each).dictionary_encode("encode") for each in (["b", None], ["c", "a"])]
    column = pa.chunked_array(chunks)
    assert ndsift.unique(column).tolist() == ["a", "b", "c", None]
    assert ndsift.group_reduce(column, [0, 0, 1, 1], "min").tolist() == ["b", "a"]


@pytest.mark.parametrize(
    ("a", "op", "expected"),
    [
        (pd.Series([1.0, math.nan, 4.0]), "mean", [1.0, 2.5]),
        (pl.Series([1.0, math.nan, 4.0]), "max", [1.0, 4.0]),
        (pa.array([1, None, 4]), "sum", [1, 5]),
        (np.ma.masked_equal([[1, 2], [0, 3], [4, 0]], 0), "min", [[1, 2], [1, 2]]),
        (pd.Categorical(["a", "b", "c"], ["c", "a", "b"], ordered=True), "min", ["a", "c"]),
        (pl.Series([WIDE[0], None, WIDE[3]]), "sum", [WIDE[0], Decimal("-1e-18")]),
    ],
)
def test_take_reduce_follows_the_owner(a, op, expected):
    for indices in [[0, 1], [-1, 0]], ndsift.asragged([[0, 1], [-1, 0]]):
        assert ndsift.take_reduce(a, indices, op).tolist() == expected
    with pytest.raises(IndexError, match=r"indices\[0, 1\] = 3 "):
        ndsift.take_reduce(a, [[0, 3]], op)


@pytest.mark.parametrize(
    "a",
    [
        pd.Series([1.0, math.nan, 4.0, -2.0]),
        pl.Series([3, None, 4, 1]),
        pa.chunked_array([["b", None], ["a", "c"]]),
        pl.Series([ZONED[0], None, *ZONED[1:]]),
        np.ma.masked_equal([[1, 2], [0, 0], [4, 0], [3, 3]], 0),
    ],
)
def test_take_reduce_in_batches(monkeypatch, rng, a):
    monkeypatch.setattr("ndsift._backend.cpu.take_reduce._BATCH_ITEMS", 8)
    dense = rng.integers(-4, 4, (3, 5, 2), "i1").T
    dense[..., 0] = 0
    ragged = ndsift.asragged([[0], [-3, 3], [1, 0, 2] * 10, [-1], [0, 1, 2, 3]])
    for indices, flat, lengths in (
        (ragged, ragged.values, ragged.lengths),
        (dense, dense.ravel(), [3] * 10),
    ):
        keys = np.arange(len(lengths)).repeat(lengths)
        taken = a[flat % 4] if isinstance(a, np.ndarray | pl.Series) else a.take(flat % 4)
        found = ndsift.take_reduce(a, indices, "max")
        assert found.ravel().tolist() == ndsift.group_reduce(taken, keys, "max").ravel().tolist()
    dense[1, 3] = 1
    with pytest.raises(ValueError, match=r"row \[1, 3\] is empty, so it has no minimum"):
        ndsift.take_reduce(a, dense, "min")
    dense[1, 4, 2] = 4
    with pytest.raises(IndexError, match=r"indices\[1, 4, 2\] = 4 "):
        ndsift.take_reduce(a, dense, "min")


def test_take_reduce_of_a_column_with_gaps_needs_little_memory():
    a, indices = pd.Series([1.0, math.nan]), np.broadcast_to([0, 1] * 50, (20_000, 100))
    tracemalloc.start()
    try:
        found = ndsift.take_reduce(a, indices, "sum", weights=np.arange(100.0))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (found == 2450).all() and peak < 6 << 20
    with pytest.raises(MemoryError):
        ndsift.take_reduce(a, np.broadcast_to(0, (2**43, 1)), "sum")


def test_take_reduce_keeps_the_declared_order_across_chunks():
    chunk = pa.DictionaryArray.from_arrays([0, 1], ["low", "high"], ordered=True)
    assert ndsift.take_reduce(pa.chunked_array([chunk] * 2), [[0, 3]], "max").tolist() == ["high"]


@pytest.mark.parametrize("zone", ["Europe/Oslo", "-03:30", "UTC"])
@pytest.mark.parametrize(
    ("unit", "step"), [("s", 1), ("us", 10**6), ("ns", 10**9), ("ns", 10**9 + 1)]
)
def test_zoned_times_are_the_objects_that_arrow_gives(zone, unit, step):
    # The last two are the same time on Oslo's clocks, which were then put back.
    ticks = np.array([-(10**9), 0, 1_603_585_800, 1_603_589_400]) * step
    array = pa.array(ticks, pa.timestamp(unit, zone))
    expected = [each.isoformat() for each in array.to_pylist()]
    for column in [array, pl.Series(array)] if zone[0] != "-" else [array]:
        assert [each.isoformat() for each in ndsift.unique(column)] == expected


@pytest.mark.parametrize("ticks", [2**40, -(2**40), 2**62])
def test_a_zoned_time_beyond_pythons_years_is_refused(ticks):
    with pytest.raises(TypeError, match="drop the time zone"):
        ndsift.unique(pa.array([ticks], pa.timestamp("s", "UTC")))


def test_pandas_arrays_inside_xarray():
    xr = pytest.importorskip("xarray")
    grades = pd.Categorical(["low", None, "high"], ["low", "high"], ordered=True)
    for items in grades, pd.array([1, None, 5]), pd.array([ZONED[0], None, ZONED[2]]):
        wrapped, ends = xr.DataArray(items), [[items[0]], [items[2]], [2]]
        found = ndsift.group_reduce(wrapped, [0, 0, 0], ("min", "max", "count"))
        assert [each.tolist() for each in found] == ends
        assert ndsift.take_reduce(wrapped, [[2, 1, 0]], "min").tolist() == ends[0]
        assert list(map(plain, ndsift.unique(wrapped, sorted=False))) == [items[0], None, items[2]]
    keys = pytest.importorskip("dask.array").zeros(2, dtype=int)
    with pytest.raises(TypeError, match="categories, objects or NaN"):
        ndsift.group_reduce(xr.DataArray(grades.dropna()), keys, "min", 1)


def test_one_key_for_a_whole_column_of_text():
    text = pa.array(["b", "a"])
    assert ndsift.group_reduce(text, 0, "min").tolist() == [["b", "a"]]


def test_a_column_of_objects_is_refused_beside_dask():
    keys = pytest.importorskip("dask.array").zeros(2, dtype=int)
    for column in pd.Series([1, None], dtype=object), pl.Series(WIDE[:2]):
        with pytest.raises(TypeError, match="categories, objects or NaN"):
            ndsift.group_reduce(column, keys, "sum", 1)


def test_a_gap_is_refused_by_take_reduce_beside_a_gradient():
    weights = pytest.importorskip("torch").ones(2, requires_grad=True)
    assert ndsift.take_reduce(pd.Series([1.0, 2.0]), [0, 1], "sum", weights=weights) == 3
    with pytest.raises(TypeError, match="categories, objects or NaN"):
        ndsift.take_reduce(pd.Series([1.0, math.nan]), [0, 1], "sum", weights=weights)


def test_a_complex_mean_of_real_numbers():
    found = ndsift.group_reduce([math.inf, 1.0], [0, 0], "mean", dtype=complex)
    assert found.tolist() == [complex(math.inf, 0)]
    torch = pytest.importorskip("torch")
    small = torch.tensor([1, 2], dtype=torch.bfloat16)
    assert ndsift.group_reduce(small, [0, 0], "mean", dtype=torch.complex64).tolist() == [1.5]


def test_the_mean_of_no_categories_is_nan_in_bfloat16():
    torch = pytest.importorskip("torch")
    found = ndsift.group_reduce(
        pd.Categorical([3]), torch.tensor([1]), "mean", dtype=torch.bfloat16
    )
    assert found[0].isnan() and found[1] == 3
