"""Nulls and masked items: false in a mask, NaN in a search, and otherwise an error."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pytest

import ndsift
from ndsift import Mask, asragged, compare
from support.arrays import assert_same
from support.calls import EVERY_CALL, expected, parts

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")


def masked(items):
    stand_in = next(each for each in items if each is not None)
    data = [stand_in if each is None else each for each in items]
    return np.ma.array(np.array(data, pd.Series(data).to_numpy().dtype), mask=pd.isna(items))


def chunked(items):
    array = pa.array(items, pa.uint64() if 2**64 - 1 in items else None)
    return pa.chunked_array([array[:1], array[1:]])


HOLDERS = {
    "arrow": chunked,
    "polars": lambda items: pl.Series(chunked(items)),
    "pandas": lambda items: pd.Series(pd.array(items, "UInt64" if 2**64 - 1 in items else None)),
    "pandas of arrow": lambda items: pd.Series(pd.arrays.ArrowExtensionArray(chunked(items))),
    "masked": masked,
}
each_holder = pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)


@each_holder
def test_a_null_bool_is_false(rng, hold):
    items = [[True, False, None][at] for at in rng.integers(3, size=203)]
    column, flags = hold(items)[3:], np.array([each is True for each in items[3:]])
    assert_same(np.asarray(Mask(column)), flags)
    assert_same(np.asarray(Mask(np.ones(200)) & column), flags)
    assert_same(ndsift.flatnonzero(column), np.flatnonzero(flags))
    assert_same(ndsift.argwhere(column, limit=5), np.argwhere(flags)[:5])
    assert_same(ndsift.boolean_mask(np.arange(200), column), np.flatnonzero(flags))
    assert ndsift.count_nonzero(column) == ndsift.count_nonzero([column]) == flags.sum()


@each_holder
def test_other_nulls_need_a_value(hold):
    flags, numbers = hold([True, None]), hold([1, None])
    for call in (
        lambda: ndsift.where(flags, 1, 2),
        lambda: ndsift.where_rows(flags, [1, 2], 0),
        lambda: ndsift.count_nonzero(numbers),
        lambda: ndsift.take(flags, [0]),
        lambda: ndsift.permutation(numbers),
        lambda: ndsift.argmin([numbers, numbers], 1),
    ):
        with pytest.raises(TypeError, match=r"has nulls|masked array"):
            call()


ASCENDING = [
    [2, 5, 8],
    [0, 2**64 - 2, 2**64 - 1],
    [-(2**63), 2**53 + 1, 2**53 + 2],
    [-np.inf, 0.5, np.inf],
    ["", "a", "b"],
    [Decimal("-1.5"), Decimal("0.5"), Decimal("1e30")],
    [dt.date(1, 1, 1), dt.date(2020, 1, 1), dt.date(9999, 1, 1)],
]


@each_holder
@pytest.mark.parametrize("values", ASCENDING, ids=lambda values: repr(values[2]))
def test_a_search_treats_a_null_as_nan(hold, values):
    low, middle, high = values
    column = hold([None, high, low, None, middle])
    assert (ndsift.argmin(column), ndsift.argmax_coords(column)) == (2, (1,))
    assert ndsift.argmax(column[1:], skipnan=False) == 2
    assert ndsift.argmin(column[:1], empty=-1) == -1
    with pytest.raises(ValueError, match="empty="):
        ndsift.argmin(column[:1])
    best = ndsift.top_k(column, 2)
    assert (best.values.tolist(), best.indices.tolist()) == ([high, middle], [1, 4])
    everything = ndsift.top_k(column, 5, mode="smallest")
    assert everything.indices.tolist() == [2, 4, 1, 0, 3]
    assert everything.values[:3].tolist() == values
    assert pd.isna(everything.values[3:]).all()


def test_the_best_of_integers_with_nulls_are_integers():
    assert_same(ndsift.top_k(pl.Series([None, 8, 2, 5]), 3).values, np.array([8, 5, 2]))
    ranked = ["b", None, "a"]
    for column in pd.Categorical(ranked, ["b", "a"]), pl.Series(ranked, dtype=pl.Enum(["b", "a"])):
        assert ndsift.top_k(column, 2).values.tolist() == ["a", "b"]


def test_nulls_inside_rows():
    for hold in pa.array, pl.Series:
        rows = hold([[3, None, 1], [None, 7]])
        assert ndsift.argmin(rows, 1).tolist() == [2, 1]
        assert ndsift.top_k(rows, 1).values.to_list() == [[3], [7]]
        assert ndsift.top_k(rows, 3, axis=None).values.tolist() == [7, 3, 1]
        assert str(ndsift.top_k(rows, 2).values.to_list()) == "[[3.0, 1.0], [7.0, nan]]"
        flags = hold([[True, None, False], [None, True]])
        assert ndsift.boolean_mask([[1, 2, 3], [4, 5]], flags).to_list() == [[1], [5]]
        with pytest.raises(TypeError, match="has nulls"):
            ndsift.count_nonzero(hold([[True], None]))


def test_awkwards_nulls_need_a_value():
    ak = pytest.importorskip("awkward")
    for call in Mask, ndsift.argmin, lambda a: compare(a, "==", True):
        with pytest.raises(TypeError, match="has nulls"):
            call(ak.Array([True, None]))


class LikeNetcdf:
    def __init__(self, a, mask=False):
        self.kept, self.mask, self.reads = a, mask, 0

    def __array__(self, dtype=None, copy=None):
        self.reads += 1
        return np.ma.array(self.kept, mask=self.mask)


@pytest.mark.parametrize("hold", [np.ma.array, lambda a: np.ma.array(a, mask=False), LikeNetcdf])
def test_a_masked_array_with_nothing_masked_is_its_data(hold):
    for name, call in EVERY_CALL.items():
        for variant in call.each_array_as(hold):
            assert_same(tuple(map(np.asarray, parts(variant()))), expected(name))


def test_masked_arrays_of_several_axes(rng):
    a = np.ma.array(rng.integers(9, size=(6, 7)), mask=rng.random((6, 7)) < 0.3)
    for axis in None, 0, 1:
        assert_same(ndsift.argmax(a, axis), a.argmax(axis))
    assert_same(ndsift.nonzero(a > 3), (a > 3).nonzero())
    assert_same(np.asarray(compare(a, "!=", 3)), (a != 3).filled(False))
    assert_same(np.asarray(compare(a.data, ">=", a[0])), (a.data >= a[0]).filled(False))
    assert asragged(a, fill_value=-1).to_list() == a.filled(-1).tolist()
    assert ndsift.argmin(np.ma.array([1, np.nan], mask=False)) == 1


def test_a_masked_array_is_written_only_if_nothing_is_masked():
    a = np.ma.array(np.arange(9), mask=False)
    ndsift.shuffle(a, seed=1)
    assert_same(a.data, ndsift.permutation(9, seed=1))
    a[0] = np.ma.masked
    with pytest.raises(TypeError, match="masked array"):
        ndsift.shuffle(a)
    records = np.ma.array(np.zeros(2, "i1,f4"))
    assert ndsift.take(records, [1]).tolist() == [(0, 0)]
    records["f1"][0] = np.ma.masked
    with pytest.raises(TypeError, match="masked array"):
        ndsift.take(records, [1])


def test_astropys_masked_arrays():
    pytest.importorskip("astropy")
    from astropy import table, units
    from astropy.utils.masked import Masked

    for hold in Masked, table.MaskedColumn:
        assert ndsift.take(hold([3, 1], mask=[False, False]), [1]).tolist() == [1]
        assert ndsift.argmin(hold([3, 1], mask=[False, True])) == 0
    with pytest.raises(TypeError, match="units"):
        ndsift.take(Masked([1.0] * units.m), [0])


def test_a_stored_variable_is_read_once_and_its_mask_is_not_ignored():
    variable = LikeNetcdf(np.arange(3))
    assert (ndsift.top_k(variable, 1).values.tolist(), variable.reads) == ([2], 1)
    with pytest.raises(TypeError, match=r"a\[...\] is a masked array"):
        ndsift.argmax(LikeNetcdf(np.arange(3), [0, 1, 0]))


@pytest.mark.parametrize("has_nulls", [False, True])
def test_the_owner_finds_the_best_of_long_text(rng, has_nulls):
    for distinct in 1, 5, 1000:
        words = np.array([f"é{each}" for each in rng.integers(distinct, size=400)], object)
        places = np.flatnonzero(rng.random(400) > 0.2 * has_nulls)
        items = [word if at in places else None for at, word in enumerate(words)]
        encoded = pa.array(items).cast(pa.binary())
        for column in chunked(items), pl.Series(items), pd.Series(items, dtype="string"), encoded:
            assert ndsift.argmin(column) == places[words[places].argmin()]
            assert ndsift.argmax(column) == places[words[places].argmax()]
            for mode in "largest", "smallest":
                wanted = places[ndsift.top_k(words[places], 9, mode=mode).indices]
                best = ndsift.top_k(column, 9, mode=mode)
                assert_same(best.indices, wanted)
                assert column is encoded or best.values.tolist() == words[wanted].tolist()
