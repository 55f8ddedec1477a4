"""Each type of Arrow, pandas, Polars and Awkward is read as its owner means it, or refused."""

import datetime as dt
import uuid
from decimal import Decimal

import numpy as np
import pytest

import ndsift
from ndsift import asragged
from support.arrays import assert_same

pa = pytest.importorskip("pyarrow")
pc = pytest.importorskip("pyarrow.compute")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")
ak = pytest.importorskip("awkward")

BIG = 2**53 + 1
LEVELS = ["low", "medium", "high"]


class OnlyArray:
    def __init__(self, array):
        self.__array = array

    def __arrow_c_array__(self, requested_schema=None):
        return self.__array.__arrow_c_array__(requested_schema)


class OnlyStream:
    def __init__(self, array):
        self.__column = pa.chunked_array([array[:1], array[1:]])

    def __arrow_c_stream__(self, requested_schema=None):
        return self.__column.__arrow_c_stream__(requested_schema)


def in_pandas(array):
    return pd.Series(pd.arrays.ArrowExtensionArray(array))


HOLDERS = [lambda a: a, lambda a: pa.chunked_array([a[:1], a[:0], a[1:]]), OnlyArray, in_pandas]


def read(column):
    return ndsift.where(True, column, column)


NUMBERS = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64"
DECIMALS = pa.decimal32, pa.decimal64, pa.decimal128, pa.decimal256
MOMENTS = [dt.datetime(2021, 1, 2), dt.datetime(1960, 3, 4, 5)]
READABLE = [
    *(pa.array(np.array([3, 1], name)) for name in NUMBERS.split()),
    pa.array([BIG, -1]),
    pa.array([True, False]),
    *(pa.array(["é\0", ""], t) for t in (pa.string(), pa.large_string(), pa.string_view())),
    *(pa.array([b"a\0", b"\0\0"], t) for t in (pa.binary(), pa.large_binary(), pa.binary(2))),
    pa.array([b"a\0", b""], pa.binary_view()),
    *(pa.array([Decimal("1.5"), Decimal("-0.25")], kind(5, 2)) for kind in DECIMALS),
    pa.array([dt.date(2021, 1, 2), dt.date(1960, 3, 4)]),
    *(pa.array(MOMENTS, pa.timestamp(unit)) for unit in ("s", "ms", "us")),
    pa.array([dt.timedelta(1), dt.timedelta(-2)], pa.duration("ms")),
    *(pa.array([dt.time(3), dt.time(1, 2)], t) for t in (pa.time32("s"), pa.time64("ns"))),
    pa.array([(1, 2, 3), (0, 0, 1)], pa.month_day_nano_interval()),
    pa.array(["b", "a"]).dictionary_encode(),
    pa.DictionaryArray.from_arrays([1, 0], pa.array(["a", "b", None], pa.string_view())),
    pc.run_end_encode(pa.array([7, BIG, BIG]))[1:],
    pa.array([uuid.UUID(int=5), uuid.UUID(int=2)], pa.uuid()),
    pa.array(['{"a": 1}', "2"], pa.json_()),
    pa.array([2, 0], pa.int8()).cast(pa.bool8()),
]


@pytest.mark.parametrize("array", READABLE, ids=lambda array: str(array.type))
def test_arrow_types(array):
    values, lists = array.to_pylist(), pa.ListArray.from_arrays([0, 0, 2], array)
    for hold in [*HOLDERS, OnlyStream]:
        assert read(hold(array)).tolist() == values
        assert ndsift.take(hold(lists), [1, 0], 0).to_list() == [values, []]


class Metres(pa.ExtensionType):
    def __init__(self):
        super().__init__(pa.int64(), "example.metres")

    def __arrow_ext_serialize__(self):
        return b""

    @classmethod
    def __arrow_ext_deserialize__(cls, *_):
        return cls()


METRES = pa.ExtensionArray.from_storage(Metres(), pa.array([1, 2]))
REFUSED = [
    (pa.array([1, 2], pa.timestamp("s", "Asia/Tokyo")), "Asia/Tokyo"),
    (pa.array([1, 2], pa.time64("ns")), "nanoseconds"),
    (pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8())), "map"),
    (pa.UnionArray.from_sparse(pa.array([0, 0], pa.int8()), [pa.array([1, 2])]), "union"),
    (pa.nulls(2), "has nulls"),
    (METRES, "example.metres"),
    (pa.array([1, 2]).cast(pa.opaque(pa.int64(), "geometry", "vendor")), "arrow.opaque"),
    (pa.array([{"id": 1, "hits": [2]}] * 2), r"fields 'id', 'hits'.*\.field\('hits'\)"),
]


@pytest.mark.parametrize(("array", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_refused_arrow_types(array, cause):
    for hold in HOLDERS:
        for column in array, pa.ListArray.from_arrays([0, 0, 2], array):
            with pytest.raises(TypeError, match=cause):
                ndsift.permutation(hold(column))


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 1, 2), (2, 1, 3)])
def test_fixed_shape_tensors(order):
    stored = np.arange(72).reshape(3, 2, 3, 4)
    kind = pa.fixed_shape_tensor(pa.int64(), (2, 3, 4), permutation=[axis - 1 for axis in order])
    storage = pa.FixedSizeListArray.from_arrays(stored.ravel(), 24)
    tensors = pa.ExtensionArray.from_storage(kind, storage)[1:]
    for hold in [*HOLDERS, pl.Series]:
        assert_same(read(hold(tensors)), stored[1:].transpose(0, *order))


def test_bool8_is_a_mask():
    mask = pa.array([2, 0, 1], pa.int8()).cast(pa.bool8())
    assert ndsift.boolean_mask([4, 5, 6], mask).tolist() == [4, 6]


def test_arrow_scalars():
    assert ndsift.where([True, False], pa.scalar(BIG), [0, 1]).tolist() == [BIG, 1]
    assert ndsift.argmax(list(pa.array([1, 9, 2]))) == 1
    assert ndsift.argmax(pa.array([[1, 9, 2]])[0]) == 1
    with pytest.raises(TypeError, match="has nulls"):
        ndsift.where([True], pa.scalar(None, pa.int8()), 0)


def test_a_table_of_an_unknown_library_is_refused():
    for table in OnlyStream(pa.array([{"a": 1}, {"a": 2}])), pa.table({"a": [1]}).to_reader():
        with pytest.raises(TypeError, match="columns one by one"):
            ndsift.permutation(table)


@pytest.mark.parametrize(
    "series",
    [
        *(pl.Series([3, 1], dtype=kind) for kind in (pl.Int8, pl.UInt64, pl.Float32)),
        pl.Series([1.5, 2], dtype=pl.Float16),
        pl.Series([True, False]),
        pl.Series(["é", ""]),
        pl.Series([b"a\0", b""]),
        pl.Series([Decimal("1.50"), Decimal("2.25")]),
        pl.Series(MOMENTS),
        pl.Series([dt.date(2021, 1, 2)]),
        pl.Series([dt.time(1, 2)]),
        pl.Series([dt.timedelta(1)]),
        pl.Series(["b", "a"], dtype=pl.Categorical),
        pl.Series(LEVELS, dtype=pl.Enum(LEVELS)),
        pl.Series([[1, 2], [3, 4]], dtype=pl.Array(pl.Int8, 2)),
        pl.Series([{1}, {2}], dtype=pl.Object),
        pd.Series([BIG, 1], dtype="Int64"),
        pd.Series([1.5, 2], dtype="Float32"),
        pd.Series([True, False], dtype="boolean"),
        *(pd.Series(["é", ""], dtype=kind) for kind in ("str", "string[python]", object)),
        pd.Series([BIG, 1], dtype="category"),
        pd.Series(MOMENTS, dtype="M8[us]"),
        pd.Series(MOMENTS).dt.tz_localize("UTC"),
        pd.Series(pd.period_range("2020", periods=2, freq="M")),
        pd.Series(pd.interval_range(0, 2)),
        pd.Series(pd.arrays.SparseArray([0, BIG])),
        pd.RangeIndex(3),
        pd.MultiIndex.from_tuples([(1, "a"), (2, "b")]),
    ],
    ids=lambda series: f"{type(series).__module__.partition('.')[0]} {series.dtype}",
)
def test_polars_and_pandas_types(series):
    assert read(series).tolist() == series.to_list()
    if isinstance(series, pd.Series):
        assert read(series.array).tolist() == series.to_list()


@pytest.mark.parametrize(
    ("series", "cause"),
    [
        (pl.Series([2**70], dtype=pl.Int128), "Int128"),
        (pl.Series([[2**70]], dtype=pl.List(pl.Int128)), "Int128"),
        (pl.Series(MOMENTS).dt.replace_time_zone("UTC"), "UTC"),
        (pl.Series(METRES), "example.metres"),
        (pl.Series([None]), "has nulls"),
        (pd.Series(["a", None], dtype="category"), "has nulls"),
        (pd.Series(["a", None], dtype="str"), "has nulls"),
        (in_pandas(pa.array([[BIG, None], [5]])), "has nulls.*fill_value"),
        (ak.Array([1, "a"]), "union"),
        (ak.Array([{"pt": [1.5], "n": 1}]), r"fields 'pt', 'n'.*\['pt'\]"),
        (ak.Record({"a": 1}), "Record"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_refused_polars_pandas_and_awkward_types(series, cause):
    with pytest.raises(TypeError, match=cause):
        ndsift.permutation(series)


def test_categories_rank_by_their_declared_order():
    words = ["medium", "low", "high"]
    ordered, enum = (
        pd.Categorical(words, LEVELS, ordered=True),
        pl.Series(words, dtype=pl.Enum(LEVELS)),
    )
    xr = pytest.importorskip("xarray")
    columns = [ordered, pd.Series(ordered), pd.Index(ordered), enum, xr.DataArray(ordered)]
    for column in [*columns, *(hold(pa.array(ordered)) for hold in HOLDERS)]:
        assert (ndsift.argmin(column), ndsift.argmax_coords(column)) == (1, (2,))
        assert ndsift.take(column, [1]).tolist() == ["low"]
        assert ndsift.top_k(column, 2).values.tolist() == ["high", "medium"]
    assert ndsift.argmin(enum.implode(), axis=1).tolist() == [1]
    # Without a declared order, each library has its own rule.
    for column in pd.Series(ordered.as_unordered()), pl.Series(words, dtype=pl.Categorical):
        own = column.argmin() if isinstance(column, pd.Series) else column.arg_min()
        assert ndsift.argmin(column) == own


def test_chunks_that_declare_different_orders():
    chunks = [
        pa.array(pd.Categorical(["a"], order, ordered=True)) for order in (["a", "b"], ["b", "a"])
    ]
    with pytest.raises(TypeError, match="different orders"):
        ndsift.argmin(pa.chunked_array(chunks))


def test_zoned_times_have_an_order():
    times = pd.Series(MOMENTS).dt.tz_localize("Asia/Tokyo")
    for column in times, pa.array(times), pl.Series(times):
        assert ndsift.argmin(column) == 1


def test_nan_is_passed_over_where_the_owner_does():
    values = np.array([3, np.nan, 1, 5])
    assert pd.Series(values).argmax() == pl.Series(values).arg_max() == 3
    xr = pytest.importorskip("xarray")
    for hold in pd.Series, pd.Index, pl.Series, pa.array, ak.Array, xr.DataArray:
        assert (ndsift.argmax(hold(values)), ndsift.argmin_coords(hold(values))) == (3, (2,))
        assert ndsift.argmax(hold(values), skipnan=False) == 1
    assert ndsift.argmax(pl.Series(values).implode(), 1).tolist() == [3]
    assert ndsift.argmax(pd.Series(pd.to_datetime(["2020", None, "2021"]))) == 2
    assert ndsift.argmax(values) == 1


def test_a_pandas_column_of_arrow_lists_is_ragged():
    rows = [list(range(9)), [], [BIG]]
    shuffled = ndsift.permuted(in_pandas(pa.array(rows)), axis=-1, seed=1)
    assert shuffled.to_list() == ndsift.permuted(asragged(rows), axis=-1, seed=1).to_list()


@pytest.mark.parametrize("hold", [ak.Array, pa.array, pl.Series, lambda x: in_pandas(pa.array(x))])
def test_columns_do_not_broadcast_from_the_last_axis(hold):
    flags, rows = hold([True, False]), hold([[1, 2], [3, 4]])
    with pytest.raises(ValueError, match=r"condition\[:, None\]"):
        ndsift.where(flags, rows, 0)
    assert ndsift.where(np.array([[True], [False]]), rows, 0).to_list() == [[1, 2], [0, 0]]
    assert ndsift.where_rows(flags, rows, 0).to_list() == [[1, 2], [0, 0]]


def test_regular_awkward_arrays_broadcast_as_numpy_does():
    flags, grid = ak.Array([True, False]), ak.from_numpy(np.arange(4).reshape(2, 2))
    assert ndsift.where(flags, grid, -1).tolist() == ak.where(flags, grid, -1).tolist()


def test_a_missing_index_gives_the_fill():
    rows = ak.Array([[1, 9], [], [4]])
    best = ak.argmax(rows, axis=1, keepdims=True)
    for indices in best, ak.from_regular(best), pa.array(best.tolist()):
        taken = ndsift.take_along_axis(rows, indices, 1, fill_value=-7)
        assert ak.to_list(taken if isinstance(taken, np.ndarray) else taken.to_list()) == [
            [9],
            [-7],
            [4],
        ]
    for indices in [1, None], pd.array([1, None], "Int8"), pl.Series([1, None]):
        assert ndsift.take_along_axis([5, 6], indices, fill_value=0).tolist() == [6, 0]
    with pytest.raises(TypeError, match="has nulls"):
        ndsift.take_along_axis(rows, best, 1)


@pytest.mark.parametrize(
    ("rows", "fill", "filled"),
    [
        ([[BIG, None], None, [5]], -1, [[BIG, -1], [], [5]]),
        ([[[1.5], None], None, [[None]]], np.inf, [[[1.5], []], [], [[np.inf]]]),
        ([["a", None]], "unknown", [["a", "unknown"]]),
        ([[True, None]], False, [[True, False]]),
        ([[None], [None]], 7, [[7], [7]]),
    ],
)
def test_fill_value(rows, fill, filled):
    holders = [
        list,
        pd.Series,
        pl.Series,
        ak.Array,
        *(lambda x, h=h: h(pa.array(x)) for h in HOLDERS),
    ]
    for hold in holders:
        assert repr(asragged(hold(rows), fill_value=fill).to_list()) == repr(filled)
        with pytest.raises(TypeError, match=r"has nulls.*fill_value"):
            asragged(hold(rows))


def test_fill_value_of_records_and_uniform_rows():
    records = [[{"a": 1, "b": None}, None, {"a": None, "b": 2.5}]]
    for hold in pa.array, pl.Series, ak.Array:
        assert asragged(hold(records), fill_value=(7, 8)).to_list() == [[(1, 8), (7, 8), (7, 2.5)]]
    pairs = pa.array([[1, None], None], pa.list_(pa.int8(), 2))
    for hold in HOLDERS:
        assert asragged(hold(pairs), fill_value=0).to_list() == [[1, 0], []]
    with pytest.raises(ValueError, match="does not fit"):
        asragged(pa.array([[1, None]]), fill_value=0.5)


@pytest.mark.parametrize("unit", ["10s", "3ms", "h", "2D", "M", "W"])
def test_times_are_exported_right(unit):
    for kind in "M" if unit == "M" else "Mm":
        values = np.array([7, -3, "NaT"], f"{kind}8[{unit}]")
        exported = ndsift.Ragged(values, [0, 3]).to_arrow().flatten()
        np.testing.assert_array_equal(exported.to_numpy(zero_copy_only=False), values)


def test_what_arrow_cannot_hold():
    assert ndsift.Ragged(np.zeros(2, []), [0, 2]).to_arrow().to_pylist() == [[{}, {}]]
    for dtype in "c8", "m8[M]", "M8[fs]":
        with pytest.raises(TypeError, match="Arrow has no type"):
            ndsift.Ragged(np.zeros(1, dtype), [0, 1]).to_arrow()
    with pytest.raises(OverflowError, match="too far off"):
        ndsift.Ragged(np.array([2**40], "M8[D]"), [0, 1]).to_arrow()


def test_missing_indices_of_any_integer_type():
    rows = pl.Series([[1, 9], [], [4]])
    best = rows.list.arg_max().reshape((-1, 1))
    assert ndsift.take_along_axis(rows, best, 1, fill_value=-7).tolist() == [[9], [-7], [4]]
    for indices in pd.array([1, None], "UInt64"), pd.Series([1, pd.NA], dtype=object):
        assert ndsift.take_along_axis([5, 6], indices, fill_value=0).tolist() == [6, 0]
    with pytest.raises(IndexError):
        ndsift.take_along_axis([5, 6], pd.array([2**64 - 1, None], "UInt64"), fill_value=0)


@pytest.mark.parametrize("hold", [pa.array, pl.Series, ak.Array, pd.Series])
def test_columns_that_got_no_type(hold):
    assert ndsift.take([5], hold([])).size == ndsift.boolean_mask([], hold([])).size == 0
    assert asragged(hold([])).to_list() == []
    assert asragged(hold([None, None]), fill_value=0).to_list() == [[], []]


def test_a_declared_order_is_never_dropped():
    with_null = pa.DictionaryArray.from_arrays([1, 0, 2], [*LEVELS, None], ordered=True)
    assert ndsift.argmin(with_null) == 1
    ordered = pd.Categorical(LEVELS, LEVELS, ordered=True)
    with pytest.raises(TypeError, match="pass their codes"):
        ndsift.argmin([ordered, ordered], 1)
    for hold in [*HOLDERS, OnlyStream]:
        with pytest.raises(TypeError, match="declared order"):
            ndsift.compare(LEVELS, "<", hold(pa.array(ordered)))


def test_nat_and_nan_are_values_in_pandas_own_dtypes():
    times = pd.Series(pd.to_datetime(["2020", None, "2021"]))
    sparse = pd.Series(pd.arrays.SparseArray([1, np.nan, 3]))
    for series in times.dt.tz_localize("UTC"), times.dt.to_period("Y"), sparse:
        assert (ndsift.argmin(series), ndsift.argmax(series)) == (0, 2)
        assert ndsift.top_k(series, 2).values.tolist() == [series[2], series[0]]
        assert pd.isna(ndsift.take(series, 1))


def test_pandas_nulls_among_objects():
    rows = pd.Series([[BIG, pd.NA], pd.NA])
    assert asragged(rows, fill_value=pa.scalar(7)).to_list() == [[BIG, 7], []]
    assert ndsift.argmin(pd.Series([None, 2, pd.NA], dtype=object)) == 1
    with pytest.raises(TypeError, match="has nulls"):
        asragged(rows)


def test_pandas_times_as_fills():
    for unit, fill in ("M8[ns]", pd.Timestamp(1234)), ("m8[ns]", pd.Timedelta(1234)):
        times = np.zeros(1, unit)
        assert ndsift.take_along_axis(times, [-1], fill_value=fill).tolist() == [1234]
        assert np.isnat(ndsift.take_along_axis(times, [-1], fill_value=pd.NaT)).all()
    with pytest.raises(TypeError, match="time zone"):
        ndsift.scatter([0], np.zeros(1, "M8[s]"), 2, fill_value=pd.Timestamp(0, tz="UTC"))
    with pytest.raises(ValueError, match="None does not fit"):
        asragged(pa.array([["a", None]]), fill_value=None)


def test_arrow_scalars_as_rows_and_items():
    assert asragged(list(pa.array([[1], None, [2, 3]])), fill_value=0).to_list() == [
        [1],
        [],
        [2, 3],
    ]
    assert asragged([list(pa.array([1, None]))], fill_value=0).to_list() == [[1, 0]]


def test_chunks_that_arrow_cannot_join():
    words = [[f"{k} {i}" for i in range(100)] for k in range(2)]
    codes = pa.array(range(100), pa.int8())
    chunks = [pa.DictionaryArray.from_arrays(codes, each) for each in words]
    lists = pa.chunked_array([pa.ListArray.from_arrays([0, 100], each) for each in chunks])
    assert asragged(lists).to_list() == words


def test_awkward_beside_a_ragged():
    with pytest.raises(ValueError, match=r"condition\[:, None\]"):
        ndsift.where(ak.Array([True, False]), asragged([[1, 2], [3, 4]]), 0)


def test_a_table_is_refused_before_it_is_converted():
    with pytest.raises(TypeError, match="data frame"):
        ndsift.argmax(pd.DataFrame({"mixed": [1j, "a"]}))


def test_strings_compare_with_times_as_in_pandas():
    days = pd.Series(pd.date_range("2020-01-01", periods=3))
    cases = [(days, "Jan 2, 2020"), (days.dt.tz_localize("Asia/Tokyo"), "2020-01-02")]
    cases += [(days.dt.to_period("D"), "2020-01-02"), (days - days[0], "1 day")]
    for series, text in cases:
        assert np.asarray(ndsift.compare(series, "==", text)).tolist() == [False, True, False]
        assert_same(np.asarray(ndsift.compare(series, ">", text)), np.asarray(series > text))
    with pytest.raises(TypeError, match="Invalid comparison"):
        ndsift.compare(days, ">", pd.Timestamp("2020", tz="UTC"))


def test_where_keeps_times_as_times():
    times = pd.Series(pd.to_datetime([1, 2]))
    spans = times - times[0]
    cases = [(times, each) for each in (pd.Timestamp(1234), pd.NaT, None, MOMENTS[0])]
    for series, other in [*cases, (spans, pd.Timedelta(5)), (spans, pd.NaT)]:
        theirs = series.where([True, False], other).to_numpy()
        for hold in pd.Series, pl.Series, pa.array:
            assert_same(ndsift.where([True, False], hold(series), other), theirs)
            assert_same(ndsift.where([False, True], other, hold(series)), theirs)
    rows = ndsift.where([[True, False]], pl.Series(times).implode(), pd.Timestamp(1234))
    assert rows.to_list() == [[1, 1234]]
    assert rows.dtype == "M8[ns]"


def test_a_datetime_does_not_turn_nanoseconds_into_integers():
    times = np.array(["2020", "2021"], "M8[ns]")
    assert_same(ndsift.where([True, False], times, MOMENTS[0])[1:], np.array(MOMENTS[:1], "M8[ns]"))
    for hold in np.asarray, pd.Series, pl.Series, pa.array:
        for end in dt.datetime.max, pd.Timestamp("9999-12-31"), np.array(["9999"] * 2, "M8[D]"):
            with pytest.raises(ValueError, match="does not fit"):
                ndsift.where([True, False], hold(times), end)
    with pytest.raises(ValueError, match="does not fit"):
        asragged([times, np.array(["9999"], "M8[D]")])


def test_where_keeps_the_nuls_at_the_end_of_a_string():
    for item in "z\0", b"z\0":
        assert ndsift.where([False], pa.array([item[:1]]), item).tolist() == [item]
