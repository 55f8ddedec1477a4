"""Times, fills and tensors beside a Ragged, and the threaded passes over its offsets."""

import datetime
import operator

import numpy as np
import pytest

import ndsift
from ndsift import Ragged, _core, asragged
from support.runtime import runtime

COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
DATES = np.array(["2020-01-01", "2020-01-02", "NaT", "2020-01-02T00:00:00.000000001"], "M8[ns]")


@pytest.fixture(params=[1, 2, 7, 64])
def any_team(request):
    with runtime(_core.simd_name(), request.param, 200):
        yield


@pytest.mark.parametrize("compare", COMPARISONS)
def test_times_compare_as_in_pandas(compare):
    pd = pytest.importorskip("pandas")
    spans, day = DATES - DATES[0], datetime.datetime(2020, 1, 2)
    for items, others in [
        (DATES, [pd.Timestamp(day), pd.Timestamp(DATES[3]), day, pd.NaT]),
        (DATES, [datetime.datetime(9999, 12, 31), np.datetime64("9999-12-31")]),
        (spans, [pd.Timedelta(spans[3]), datetime.timedelta(1), pd.NaT]),
    ]:
        r, column = Ragged(items, [0, 1, 4]), pd.Series(items)
        for other in others:
            assert compare(r, other).flat_values.tolist() == compare(column, other).tolist()
            assert compare(other, r).flat_values.tolist() == compare(other, column).tolist()


def test_other_operations_with_the_times_of_pandas():
    pd = pytest.importorskip("pandas")
    r, day = Ragged(DATES[[0, 1, 3]], [0, 1, 3]), pd.Timestamp("2020-01-02")
    assert (r - day).to_list() == [[-86400 * 10**9], [0, 1]]
    assert (r + pd.Timedelta(1, "ns") == day + pd.Timedelta(1, "ns")).to_list() == [[0], [1, 0]]
    assert (r == [[day], [day, day]]).to_list() == [[False], [True, False]]
    assert (r < np.array([[day], [day]])).to_list() == [[True], [False, False]]
    assert (r < r.with_flat_values(np.full(3, "9999-12-31", "M8[s]"))).all()
    assert np.isin(r, [day]).to_list() == [[False], [True, False]]
    assert np.maximum(r, day).dtype == r.dtype
    assert ndsift.where(r < day, day, r).dtype == r.dtype
    with pytest.raises(TypeError, match="time zone"):
        r < day.tz_localize("UTC")  # noqa: B015


@pytest.mark.parametrize("dtype", ["?", "i1", ">i4", "u8", "f2", "f4", "c8"])
def test_a_large_comparison_with_a_scalar_agrees_with_numpy(rng, dtype):
    items = (rng.random((2**16 + 3, 4)) * 3).astype(dtype)[:, ::2]
    r = Ragged.from_lengths(items, [5, 0, len(items) - 5])
    items = items.astype(items.dtype.newbyteorder("="))  # NumPy 2.0 crashes on strided items
    for compare in COMPARISONS:
        for scalar in (
            1,
            1.1,
            300,
            -1,
            np.inf if dtype == "c8" else np.nan,
            True,
            np.float64(1.1),
            np.array(2, "u1"),
            1 + 0j,
        ):
            assert np.array_equal(compare(r, scalar).flat_values, compare(items, scalar))
            assert np.array_equal(compare(scalar, r).flat_values, compare(scalar, items))
    assert (r > 1).values.flags.writeable


@pytest.mark.parametrize("dtype", ["U2", ">U2", "S2"])
def test_padding_widens_strings(dtype):
    words = Ragged(np.array(["ab", "c", "de"], dtype), [0, 2, 3])
    for fill in "<pad>", np.str_("<pad>"), b"<pad>":
        assert words.to_dense(fill).astype("U").tolist() == [["ab", "c"], ["de", "<pad>"]]
    assert words.to_dense("-").dtype == words.to_dense().dtype == dtype


def test_a_gradient_is_never_cut_for_ragged_indices():
    torch = pytest.importorskip("torch")
    table, indices = torch.arange(4.0, requires_grad=True), asragged([[0, 3], [3]])
    for call in ndsift.take, lambda *x: ndsift.take_along_axis(*x, None):
        with pytest.raises(TypeError, match=r"ragged indices.*flat_values") as caught:
            call(table, indices)
        assert "detach" not in str(caught.value)
    ndsift.take(table, indices.flat_values).sum().backward()
    assert table.grad.tolist() == [1, 0, 0, 2]
    with torch.no_grad():
        assert ndsift.take(table, indices).to_list() == [[0, 3], [3]]


def test_passes_over_offsets_give_one_result_on_any_team(any_team, rng):
    lengths = rng.integers(7, size=3000) * (rng.random(3000) < 0.8)
    lengths[1234] = 2500
    items, offsets = np.arange(lengths.sum()), np.r_[0, np.cumsum(lengths)]
    r, rows = Ragged(items, offsets), [x.tolist() for x in np.split(items, offsets[1:-1])]
    ids = np.repeat(np.arange(3000), lengths)
    assert Ragged.from_lengths(items, lengths.astype(">i2")).to_list() == rows
    assert Ragged.from_row_ids(items, ids, 3002).to_list() == [*rows, [], []]
    for key in slice(3), slice(1, -1), slice(None, None, -2):
        assert r[:, key].to_list() == [row[key] for row in rows]
    order = rng.integers(3000, size=4000)
    assert r[order].to_list() == [rows[i] for i in order]
    assert r[lengths > 1, -2].tolist() == [row[-2] for row in rows if len(row) > 1]


def test_the_first_bad_row_is_reported_on_any_team(any_team):
    lengths, ids = np.ones(3000, int), np.arange(3000)
    lengths[[1500, 2900]], ids[[1500, 2900]] = -(2**62), 7
    with pytest.raises(ValueError, match=r"lengths\[1500\]"):
        Ragged.from_lengths(ids, lengths)
    lengths[[100, 1500]] = 2**62
    with pytest.raises(ValueError, match=r"lengths\[1500\]"):
        Ragged.from_lengths(ids, lengths)
    with pytest.raises(ValueError, match=r"row_ids\[1500\] = 7"):
        Ragged.from_row_ids(ids, ids)
    with pytest.raises(ValueError, match=r"row_ids\[1400\] = 1400"):
        Ragged.from_row_ids(ids, ids, 1400)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_rows_of_floats_with_ties_and_a_rare_nan(every_runtime, rng, dtype):
    tiny = np.finfo(dtype).smallest_subnormal
    for longest in 4, 14, 33, 240:
        lengths = rng.integers(longest, size=700)
        values = rng.choice([0.0, -0.0, tiny, -tiny, 1, -2, np.inf, -np.inf], 40).astype(dtype)
        values = values[
            np.repeat(rng.integers(37, size=700), lengths) + rng.integers(3, size=lengths.sum())
        ]
        values[rng.integers(len(values), size=2)] = np.nan
        r = Ragged.from_lengths(values, lengths)
        for name in "argmin", "argmax":
            expected = [getattr(np, name)(row) if len(row) else -1 for row in r]
            assert getattr(ndsift, name)(r, 1, empty=-1).tolist() == expected
            numbers = [np.flatnonzero(row == row) for row in r]
            expected = [
                at[getattr(np, name)(row[at])] if len(at) else -1
                for row, at in zip(r, numbers, strict=True)
            ]
            assert getattr(ndsift, name)(r, 1, skipnan=True, empty=-1).tolist() == expected


@pytest.mark.parametrize("dtype", [np.int64, np.int32])
def test_rows_that_were_made_apart_are_compared_in_full(every_runtime, dtype):
    offsets = np.arange(0, 9003, 3)
    a = ndsift.Ragged(np.arange(9000), offsets)
    mask = a.flat_values % 3 > 0
    kept = ndsift.boolean_mask(a, ndsift.Ragged(mask, offsets.astype(dtype)))
    assert kept.to_list() == [[i + 1, i + 2] for i in range(0, 9000, 3)]
    for row in 0, 1023, 2998:
        moved = offsets.astype(dtype)
        moved[row + 1] += 1
        with pytest.raises(ValueError, match=f"row {row} has length 3 in the array, but 4"):
            ndsift.boolean_mask(a, ndsift.Ragged(mask, moved))
