"""An input is exported once, and only the items that are picked are converted."""

import datetime as dt
import tracemalloc
from decimal import Decimal

import numpy as np
import pytest

import ndsift
from ndsift import Ragged, asragged
from support.arrays import assert_same
from support.calls import EVERY_CALL, expected, parts

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")


class OneShot:
    """As a query's reader, it has nothing left after its first export."""

    def __init__(self, items):
        array = pa.array(items)
        self.chunks, self.type = [array[:1], array[1:]], array.type

    def __arrow_c_stream__(self, requested_schema=None):
        chunks, self.chunks = self.chunks, []
        return pa.chunked_array(chunks, self.type).__arrow_c_stream__(requested_schema)


def test_every_function_exports_a_stream_once():
    for name, call in EVERY_CALL.items():
        for variant in call.each_array_as(lambda a: OneShot(a) if a.ndim == 1 else a):
            assert_same(tuple(map(np.asarray, parts(variant()))), expected(name))


ITEMS, FLAGS, ROWS = [2, 0, 1], [True, False, True], [[3, 1], [], [2]]


def assigned(target, key, values):
    target[key] = values
    return target


CALLS = [
    lambda hold: ndsift.count_nonzero(hold(ITEMS)),
    lambda hold: ndsift.count_nonzero([hold(ITEMS), hold(ITEMS)], 1),
    lambda hold: ndsift.argmin([hold(ITEMS), hold(ITEMS)], 1),
    lambda hold: ndsift.top_k(hold(["b", None, "c"]), 2),
    lambda hold: ndsift.top_k(hold(ROWS), 1),
    lambda hold: ndsift.where(hold(FLAGS), items := hold(ITEMS), items),
    lambda hold: ndsift.where(FLAGS, hold([dt.datetime(2020, 1, 1)] * 3), None),
    lambda hold: ndsift.choice(hold(ITEMS), 4, p=hold(ITEMS), seed=1),
    lambda hold: ndsift.choice(hold(ROWS), 4, seed=1),
    lambda hold: ndsift.permute_together(hold(ITEMS), hold(ROWS), seed=1),
    lambda hold: ndsift.permuted(hold(ROWS), 1, seed=1),
    lambda hold: ndsift.boolean_mask(hold(ROWS), hold(FLAGS)),
    lambda hold: ndsift.group_indices(hold(ITEMS)),
    lambda hold: ndsift.compare(hold([1, None, 3]), "<", hold([2, 2, None])),
    lambda hold: ndsift.compare(hold(["a", None, "c"]), "<", hold(["b"] * 3)),
    lambda hold: ndsift.Mask(hold(ITEMS)) & hold(FLAGS),
    lambda hold: ndsift.LazyPermutation(9, seed=1)[hold(ITEMS)],
    lambda hold: ndsift.tf.where(hold(FLAGS), hold(ITEMS), 7),
    lambda hold: ndsift.tf.where_v1(hold(FLAGS), hold(ITEMS), hold(ITEMS)),
    lambda hold: ndsift.tf.gather(hold(ROWS), hold(ITEMS)),
    lambda hold: ndsift.tf.boolean_mask(hold(ITEMS), hold(FLAGS)),
    lambda hold: asragged(hold(ROWS)),
    lambda hold: asragged([hold(ITEMS), hold([1, 2])]),
    lambda hold: Ragged(hold(ITEMS), hold([0, 1, 3])),
    lambda hold: Ragged.from_lengths(hold(ROWS), hold([1, 2])),
    lambda hold: asragged(ROWS)[hold(FLAGS)],
    lambda hold: asragged(ROWS)[hold(ITEMS)],
    lambda hold: asragged(ROWS)[hold(ITEMS), :1],
    lambda hold: asragged(ROWS) + hold(ROWS),
    lambda hold: np.concatenate([asragged(ROWS), hold(ROWS)]),
    lambda hold: assigned(asragged(ROWS) * 0, slice(None), hold(ROWS)),
    lambda hold: assigned(asragged(ROWS), 0, hold([7, 8])),
]


@pytest.mark.parametrize("call", CALLS)
def test_a_stream_gives_what_an_array_does(call):
    def shown(result):
        return repr(np.asarray(result) if isinstance(result, ndsift.Mask) else result)

    assert shown(call(OneShot)) == shown(call(pa.array))


def test_nothing_is_kept_from_one_call_to_the_next():
    stream = OneShot(ITEMS)
    assert ndsift.count_nonzero(stream) == 2
    stream.chunks = [pa.array([1])]
    assert ndsift.count_nonzero(stream) == 1


def test_a_refused_table_is_not_drained():
    reader = pa.table({"a": ITEMS}).to_reader()
    with pytest.raises(TypeError, match="columns one by one"):
        ndsift.count_nonzero(reader)
    assert reader.read_all()["a"].to_pylist() == ITEMS


def test_an_object_with_both_capsules_is_a_stream():
    na = pytest.importorskip("nanoarrow")
    assert ndsift.flatnonzero(na.Array(pa.chunked_array([[1, 0], [2]]))).tolist() == [0, 2]
    assert asragged(na.Array(pa.chunked_array([ROWS, ROWS]))).to_list() == ROWS * 2
    assert ndsift.take(na.Array(pa.array([{"a": 1}, {"a": 2}])), [1]).tolist() == [(2,)]
    with pytest.raises(TypeError, match=r"example\.metres"):
        ndsift.argmin(na.Array([1], na.extension_type(na.int64(), "example.metres")))


SIZE = 20_000
WORDS = [f"word {at % 997}" for at in range(SIZE)]
CENTS = [Decimal(at % 997) / 100 for at in range(SIZE)]
DAYS = np.arange(SIZE).astype("M8[D]")
LONG_COLUMNS = {
    "arrow text": lambda: pa.chunked_array([WORDS[:9], WORDS[9:]], pa.string_view()),
    "arrow bytes": lambda: pa.array(WORDS, pa.binary()),
    "arrow decimals": lambda: pa.array(CENTS),
    "arrow dictionary": lambda: pa.array(np.arange(SIZE) % 7).dictionary_encode(),
    "arrow dates": lambda: pa.array(DAYS),
    "polars text": lambda: pl.Series(WORDS),
    "polars categories": lambda: pl.Series(WORDS, dtype=pl.Categorical),
    "pandas text": lambda: pd.Series(WORDS, range(SIZE, 0, -1), dtype="string[pyarrow]"),
    "pandas categories": lambda: pd.Categorical(WORDS),
    "pandas zoned": lambda: pd.DatetimeIndex(DAYS).tz_localize("UTC"),
    "pandas periods": lambda: pd.period_range("2000", periods=SIZE, freq="D"),
}


@pytest.mark.parametrize("name", LONG_COLUMNS)
def test_only_the_picked_items_are_converted(name):
    column = LONG_COLUMNS[name]()
    whole = ndsift.where(True, column, column)
    few = ndsift.Mask(np.arange(SIZE) % 5000 == 7)
    calls = [
        lambda a: ndsift.take(a, [[5, -1], [0, 5]]),
        lambda a: ndsift.take(a, 3),
        lambda a: ndsift.take(a, [], 0),
        lambda a: ndsift.take(a, [SIZE + 3], mode="wrap"),
        lambda a: ndsift.take_along_axis(a, [7, -1], fill_value=whole[2]),
        lambda a: ndsift.take_along_axis(a, [[7, -1]], None),
        lambda a: ndsift.boolean_mask(a, few),
        lambda a: ndsift.choice(a, 5, seed=1),
        lambda a: ndsift.choice_along_axis(a, 5, seed=1),
    ]
    for call in calls:
        wanted = call(whole)
        assert repr(call(column)) == repr(wanted)
        tracemalloc.start()
        call(column)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 3 * SIZE
    everything = np.arange(SIZE)[::-1]
    assert ndsift.take(column, everything).tolist() == whole[::-1].tolist()
    assert ndsift.top_k(column, 30).values.tolist() == ndsift.top_k(whole, 30).values.tolist()
    with pytest.raises(IndexError, match=f"{SIZE}"):
        ndsift.take(column, [SIZE])


def test_a_null_that_is_not_picked_is_still_refused():
    for hold in pa.array, pl.Series, pd.Categorical, lambda x: pa.array(x).dictionary_encode():
        with pytest.raises(TypeError, match="has nulls"):
            ndsift.take(hold([*WORDS, None]), [0])


def test_categories_of_each_library():
    words = ["b", "a", "b", "c"]
    chunks = [pa.array(each).dictionary_encode() for each in (words[:2], words[2:])]
    columns = [pd.Series(words, dtype="category"), pa.chunked_array(chunks)]
    columns += [pl.Series(words, dtype=kind) for kind in (pl.Categorical, pl.Enum(list("cbad")))]
    for column in columns:
        values, inverse = ndsift.unique(column, return_inverse=True)
        assert (values.tolist(), values[inverse].tolist()) == (list("abc"), words)


@pytest.mark.parametrize("kind", [pa.string(), pa.string_view()])
def test_picking_from_chunks_copies_only_those_items(kind):
    chunk = pa.array([*(f"{at:01000}" for at in range(1000)), None], kind)[1:-1]
    column, pool = pa.chunked_array([chunk] * 2500), pa.proxy_memory_pool(pa.default_memory_pool())
    before = pa.default_memory_pool()
    pa.set_memory_pool(pool)
    try:
        found = ndsift.take(column, [-1, 3]).tolist()
    finally:
        pa.set_memory_pool(before)
    assert list(map(int, found)) == [999, 4]
    assert pool.max_memory() < 100_000
