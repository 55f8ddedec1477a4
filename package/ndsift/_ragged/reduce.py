"""Sums, means, extremes and truth, of each row or of all values."""

from typing import Any

import numpy as np

from .. import _core
from .._checks import options
from .._checks.dtypes import native
from .._checks.faults import empty_row
from .._checks.groups import result_dtype
from .._interop.items import as_item
from .._interop.roles import as_testable
from .._ragged_layout import Layout, checked, require_row_axis, row_name
from .._types import ABSENT, INT64, Array, DType


def rows_along(layout: Layout, axis: Any) -> Layout:
    """Return a checked layout whose innermost rows lie along ``axis``. None is one row of all."""
    if axis is None:
        items = checked(layout).values.reshape(-1)
        return Layout((np.array([0, len(items)], INT64),), items)
    require_row_axis(layout, options.axis_indices(axis, layout.ndim))
    return checked(layout)


def in_outer_rows(layout: Layout, results: Array, keepdims: bool) -> Layout:
    return Layout(layout.levels[:-1], results[:, None] if keepdims else results, layout.narrow)


def one_per_row(layout: Layout, dtype: DType = INT64) -> Array:
    return _core.empty((len(layout.levels[-1]) - 1, *layout.values.shape[1:]), dtype)


def lengths(layout: Layout) -> Array:
    """Return the lengths of the rows, in a shape that broadcasts against one result per row."""
    return np.diff(layout.levels[-1]).reshape(-1, *(1,) * (layout.values.ndim - 1))


def _with_numpy(ufunc: np.ufunc, layout: Layout, for_empty: Any) -> Array:
    """Reduce a dtype that no kernel knows. NumPy's reduceat cannot be given an empty row."""
    starts, filled = layout.levels[-1][:-1], np.diff(layout.levels[-1]) > 0
    found = ufunc.reduceat(layout.values, starts[filled])
    of_empty_row = np.zeros((1, *found.shape[1:]), found.dtype)
    if for_empty is not None:
        of_empty_row[...] = for_empty
    return np.concatenate([of_empty_row, found]).take(np.cumsum(filled) * filled, 0)


def counts(layout: Layout) -> Array:
    result = one_per_row(layout)
    _core.ragged_count_nonzero(as_testable(layout.values, "a"), layout.levels[-1], result)
    return result


def _sums_with_numpy(layout: Layout, mean: bool) -> Array:
    totals = _with_numpy(np.add, layout, None)
    if not mean:
        return totals
    means = np.full(totals.shape, np.nan).astype(totals.dtype)
    np.divide(totals, lengths(layout), out=means, where=lengths(layout) > 0, casting="unsafe")
    return means


def _with_empty(results: Array, layout: Layout, empty: Any) -> Array:
    if empty is not ABSENT:
        results[np.diff(layout.levels[-1]) == 0] = as_item(empty, results.dtype, "empty")
    return results


def sums(layout: Layout, mean: bool, dtype: Any = None, empty: Any = ABSENT) -> Array:
    values = layout.values
    if dtype is not None:
        result = sums(layout.with_values(values.astype(dtype, copy=False)), mean)
        result = result.astype(dtype, copy=False)
    elif not _core.is_comparable(values):
        result = _sums_with_numpy(layout, mean)
    elif values.dtype.kind == "b" and not mean:
        result = counts(layout)
    else:
        result = one_per_row(layout, result_dtype("mean" if mean else "sum", values.dtype))
        _core.ragged_sum(values, layout.levels[-1], mean, result)
    return _with_empty(result, layout, empty)


def extremes(layout: Layout, maximum: bool, initial: Any, empty: Any = ABSENT) -> Array:
    values = layout.values
    dtype = native(values[:0]).dtype
    if dtype.kind in "SUT":  # reduceat does not take strings
        _core.check_memory(values.nbytes + 8 * values.size)
        found = extremes(layout.with_values(values.astype(object)), maximum, initial, empty)
        return found.astype(dtype if dtype.kind == "T" else dtype.kind)
    first = None if initial is None else as_item(initial, dtype, "initial")
    if _core.is_ordered(values):
        result = one_per_row(layout, dtype)
        maybe_empty = _core.ragged_extremum(values, layout.levels[-1], maximum, first, result)
    else:
        ufunc = np.maximum if maximum else np.minimum
        result, maybe_empty = _with_numpy(ufunc, layout, first), True
        result = result if first is None else ufunc(result, first)
    is_refused = maybe_empty and first is None and empty is ABSENT
    if is_refused and len(rows := np.flatnonzero(lengths(layout) == 0)):
        raise empty_row(row_name(layout.levels[:-1], int(rows[0])), "max" if maximum else "min")
    return _with_empty(result, layout, empty)
