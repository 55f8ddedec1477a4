"""Conversions and results beside the real libraries."""

import numpy as np
import pytest

import ndsift
from ndsift import Ragged, asragged
from support.nested import random_levels, stored_any_way

ROWS = [[1, 2], [], [3, 4, 5], [6]]
SAMPLES = [
    ROWS,
    [[[1.5], []], [], [[2.5, 3.5]]],
    [["to", "bé"], [], [""]],
    [[True], [False, True]],
    [[], []],
]


@pytest.fixture(scope="module")
def pa():
    return pytest.importorskip("pyarrow")


@pytest.fixture(scope="module")
def ak():
    return pytest.importorskip("awkward")


@pytest.fixture(scope="module")
def tf():
    return pytest.importorskip("tensorflow")


@pytest.mark.parametrize("rows", SAMPLES)
def test_arrow_and_polars_round_trips(pa, rows):
    column = pa.array(rows)
    assert asragged(column).to_list() == rows
    assert asragged(column[1:]).to_list() == rows[1:]
    assert asragged(pa.chunked_array([column[1:], column[:0], column])).to_list() == rows[1:] + rows
    exported = asragged(rows)[1:].to_arrow()
    exported.validate(full=True)
    assert exported.to_pylist() == rows[1:]
    assert asragged(pytest.importorskip("polars").Series(column)[1:]).to_list() == rows[1:]


@pytest.mark.parametrize("rows", SAMPLES)
def test_awkward_round_trips(ak, rows):
    assert asragged(ak.Array(rows)).to_list() == rows
    assert asragged(ak.Array(rows)[::-1]).to_list() == rows[::-1]
    assert asragged(rows)[1:].to_awkward().to_list() == rows[1:]


def test_values_are_shared(pa, ak):
    r = asragged(ROWS)
    pl = pytest.importorskip("polars")
    for other in r.to_arrow(), pa.chunked_array([r.to_arrow()]), pl.Series(r.to_arrow()):
        assert np.shares_memory(asragged(other[1:]).values, r.values)
    assert np.shares_memory(asragged(r.to_awkward()[1:]).values, r.values)


def test_inner_dimensions_and_records(pa, ak):
    points = Ragged(np.arange(12, dtype=">i2").reshape(6, 2), [1, 3, 6])
    records = Ragged(np.array([(1, 0.5), (2, 1.5)], [("id", "i2"), ("pt", "f4")]), [0, 0, 2])
    for r in points, records:
        for other in r.to_arrow(), r.to_awkward():
            assert (asragged(other).shape, asragged(other).to_list()) == (r.shape, r.to_list())
    assert asragged(pa.array(ROWS, pa.list_view(pa.int8()))).to_list() == ROWS


@pytest.mark.parametrize("rows", [[[1], None], [[1, None]], [[[1], None]], [["a", None]]])
def test_nulls_are_refused(pa, ak, rows):
    for other in pa.array(rows), ak.Array(rows), pytest.importorskip("polars").Series(rows):
        for call in asragged, ndsift.argwhere:
            with pytest.raises(TypeError, match="has nulls"):
                call(other)


def test_a_null_that_is_sliced_away_is_harmless(pa, ak):
    for other in pa.array([[None], [1]]), ak.Array([[None], [1]]):
        assert asragged(other[1:]).to_list() == [[1]]


def test_functions_take_other_libraries_directly(pa, ak):
    mask = ak.Array(ROWS) > 2
    assert ndsift.boolean_mask(pa.array(ROWS), mask).to_list() == ak.Array(ROWS)[mask].to_list()


def test_tensorflow_conversion(tf):
    tensor = tf.ragged.constant(ROWS)
    assert asragged(tensor).to_list() == ROWS
    assert np.shares_memory(asragged(tensor).values, asragged(tensor).values)
    assert asragged(tf.ragged.constant([["a"], []])).to_list() == [[b"a"], []]
    uniform = tf.RaggedTensor.from_uniform_row_length(tensor, 2)
    assert asragged(uniform).to_list() == uniform.to_list()


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_results_match_tensorflow(tf, rng, depth):
    levels = random_levels(rng, depth, 12)
    x = rng.integers(99, size=levels[-1].sum())
    flat = x > 40, x, -x
    ours = [stored_any_way(rng, levels, each) for each in flat]
    theirs = [tf.RaggedTensor.from_nested_row_lengths(each, levels) for each in flat]
    flags = rng.random(12) < 0.5
    assert np.array_equal(ndsift.tf.where(ours[0]), tf.where(theirs[0]))
    for mine, expected in [
        (ndsift.tf.where(*ours), tf.where(*theirs)),
        (ndsift.tf.where_v1(flags, *ours[1:]), tf.compat.v1.where(flags, *theirs[1:])),
        (ndsift.tf.boolean_mask(ours[1], ours[0]), tf.ragged.boolean_mask(theirs[1], theirs[0])),
        (ndsift.tf.gather(ours[1], [[3, 0]]), tf.gather(theirs[1], [[3, 0]])),
    ]:
        assert mine.to_list() == expected.to_list()


def test_bytes_are_exported_whole(pa, ak):
    values = np.array([b"\0\1\2", b"-", b"a\0b"])[::2]
    records = np.array([(1, each) for each in values], [("i", "i4"), ("s", "S3")])
    for r, expected in [
        (Ragged(values, [0, 2]), [b"\0\1\2", b"a\0b"]),
        (Ragged(records, [0, 2]), [{"i": 1, "s": b"\0\1\2"}, {"i": 1, "s": b"a\0b"}]),
    ]:
        assert r.to_arrow().to_pylist() == r.to_awkward().to_list() == [expected]


def test_nulls_inside_flat_columns_are_refused(pa, ak):
    pl, pc = pytest.importorskip("polars"), pytest.importorskip("pyarrow.compute")
    structs = [{"a": 1}, {"a": None}]
    for column in (
        pl.Series([[1, None], [2, 3]], dtype=pl.Array(pl.Int64, 2)),
        pa.array([0, None]).dictionary_encode(null_encoding="encode"),
        pc.run_end_encode(pa.array([1, None, 3])),
        *(read(structs) for read in (pa.array, pl.Series, ak.Array)),
    ):
        for given in column, [column]:
            with pytest.raises(TypeError, match="has nulls"):
                ndsift.take(given, [0])
    with pytest.raises(TypeError, match="has nulls"):
        asragged([np.array([1]), [None]])


def test_flat_columns_keep_their_values(pa, ak):
    pl = pytest.importorskip("polars")
    for read in pa.array, pl.Series, ak.Array:
        records = ndsift.take(read([{"id": 2**60 + 1, "w": 0.5}]), [0], 0)
        assert (records.dtype.names, records.tolist()) == (("id", "w"), [(2**60 + 1, 0.5)])
        assert ndsift.take(read(["ab", "c\0"]), [1]).tolist() == ["c\0"]
        rows, labels = ndsift.permute_together(read([[1], [2, 3]]), read(["a", "bb"]), seed=1)
        assert rows.lengths.tolist() == list(map(len, labels))
    assert ndsift.take(pl.Series(["a", "b"], dtype=pl.Categorical), [1]).tolist() == ["b"]
    zoned = pa.array([1, 2], pa.timestamp("ms", "Asia/Tokyo"))
    for column in zoned, pl.Series(zoned):
        with pytest.raises(TypeError, match="Asia/Tokyo"):
            ndsift.permutation(column)
