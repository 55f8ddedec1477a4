"""Random nested columns, written to Parquet, give the values that each reader itself holds."""

import datetime as dt

import numpy as np
import pytest

import ndsift

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")
ak = pytest.importorskip("awkward")

# Each type, the values to draw from, and what fills a null.
ITEMS = [
    (pa.int64(), [2**53 + 1, -5, 0], 7),
    (pa.uint64(), [2**64 - 1, 3, 0], 7),
    (pa.int8(), [-128, 3, 0], 7),
    (pa.float32(), [1.5, -0.25, 0.0], 7.0),
    (pa.bool_(), [True, False], True),
    (pa.string(), ["é", "", "a\0"], "none"),
    (pa.binary(), [b"\0", b"", b"a\0"], b"none"),
    (
        pa.timestamp("us"),
        [dt.datetime(2021, 1, 2), dt.datetime(1960, 3, 4)],
        dt.datetime(2000, 1, 1),
    ),
]


def from_pandas(entry):
    if isinstance(entry, list | np.ndarray | pd.Series):
        return [
            from_pandas(each) for each in (entry if isinstance(entry, list) else entry.tolist())
        ]
    return None if entry is pd.NA else entry


def from_awkward(entry):
    if isinstance(entry, list):
        return list(map(from_awkward, entry))
    return entry.item() if isinstance(entry, np.generic) else entry


READERS = {
    "pyarrow": (lambda file: pq.read_table(file)["x"], lambda column: column.to_pylist()),
    "pandas": (lambda file: pd.read_parquet(file)["x"], from_pandas),
    "pandas on Arrow": (
        lambda file: pd.read_parquet(file, dtype_backend="pyarrow")["x"],
        lambda column: pa.array(column).to_pylist(),
    ),
    "Polars": (lambda file: pl.read_parquet(file)["x"], lambda column: column.to_list()),
    "Awkward": (
        lambda file: ak.from_parquet(file)["x"],
        lambda column: from_awkward(column.to_list()),
    ),
}


def draw(rng, depth, values, nulls):
    if rng.random() < nulls:
        return None
    if depth == 0:
        return values[rng.integers(len(values))]
    return [draw(rng, depth - 1, values, nulls) for _ in range(rng.integers(4))]


def filled(entry, depth, fill):
    if depth == 0:
        return fill if entry is None else entry
    return [filled(each, depth - 1, fill) for each in entry or []]


def leaves(entry):
    return [x for each in entry for x in leaves(each)] if isinstance(entry, list) else [entry]


@pytest.mark.parametrize("reader", READERS)
def test_readers_keep_their_own_values(rng, tmp_path, reader):
    read, to_list = READERS[reader]
    clean = refused = 0
    for kind, values, fill in ITEMS * 5:
        depth, nulls = int(rng.integers(1, 4)), rng.choice([0, 0.2])
        # One whole row, so that a reader that drops the types still shows the depth.
        whole = values
        for _ in range(depth - 1):
            whole = [whole]
        rows = [whole, *(draw(rng, depth, values, nulls) for _ in range(9))]
        for _ in range(depth):
            kind = (pa.list_, pa.large_list)[rng.integers(2)](kind)
        pq.write_table(pa.table({"x": pa.array(rows, kind)}), tmp_path / "x.parquet", 4)
        column = read(tmp_path / "x.parquet")
        own = to_list(column)
        wanted = filled(own, depth + 1, fill)
        r = ndsift.asragged(column, fill_value=fill)
        # pandas may already have turned a null into NaN or NaT, and NaT becomes None in a list.
        got = filled(r.to_list(), depth + 1, fill)
        np.testing.assert_equal(got, wanted)
        assert r.ndim == depth + 1
        if None in leaves(own) and not (reader == "pandas" and r.dtype.kind == "M"):
            refused += 1
            with pytest.raises(TypeError, match="has nulls"):
                ndsift.asragged(column)
        elif None not in leaves(own) and reader != "pandas":
            clean += 1
            assert ndsift.take(column, [3, 0], 0).to_list() == [own[3], own[0]]
            if r.dtype.kind != "M":
                assert ndsift.count_nonzero(column) == sum(map(bool, leaves(own)))
        elif not nulls:
            clean += 1
            assert ndsift.asragged(column).to_list() == rows
            assert r.dtype == ndsift.asragged(pa.array(rows, kind)).dtype
    assert min(clean, refused) >= 8
