"""`compare` of every column type gives the owner's answer, and that of times is exact."""

import datetime as dt
import itertools
import operator
import warnings
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from ndsift import compare

pa = pytest.importorskip("pyarrow")
pc = pytest.importorskip("pyarrow.compute")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")

OPERATORS = {
    "<": (operator.lt, "less"),
    "<=": (operator.le, "less_equal"),
    ">": (operator.gt, "greater"),
    ">=": (operator.ge, "greater_equal"),
    "==": (operator.eq, "equal"),
    "!=": (operator.ne, "not_equal"),
}
WORDS = ["", "a", "a\0", "b", "B", "é", "\U0001f600", "a word too long to be stored inline"]
BYTES = [b"", b"\0", b"\x91", b"\x91\0", b"\xff" * 20]
CENTS = [Decimal(each) for each in ("0.05", "0.10", "-0.05", "0.00", "9999999.99")]
DATES = [dt.date.min, dt.date(1969, 12, 31), dt.date(2020, 2, 29), dt.date.max]
NEAR = [dt.datetime(1678, 1, 1), dt.datetime(1969, 12, 31, 23, 59, 59), dt.datetime(2262, 1, 1)]
FAR = [dt.datetime(1, 1, 2), *NEAR, dt.datetime(9999, 12, 30)]
SPANS = [dt.timedelta(0), dt.timedelta(seconds=-1), dt.timedelta(106_000)]
DECIMALS = pa.decimal64, pa.decimal128
CLOCKS = [dt.time(0), dt.time(12, 30), dt.time(23, 59, 59)]
TOKYO = ZoneInfo("Asia/Tokyo")
ZONED = [dt.datetime(year, 3, 4, 5, tzinfo=TOKYO) for year in (1969, 2020, 2261)]
IN_UTC = ZONED[1].astimezone(dt.UTC)


def integers(name):
    info = np.iinfo(name)
    return [info.min, info.min + 1, 0, 1, info.max - 1, info.max]


# Each Arrow type with its extreme values, and further scalars to compare them with.
ARROW_TYPES = [
    *((pa.type_for_alias(n), integers(n), []) for n in ("int8", "uint8", "int64", "uint64")),
    (pa.float32(), [-np.inf, -0.0, 0.0, 0.5, 2.0**127, np.inf], [1]),
    (pa.float64(), [-np.inf, -0.0, 5e-324, 0.1, 1.7e308, np.inf], [0]),
    (pa.bool_(), [True, False], []),
    *((kind, WORDS, ["c"]) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *((kind, BYTES, [b"\x91\0\0"]) for kind in (pa.binary(), pa.large_binary(), pa.binary_view())),
    (pa.binary(2), [b"\0\0", b"\x91\0", b"\xff\xff"], [b"\x91"]),
    *((kind(9, 2), CENTS, [0.05, 0.1, 0, Decimal("0.051")]) for kind in DECIMALS),
    *((kind, DATES, NEAR) for kind in (pa.date32(), pa.date64())),
    *((pa.timestamp(unit), FAR, []) for unit in ("ms", "us")),
    (pa.timestamp("ns"), NEAR, [dt.datetime(2020, 1, 1, 0, 0, 0, 1)]),
    *((pa.timestamp(unit, "Asia/Tokyo"), ZONED, [IN_UTC]) for unit in ("s", "ns")),
    *((pa.duration(unit), SPANS, []) for unit in ("ms", "ns")),
    *((kind, CLOCKS, []) for kind in (pa.time32("s"), pa.time64("ns"))),
    *((pa.dictionary(pa.int8(), pa.string(), ordered), WORDS, ["c"]) for ordered in (False, True)),
]  # fmt: skip
PERIODS = list(pd.period_range("2020", periods=3, freq="M"))
PANDAS_TYPES = [
    *((name, integers(name.lower()), [0.5, pd.NA]) for name in ("Int8", "Int64", "UInt64")),
    ("Float64", [-np.inf, 0.1, 1.7e308], [0]),
    ("boolean", [True, False], []),
    *((name, WORDS, ["c", None, 1]) for name in ("str", "string[python]", "string", object)),
    (object, BYTES, []),
    (object, CENTS, [0.05]),
    (pd.CategoricalDtype(WORDS[:2] + WORDS[3:]), WORDS[:2] + WORDS[3:], ["c"]),
    (pd.CategoricalDtype([3, 1, 2], ordered=True), [1, 2, 3], [4]),
    ("M8[ns]", NEAR, [*FAR, "9999-12-31", "Jan 2, 2020", pd.NaT, DATES[2]]),
    ("M8[us]", FAR, [pd.Timestamp(1), np.datetime64(-1, "ns"), ZONED[0]]),
    ("M8[ns, Asia/Tokyo]", ZONED, ["2020-03-04 05:00", NEAR[1], pd.Timestamp(1, tz="UTC")]),
    ("m8[s]", SPANS, ["1 day", pd.Timedelta(-1)]),
    ("period[M]", PERIODS, ["2020-02"]),
    ("interval[float64]", [pd.Interval(0.0, 1.0), pd.Interval(1.0, 2.0)], []),
    ("Sparse[float64]", [0.0, 1.5, np.inf], []),
]  # fmt: skip
POLARS_TYPES = [
    (pl.Int128, [-(2**127), 0, 2**127 - 1], []),
    (pl.Categorical, WORDS, ["c"]),
    (pl.Enum(WORDS[::-1]), WORDS, []),
]


def owners_filter(column, op, scalar):
    """Return which items the owner's own filter keeps."""
    function, name = OPERATORS[op]
    if isinstance(column, pl.Series) and isinstance(scalar, bytes):
        return pl.select(function(pl.lit(column), scalar).fill_null(False)).to_series().to_list()
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return pc.call_function(name, [column, scalar]).fill_null(False).to_pylist()
    if isinstance(column, pl.Series):
        return function(column, scalar).fill_null(False).to_list()
    return [each is not pd.NA and bool(each) for each in function(column, scalar)]


def drawn(rng, values, has_nulls):
    pool = [*values, None] if has_nulls else values
    return [pool[at] for at in rng.permutation(70) % len(pool)]


def count_agreements(column, scalars):
    """Where the owner has no answer, ours may be an error or an exact answer."""
    count = 0
    for op, scalar in itertools.product(OPERATORS, scalars):
        try:
            with warnings.catch_warnings(action="error"):
                expected = owners_filter(column, op, scalar)
        except Exception:
            continue
        assert np.asarray(compare(column, op, scalar)).tolist() == expected, (op, scalar)
        count += 1
    return count


@pytest.mark.parametrize("has_nulls", [False, True])
@pytest.mark.parametrize(("kind", "values", "others"), ARROW_TYPES, ids=lambda x: str(x)[:28])
def test_arrow_types_in_each_library(rng, kind, values, others, has_nulls):
    array = pa.array(drawn(rng, values, has_nulls), kind)
    chunked = pa.chunked_array([array[3:9], array[:0], array[9:]])
    scalars = [*values, *others]
    assert count_agreements(chunked, [*scalars, array[0], array[1]]) >= 6 * 2
    assert count_agreements(pl.Series(array), scalars) >= 2 * 2
    if "view" not in str(kind):  # which pandas does not take
        assert count_agreements(pd.Series(pd.arrays.ArrowExtensionArray(array)), scalars) >= 6 * 2


@pytest.mark.parametrize("has_nulls", [False, True])
@pytest.mark.parametrize(("dtype", "values", "others"), PANDAS_TYPES, ids=lambda x: str(x)[:28])
def test_pandas_types(rng, dtype, values, others, has_nulls):
    series = pd.Series(drawn(rng, values, has_nulls), dtype=dtype)
    for column in series, pd.Index(series):
        assert count_agreements(column, [*values, *others]) >= 2 * len(values)


@pytest.mark.parametrize("has_nulls", [False, True])
@pytest.mark.parametrize(("dtype", "values", "others"), POLARS_TYPES, ids=lambda x: str(x)[:28])
def test_polars_types(rng, dtype, values, others, has_nulls):
    series = pl.Series(drawn(rng, values, has_nulls), dtype=dtype)
    assert count_agreements(series, [*values, *others]) >= 2 * len(values)


@pytest.mark.parametrize("values", [WORDS, integers("int64"), NEAR, ZONED, DATES], ids=str)
def test_two_columns_with_nulls(rng, values):
    left, right = (pa.array(drawn(rng, values, True)) for _ in "ab")
    for hold in pa.array, pl.Series, lambda x: pd.Series(pd.arrays.ArrowExtensionArray(x)):
        assert count_agreements(hold(left), [hold(right)]) == 6


def test_what_the_owner_cannot_compare():
    for column in pa.array(["a"]), pl.Series([b"a"]), pd.Series(["a"], dtype="category"):
        with pytest.raises(TypeError):
            compare(column, "<", Decimal(1))
    with pytest.raises(TypeError):
        compare(pl.Series(ZONED), "<", NEAR[0])
    records = pl.Series([{1}, {2}], dtype=pl.Object)
    assert np.asarray(compare(records, "==", {2})).tolist() == [False, True]
    runs = pc.run_end_encode(pa.array(["a", "a", None, "b"]))[1:]
    assert np.asarray(compare(runs, "!=", "a")).tolist() == [False, False, True]


def test_libraries_with_no_operator_of_their_own():
    ak, xr = pytest.importorskip("awkward"), pytest.importorskip("xarray")
    assert np.asarray(compare(ak.Array(BYTES), "==", b"\x91\0")).tolist() == [0, 0, 0, 1, 0]
    assert np.asarray(compare(ak.Array(WORDS[:3]), "==", "a\0")).tolist() == [0, 0, 1]
    ranked = xr.DataArray(pd.Categorical(["b", "a"], ["b", "a"], ordered=True))
    assert np.asarray(compare(ranked, "<", "a")).tolist() == [True, False]


def test_a_far_off_time_in_any_holder():
    recent = np.array(["2020-01-01", "2020-06-01"], "M8[ns]")
    distant = np.array(["9999-12-31", "0001-01-01"], "M8[us]")
    for hold in np.asarray, pd.Series, pl.Series, pa.array:
        for end in "9999-12-31", dt.datetime.max, np.datetime64("9999"), pd.Timestamp("9999"):
            assert compare(hold(recent), "<", end).count == 2
        if hold is not pd.Series:
            assert compare(hold(recent), "<", dt.date.max).count == 2
        for b in recent[0], pa.scalar(recent[0]), pd.Timestamp(1), recent, hold(recent):
            assert np.asarray(compare(hold(distant), ">", b)).tolist() == [True, False]
        just_after = pd.Timestamp(recent[0]) + pd.Timedelta(1)
        assert compare(hold(recent.astype("M8[us]")), "<", just_after).count == 1
    least = pa.array([-(2**63), 0], pa.duration("ns"))
    assert np.asarray(compare(least, "<", dt.timedelta(0))).tolist() == [True, False]


SECONDS = {"W": 604800, "D": 86400, "h": 3600, "7s": 7, "s": 1}
ATTOSECONDS = {unit: count * 10**18 for unit, count in SECONDS.items()}
ATTOSECONDS |= {"3ms": 3 * 10**15, "us": 10**12, "ns": 10**9, "as": 1}
COUNTS = [0, 1, -1, 7, 86400, 10**9, -(10**12), 2**63 - 1, 1 - 2**63]


@pytest.mark.parametrize("kind", "Mm")
def test_times_in_any_pair_of_units(kind):
    for first, second in itertools.product(ATTOSECONDS, repeat=2):
        a, b = (np.array([*COUNTS, "NaT"], f">{kind}8[{unit}]") for unit in (first, second))
        x, y = ([n * ATTOSECONDS[unit] for n in COUNTS] + [np.nan] for unit in (first, second))
        for op, (function, _) in OPERATORS.items():
            expected = [[function(left, right) for left in x] for right in y]
            assert [np.asarray(compare(a, op, each)).tolist() for each in b] == expected
            pairs = compare(np.broadcast_to(a, (len(a),) * 2), op, b[:, None])
            assert np.asarray(pairs).tolist() == expected


def test_units_of_the_calendar():
    years = np.array([-(10**17), 0, 8029, 10**17], "M8[Y]")
    days = np.array(["1970-01-01", "9999-01-01", "9999-01-02"], "M8[D]")
    assert np.asarray(compare(years, ">", np.datetime64(0, "ns"))).tolist() == [0, 0, 1, 1]
    assert np.asarray(compare(years, "==", days[1])).tolist() == [0, 0, 1, 0]
    assert np.asarray(compare(days, "<=", years[2])).tolist() == [1, 1, 0]
    assert compare(np.array([2**62], "m8[Y]"), ">", np.timedelta64(2**63 - 1, "M")).count == 1


def test_text_with_nulls_beside_a_plain_array():
    for hold in pa.array, pl.Series, lambda x: pd.Series(x, dtype="string"):
        for b in ["b", "b", "b"], np.array(["b", "b", "b"]):
            assert np.asarray(compare(hold(["a", None, "b"]), "!=", b)).tolist() == [1, 0, 0]
        with pytest.raises(ValueError, match=r"more than a's|labels"):
            compare(hold(["a"]), "==", hold(["a", "b"]))
    for untyped in pa.nulls(2), pl.Series([None, None]):
        assert not compare(untyped, "!=", 1).any()
    assert np.asarray(compare(pl.Series([1, None]), "<", Decimal("1.5"))).tolist() == [1, 0]


def test_encodings_that_arrow_cannot_compare_by_itself():
    words, others = ["b", None, "a", "b"], ["b", "a", "c", "a"]
    exported = [pa.chunked_array(pl.Series(each, dtype=pl.Categorical)) for each in (words, others)]
    runs = [pc.run_end_encode(pa.array(each)) for each in (words, others)]
    for a, b in exported, runs, (exported[0], runs[1]):
        assert np.asarray(compare(a, "==", "b")).tolist() == [True, False, False, True]
        assert np.asarray(compare(a, "==", b)).tolist() == [True, False, False, False]
        assert np.asarray(compare(a, "!=", b[0])).tolist() == [False, False, True, False]
