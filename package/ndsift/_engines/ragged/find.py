"""Searches in ragged arrays."""

from typing import Any

import numpy as np

from ... import _core
from ..._arguments import checks
from ..._core import rows
from ..._ragged.array import operand, wrap
from ..._ragged.nest import Nest, checked, path_to, uniform_offsets
from ..._ragged.spans import expand
from ..._types import Array
from .. import dense
from ..dense.extremum import empty_slices
from ..dense.find import testable
from ..dense.numpy_search import search_with_numpy


def require_row_axis(nest: Nest, axis: Any) -> None:
    if isinstance(axis, tuple | list) or checks.axis_index(axis, nest.ndim) != nest.depth:
        raise ValueError(
            f"axis = {axis} is not supported for this ragged array; name the innermost ragged "
            f"axis, {nest.depth}, to work per row, or None for all values"
        )


def require_no_out(out: Any) -> None:
    if out is not None:
        raise TypeError("out is not supported with ragged arguments")


def _coordinates(a: Any, limit: Any, dtype: Any, interleaved: bool) -> Array:
    nest = checked(operand(a, "a"))
    if dtype is not np.intp:
        longest = [int(np.diff(offsets).max(initial=0)) for offsets in nest.levels]
        dtype = checks.index_dtype(dtype, max(nest.count(0), *longest, *nest.values.shape[1:]))
    hits = _core.Hits(testable(nest.values, "a"), checks.hit_limit(limit))
    coords = np.empty((hits.count, nest.ndim) if interleaved else (nest.ndim, hits.count), dtype)
    _core.ragged_coords(hits, nest.levels, nest.values.shape, interleaved, coords)
    return coords


def argwhere(a: Any, limit: Any, dtype: Any) -> Array:
    return _coordinates(a, limit, dtype, True)


def nonzero(a: Any, limit: Any, dtype: Any) -> tuple[Array, ...]:
    return rows(_coordinates(a, limit, dtype, False))


def _per_row(nest: Nest) -> Array:
    return np.empty((nest.count(nest.depth - 1), *nest.values.shape[1:]), np.int64)


def _in_outer_rows(nest: Nest, results: Array, keepdims: bool) -> Any:
    return wrap(Nest(nest.levels[:-1], results[:, None] if keepdims else results, nest.narrow))


def _overall(nest: Nest, result: Any, keepdims: bool) -> Any:
    return np.full((1,) * nest.ndim, result) if keepdims else np.int64(result)


def count_nonzero(a: Any, axis: Any, keepdims: bool) -> Any:
    nest = checked(operand(a, "a"))
    if axis is None:
        return _overall(nest, dense.count_nonzero(nest.values, None, False), keepdims)
    require_row_axis(nest, axis)
    counts = _per_row(nest)
    _core.ragged_count_nonzero(testable(nest.values, "a"), nest.levels[-1], counts)
    return _in_outer_rows(nest, counts, keepdims)


def _search_rows_with_numpy(
    values: Array, offsets: Array, maximum: bool, skipnan: bool, found: Array
) -> bool:
    """Search the rows of each length as one dense array, for dtypes that only NumPy can order."""
    lengths = np.diff(offsets)
    order = np.argsort(lengths, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1) if len(order) else ():
        length = int(lengths[group[0]])
        block = expand(uniform_offsets(len(group), length), offsets[group], values)
        part = found[group]
        search_with_numpy(
            block.reshape(len(group), length, *values.shape[1:]), 0b10, maximum, skipnan, part
        )
        found[group] = part
    return bool((found < 0).any())


def arg_extremum(
    a: Any, axis: Any, out: Any, keepdims: bool, maximum: bool, skipnan: bool, empty: Any
) -> Any:
    require_no_out(out)
    nest = checked(operand(a, "a"))
    if axis is None:
        flat = dense.arg_extremum(nest.values, None, None, False, maximum, skipnan, empty)
        return _overall(nest, flat, keepdims)
    require_row_axis(nest, axis)
    empty = empty if empty is None else checks.empty_result(empty)
    search = _core.ragged_arg_extremum if _core.is_ordered(nest.values) else _search_rows_with_numpy
    found = _per_row(nest)
    if search(nest.values, nest.levels[-1], maximum, skipnan, found) and empty != -1:
        if empty is None:
            row = path_to(nest.levels[:-1], int(np.argwhere(found < 0)[0, 0]))
            raise checks.nothing_to_choose(f"row {row[0] if len(row) == 1 else row} of a")
        found[empty_slices(found, empty)] = empty
    return _in_outer_rows(nest, found, keepdims)


def arg_extremum_coords(
    a: Any, axis: Any, keepdims: bool, maximum: bool, skipnan: bool, empty: Any
) -> tuple[Any, ...]:
    if axis is not None:
        raise ValueError("on a ragged array axis must be None; per row, use argmin or argmax")
    nest = checked(operand(a, "a"))
    empty = empty if empty is None else checks.empty_result(empty)
    none = None if empty is None else -1
    item, *inner = dense.arg_extremum_coords(nest.values, None, False, maximum, skipnan, none)
    coords = [empty] * nest.ndim if item < 0 else [*path_to(nest.levels, int(item)), *inner]
    return tuple(_overall(nest, coord, keepdims) for coord in coords)
