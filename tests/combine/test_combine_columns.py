"""Combining other libraries' data gives their own answer, or an error that names the cause."""

import numpy as np
import pytest

import ndsift
from support.arrays import assert_same

KEYS = np.array([0, 0, 0, 1, 1, 2])


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.mark.parametrize("op", ["sum", "mean", "min", "max", "argmin", "argmax"])
def test_nan_is_passed_over_as_in_pandas(rng, pd, op):
    column, keys = pd.Series(rng.integers(9, size=500).astype(float)), rng.integers(7, size=500)
    column[rng.random(500) < 0.3] = np.nan
    expected = getattr(column.groupby(keys), op.replace("arg", "idx"))()
    assert_same(ndsift.group_reduce(column, keys, op), expected.to_numpy())


def test_each_column_of_a_table_passes_over_its_own_nan():
    table = pytest.importorskip("xarray").DataArray([[1, np.nan], [np.nan, np.nan], [5, 2.0]])
    assert ndsift.group_reduce(table, [0, 0, 1], "sum").tolist() == [[1, 0], [5, 2]]
    assert ndsift.group_reduce(table, [0, 0, 1], "argmax", empty=-1).tolist() == [[0, -1], [2, 2]]
    with pytest.raises(ValueError, match=r"group \[0\] is empty"):
        ndsift.group_reduce(table, [0, 0, 1], "min")
    with pytest.raises(ValueError, match=r"keys\[1\] = 7"):
        ndsift.group_reduce(table, [0, 7, 1], "min", 2)


def test_a_search_passes_over_nulls(pd):
    pl, pa = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    numbers, words = [1, None, 5, None, 2, None], ["a", None, "e", None, "b", None]
    masked = np.ma.array([1, 9, 5, 9, 2, 9], mask=[each is None for each in numbers])
    for column in pl.Series(numbers), pd.Series(numbers, dtype="Int64"), pa.array(words), masked:
        assert ndsift.group_reduce(column, KEYS, "argmax", empty=-1).tolist() == [2, 4, -1]
        assert ndsift.group_reduce(column, KEYS, "count").tolist() == [2, 1, 0]
    assert ndsift.group_reduce(masked, KEYS, "sum").tolist() == [6, 2, 0]
    assert ndsift.group_reduce(pl.Series([1.0, np.nan, 5.0]), [0] * 3, "max").tolist() == [5]
    assert np.isnan(ndsift.group_reduce(pl.Series([1.0, np.nan, 5.0]), [0] * 3, "sum")).all()


def test_categories_keep_their_declared_order(pd):
    words, order = ["lo", "hi", "mid", "lo", "mid", "hi"], ["lo", "mid", "hi"]
    pl = pytest.importorskip("polars")
    for column in pd.Categorical(words, order, True), pl.Series(words, dtype=pl.Enum(order)):
        assert ndsift.group_reduce(column, KEYS, "max").tolist() == ["hi", "mid", "hi"]
        with pytest.raises(TypeError, match="use group_reduce"):
            ndsift.scatter(KEYS, column, 3, reduce="max")
    falling = pd.Categorical([3, 1, 2, 2, 3, 1], [3, 2, 1], True)
    assert ndsift.group_reduce(falling, KEYS, "min").tolist() == [3, 3, 1]


def test_missing_times_that_numpy_holds_as_objects(pd):
    zoned = pd.Series(pd.to_datetime(["2021", None, "2020", None, "2021", "2019"], utc=True))
    for column in zoned, zoned.dt.tz_convert(None).dt.to_period("D"):
        assert list(ndsift.unique(column, sorted=False)) == list(column.unique())
        assert ndsift.unique(column, return_counts=True)[1].tolist() == [1, 1, 2, 2]
        assert list(ndsift.group_reduce(column, KEYS, "max")) == list(column.groupby(KEYS).max())


def test_unique_strings_with_a_nul_or_a_gap():
    words = np.array(["a\0c", None, "a\0b", "a\0c", None], np.dtypes.StringDType(na_object=None))
    values, counts = ndsift.unique(words, return_counts=True)
    assert (values.tolist(), counts.tolist()) == (["a\0b", "a\0c", None], [1, 2, 2])
    gaps = np.array([np.nan, "b", np.nan], np.dtypes.StringDType(na_object=np.nan))
    assert [len(ndsift.unique(gaps, equal_nan=each)) for each in (True, False)] == [2, 3]


def test_sums_that_would_lose_their_value_are_refused():
    tiny = pytest.importorskip("ml_dtypes").float8_e4m3fn
    for items in np.ones(3, tiny), np.array(["a", "b", "c"]):
        for call in (
            lambda a: ndsift.group_reduce(a, [0, 0, 0], "sum"),
            lambda a: ndsift.scatter([0, 0, 0], a, 1, reduce="sum"),
            lambda a: ndsift.put_along_axis(a, [0, 0, 0], a, 0, reduce="sum"),
        ):
            with pytest.raises(TypeError, match="cannot take the sum"):
                call(items)


def test_the_smallest_floats_of_torch_are_ordered_by_value():
    torch = pytest.importorskip("torch")
    items = torch.tensor([1.0, -3, -2, 0.0, -0.0, 1]).to(torch.float8_e4m3fn)
    assert ndsift.unique(items).float().tolist() == [-3, -2, 0, 1]
    assert ndsift.group_reduce(items, KEYS, "min").float().tolist() == [-3, 0, 1]
    with pytest.raises(TypeError, match="cannot take the sum of items of dtype float8"):
        ndsift.group_reduce(items, KEYS, "sum")


def test_a_gradient_of_empty_is_not_dropped():
    torch = pytest.importorskip("torch")
    with pytest.raises(TypeError, match="scatter_reduce"):
        ndsift.group_reduce(torch.ones(1), [0], "max", 2, empty=torch.ones((), requires_grad=True))


def test_coordinates_of_several_dtypes_with_a_gradient():
    torch = pytest.importorskip("torch")
    keys = torch.tensor([0, 1], dtype=torch.uint16), torch.tensor([1, 1])
    sums = ndsift.group_reduce(torch.ones(2, requires_grad=True), keys, "sum", (2, 2))
    assert sums.tolist() == [[0, 1], [0, 1]]
