"""Sums, means, extremes and truth, of each row or of all values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _core
from .._checks import options
from .._interop.items import as_item
from .._interop.roles import as_testable
from .._nest import Nest, checked, require_row_axis, row_name
from .._types import INT64, Array, DType

_FLOAT64 = np.dtype(np.float64)


def rows_along(nest: Nest, axis: Any) -> Nest:
    """Return a checked nest whose innermost rows lie along ``axis``. None is one row of all."""
    if axis is None:
        items = checked(nest).values.reshape(-1)
        return Nest((np.array([0, len(items)], INT64),), items)
    require_row_axis(nest, options.axis_indices(axis, nest.ndim))
    return checked(nest)


def reduced(
    nest: Nest, axis: Any, keepdims: bool, per_row: Callable[..., Array], *arguments: Any
) -> Nest:
    rows = rows_along(nest, axis)
    results = per_row(rows, *arguments)
    if axis is None:
        return Nest((), results.reshape((1,) * nest.ndim if keepdims else ()))
    return in_outer_rows(rows, results, keepdims)


def in_outer_rows(nest: Nest, results: Array, keepdims: bool) -> Nest:
    return Nest(nest.levels[:-1], results[:, None] if keepdims else results, nest.narrow)


def _native(dtype: DType) -> DType:
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def one_per_row(nest: Nest, dtype: DType = INT64) -> Array:
    return _core.empty((len(nest.levels[-1]) - 1, *nest.values.shape[1:]), dtype)


def _lengths(nest: Nest) -> Array:
    """They broadcast against one result per row."""
    return np.diff(nest.levels[-1]).reshape(-1, *(1,) * (nest.values.ndim - 1))


def _with_numpy(ufunc: np.ufunc, nest: Nest, for_empty: Any) -> Array:
    """Reduce a dtype that no kernel knows. NumPy's reduceat cannot be given an empty row."""
    starts, filled = nest.levels[-1][:-1], np.diff(nest.levels[-1]) > 0
    found = ufunc.reduceat(nest.values, starts[filled])
    spare = np.zeros((1, *found.shape[1:]), found.dtype)
    if for_empty is not None:
        spare[...] = for_empty
    return np.concatenate([spare, found]).take(np.cumsum(filled) * filled, 0)


def counts(nest: Nest) -> Array:
    result = one_per_row(nest)
    _core.ragged_count_nonzero(as_testable(nest.values, "a"), nest.levels[-1], result)
    return result


def any_true(nest: Nest) -> Array:
    return counts(nest) > 0


def all_true(nest: Nest) -> Array:
    everything: Array = counts(nest) == _lengths(nest)
    return everything


def _sums_with_numpy(nest: Nest, mean: bool) -> Array:
    totals = _with_numpy(np.add, nest, None)
    if not mean:
        return totals
    lengths = _lengths(nest)
    means = np.full(totals.shape, np.nan).astype(totals.dtype)
    np.divide(totals, lengths, out=means, where=lengths > 0, casting="unsafe")
    return means


def sums(nest: Nest, mean: bool, dtype: Any = None) -> Array:
    values = nest.values
    if dtype is not None:
        return sums(nest.around(values.astype(dtype, copy=False)), mean).astype(dtype, copy=False)
    kind, own = values.dtype.kind, _native(values.dtype)
    if kind == "b":
        return sums(nest.around(values.astype(np.uint8)), mean) if mean else counts(nest)
    if kind in "mM" or not _core.is_comparable(values):
        return _sums_with_numpy(nest, mean)
    if kind == "c":
        parts = sums(nest.around(values[..., None].view(values.real.dtype)), mean)
        return parts.view(own)[..., 0]
    if kind in "iu":
        own = _FLOAT64 if mean else np.dtype(kind + "8")
    result = one_per_row(nest, own)
    _core.ragged_sum(values, nest.levels[-1], mean, result)
    return result


def extremes(nest: Nest, maximum: bool, initial: Any) -> Array:
    values = nest.values
    dtype = _native(values.dtype)
    if dtype.kind in "SUT":  # reduceat does not take strings
        return extremes(nest.around(values.astype(object)), maximum, initial).astype(
            dtype if dtype.kind == "T" else dtype.kind
        )
    first = None if initial is None else as_item(initial, dtype, "initial")
    if _core.is_ordered(values) and values.dtype.kind != "c":
        result = one_per_row(nest, dtype)
        maybe_empty = _core.ragged_extremum(values, nest.levels[-1], maximum, first, result)
    else:
        ufunc = np.maximum if maximum else np.minimum
        result, maybe_empty = _with_numpy(ufunc, nest, first), True
        result = result if first is None else ufunc(result, first)
    if maybe_empty and first is None and len(empty := np.flatnonzero(_lengths(nest) == 0)):
        which = row_name(nest.levels[:-1], int(empty[0]))
        raise ValueError(
            f"{which} is empty, so it has no {'maximum' if maximum else 'minimum'}; "
            "pass initial= to allow that"
        )
    return result
