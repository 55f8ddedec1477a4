"""Operands that their library would pair by label are never paired by position in silence."""

import numpy as np
import pytest

import ndsift

pd = pytest.importorskip("pandas")
xr = pytest.importorskip("xarray")

# Each pairs two operands of the items 1, 0, 2.
PAIRS = {
    "boolean_mask": lambda a, b: ndsift.boolean_mask(a, b > 0),
    "where": lambda a, b: ndsift.where(a, b, 0),
    "where's choices": lambda a, b: ndsift.where([True, False, True], a, b),
    "where_rows": lambda a, b: ndsift.where_rows(a, 0, b),
    "ravel_multi_index": lambda a, b: ndsift.ravel_multi_index((a, b), (3, 3)),
    "scatter": lambda a, b: ndsift.scatter(a, b, 3),
    "put_along_axis": lambda a, b: (ndsift.put_along_axis(x := np.zeros(3), a, b, 0), x)[1],
    "permute_together": lambda a, b: ndsift.permute_together(a, b, seed=1),
    "compare": lambda a, b: ndsift.compare(a, "<", b),
    "choice": lambda a, b: ndsift.choice(a, 5, p=b, seed=1),
    "tf.where": lambda a, b: ndsift.tf.where(a > 0, b, b),
}
ITEMS = np.array([1, 0, 2])


@pytest.mark.parametrize("call", PAIRS.values(), ids=PAIRS)
def test_labels_must_line_up(call):
    for hold in pd.Series, lambda x, labels: xr.DataArray(x, {"t": labels}):
        a = hold(ITEMS, [5, 6, 7])
        for b in hold(ITEMS, [5, 6, 7]), ITEMS:
            np.testing.assert_array_equal(call(a, b), call(ITEMS, ITEMS))
        with pytest.raises(ValueError, match=r"labels of .* do not line up"):
            call(a, hold(ITEMS, [7, 6, 5]))
    with pytest.raises(ValueError, match=r"dimension '[tx]' of"):
        call(xr.DataArray(ITEMS, dims="t"), xr.DataArray(ITEMS, dims="x"))


def test_dimension_names_follow_the_axes_that_are_paired():
    grid = xr.DataArray(np.arange(4).reshape(2, 2), dims=("y", "x"))
    along_y = xr.DataArray([True, False], dims="y")
    assert ndsift.boolean_mask(grid, along_y).tolist() == [[0, 1]]
    assert ndsift.where_rows(along_y, grid, 9).tolist() == [[0, 1], [9, 9]]
    assert ndsift.permute_together(grid.T, along_y, axis=-1, seed=1)[0].shape == (2, 2)
    best = xr.DataArray([[1], [0]], dims=("y", "rank"))
    assert ndsift.take_along_axis(grid, best, 1).tolist() == [[1], [2]]
    for call in (
        lambda: ndsift.boolean_mask(grid, along_y, 1),
        lambda: ndsift.where(along_y, grid, 9),
        lambda: ndsift.where(grid, grid.T, 9),
        lambda: ndsift.take_along_axis(grid, best.rename(y="x"), 1),
    ):
        with pytest.raises(ValueError, match="would be paired with"):
            call()


def test_indices_are_positions():
    series = pd.Series([10, 20, 30], [2, 1, 0])
    assert ndsift.take(series, pd.Series([0])).tolist() == series.take([0]).tolist()


def test_an_xarray_is_not_read_as_the_table_that_it_offers():
    grid = xr.DataArray(np.arange(6).reshape(2, 3) * 1j, dims=("y", "x"), name=3)
    flags = xr.DataArray([True, False, True], dims="x")
    assert ndsift.where(flags, grid, 0).tolist() == grid.where(flags, 0).values.tolist()
    assert ndsift.take(grid.stack(z=("y", "x")), [4]).tolist() == [4j]
    assert ndsift.asragged([[grid[0, 1]], []]).to_list() == [[1j], []]


def test_put_masked_pairs_its_values_with_the_selected_labels():
    pd, xr = pytest.importorskip("pandas"), pytest.importorskip("xarray")
    a, mask = np.zeros(3), pd.Series([True, False, True])
    ndsift.put_masked(a, mask, pd.Series([1.0, 2.0], index=[0, 2]))
    with pytest.raises(ValueError, match="do not line up"):
        ndsift.put_masked(a, mask, pd.Series([3.0, 4.0], index=[2, 0]))
    assert a.tolist() == [1, 0, 2]
    grid, flags = np.zeros((3, 2)), xr.DataArray([True, False, True], dims="x")
    ndsift.put_masked(grid, flags, xr.DataArray([[1, 2], [3, 4]], dims=("x", "y")))
    with pytest.raises(ValueError, match="would be paired"):
        ndsift.put_masked(grid, flags, xr.DataArray([[1, 3], [2, 4]], dims=("y", "x")))
    assert grid.tolist() == [[1, 2], [0, 0], [3, 4]]
