"""Concatenating ragged arrays, along any axis."""

import math
from typing import Any

import numpy as np

from .. import _core
from .._checks import options
from .._checks.options import STRICT
from .._ops.select import take
from .._ragged_layout import Layout, checked, deepened, joined_levels, require_same_rows
from .._types import INT64, Array, DType
from .spans import take_rows


def _numbers(counts: list[int]) -> list[Array]:
    """Number the entries of several arrays as if they were joined."""
    return np.split(np.arange(sum(counts)), np.cumsum(counts[:-1], dtype=INT64))


def _row_to_row(levels: list[Array], arrays: list[Array], dtype: DType) -> tuple[Array, Array]:
    """Return the offsets and the items of rows that are each array's own in turn."""
    if dtype.hasobject:
        _core.check_memory(sum(each.size for each in arrays) * dtype.itemsize)
        offsets, order = _row_to_row(levels, _numbers(list(map(len, arrays))), INT64)
        return offsets, take(np.concatenate(arrays, dtype=dtype, casting="unsafe"), order, 0)
    inner, offsets = arrays[0].shape[1:], _core.empty(levels[0].shape, INT64)
    result = _core.empty((sum(map(len, arrays)), *inner), dtype)
    sources = [np.ascontiguousarray(each, dtype) for each in arrays]
    _core.join_rows(sources, levels, math.prod(inner) * dtype.itemsize, offsets, result)
    return offsets, result


def _one_after_another(layouts: list[Layout], dtype: DType) -> Layout:
    whole = [np.array([0, len(layout.values)], INT64) for layout in layouts]
    _, values = _row_to_row(whole, [layout.values for layout in layouts], dtype)
    return Layout(joined_levels(layouts), values)


def concatenate(given: list[Layout], axis: Any, dtype: DType) -> Layout:
    """A dense operand's axes count as ragged wherever another operand's are."""
    ndim, depth = given[0].ndim, max(layout.depth for layout in given)
    if axis is None:
        flat = [Layout((), checked(layout).values.reshape(-1)) for layout in given]
        return _one_after_another(flat, dtype)
    for k, layout in enumerate(given):
        if layout.ndim != ndim:
            raise ValueError(
                f"array 0 has {ndim} dimensions, but array {k} has {layout.ndim}; "
                "for one value per row, add an axis with [:, None]"
            )
    axis = options.axis_index(axis, ndim)
    layouts = [deepened(checked(layout), depth) for layout in given]
    first, narrow = layouts[0], all(layout.narrow for layout in given if layout.levels)
    for k, layout in enumerate(layouts):
        if axis > 0:
            require_same_rows(first, layout, min(axis - 1, depth), ("array 0", f"array {k}"))
        for other in range(depth + 1, ndim):
            if other != axis and layout.shape[other] != first.shape[other]:
                raise ValueError(
                    f"axis {other} has length {first.shape[other]} in array 0, "
                    f"but {layout.shape[other]} in array {k}"
                )
    arrays = [layout.values for layout in layouts]
    if axis == 0:
        joined = _one_after_another(layouts, dtype)
    elif axis > depth:
        values = _core.pooled(np.concatenate, arrays, axis - depth, dtype=dtype, casting="unsafe")
        joined = first.with_values(values)
    else:
        levels = [layout.levels[axis - 1] for layout in layouts]
        if axis == depth:
            offsets, values = _row_to_row(levels, arrays, dtype)
            entries = Layout((), values)
        else:
            offsets, order = _row_to_row(levels, _numbers([x.count(axis) for x in layouts]), INT64)
            in_turn = _one_after_another([x.from_axis(axis) for x in layouts], dtype)
            entries = take_rows(in_turn, order, STRICT)
        joined = entries.grouped_by(*first.levels[: axis - 1], offsets)
    return joined._replace(narrow=narrow)
