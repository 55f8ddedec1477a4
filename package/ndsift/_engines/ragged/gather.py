"""Picking from ragged arrays by mask or by index."""

import math
from typing import Any

import numpy as np

from ... import _core
from ..._arguments import checks
from ..._arguments.inputs import as_indices, machine_indices
from ..._ragged.array import operand, wrap
from ..._ragged.nest import Nest, checked, deepened, path_to, require_same_rows
from ..._ragged.spans import mask_rows, take_rows
from ..._types import Array
from .. import dense
from .find import require_no_out, require_row_axis


def _require_first_axis(axis: Any, ndim: int, action: str) -> None:
    if checks.axis_index(axis, ndim) != 0:
        raise ValueError(f"axis = {axis} is not supported: with ragged rows, {action} on axis 0")


def boolean_mask(a: Any, mask: Any, axis: Any, out: Any) -> Any:
    require_no_out(out)
    nest = operand(a, "a")
    _require_first_axis(axis, nest.ndim, "a mask starts")
    flags = operand(mask, "mask")
    if flags.values.size == 0 and (flags.levels or isinstance(mask, list | tuple)):
        flags = flags.around(flags.values.astype(bool))
    return wrap(mask_rows(nest, flags))


def _indices(value: Any) -> Nest:
    """Return checked rows of integers. Rows that are all empty have no dtype of their own."""
    nest = checked(operand(value, "indices"))
    if not nest.levels:
        return nest.around(as_indices(value, "indices"))
    untyped = nest.values.size == 0
    return nest.around(as_indices(nest.values.astype(int) if untyped else nest.values, "indices"))


def take(a: Any, indices: Any, axis: Any, out: Any, mode: int) -> Any:
    require_no_out(out)
    nest, picks = operand(a, "a"), _indices(indices)
    try:
        if axis is None:
            taken = dense.take(checked(nest).values, picks.values, None, None, mode)
            return wrap(picks.around(taken))
        _require_first_axis(axis, nest.ndim, "take picks")
        if picks.ndim == 0:
            return wrap(take_rows(nest, picks.values[None], mode))[0]
        rows = take_rows(nest, picks.values, mode)
    except IndexError as error:
        if picks.levels:
            raise IndexError(f"in the flat values of indices, {error}") from None
        raise
    narrow = all(each.narrow for each in (nest, picks) if each.levels)
    return wrap(Nest((*picks.levels, *rows.levels), rows.values, narrow))


def _positions(nest: Nest, picks: Nest, allow_missing: bool) -> Array:
    indices = picks.values
    positions = np.empty(indices.size, np.int64)
    readable = machine_indices(indices, 0, _core.STRICT)
    try:
        _core.ragged_positions(
            nest.levels[-1], readable, picks.levels[-1], allow_missing, positions
        )
    except _core.OutOfBounds as fault:
        item = fault.position // math.prod(indices.shape[1:])
        *row, _ = path_to(picks.levels, item)
        length = np.diff(nest.levels[-1])[path_to(picks.levels[-1:], item)[0]]
        raise IndexError(
            f"the index {indices.flat[fault.position]} is out of bounds for row "
            f"{row[0] if len(row) == 1 else row} with length {length}"
        ) from None
    return positions.reshape(indices.shape)


def take_along_axis(arr: Any, indices: Any, axis: Any, fill_value: Any) -> Any:
    nest, picks = checked(operand(arr, "arr")), _indices(indices)
    if axis is None:
        return wrap(
            picks.around(dense.take_along_axis(nest.values, picks.values, None, fill_value))
        )
    if not nest.levels:
        nest = deepened(nest, checks.axis_index(axis, nest.ndim))
    require_row_axis(nest, axis)
    depth = nest.depth
    # As a search without keepdims gives them, the indices lack the axis.
    one_per_row = picks.depth < depth and picks.ndim in (depth, nest.ndim - 1)
    if not one_per_row and (picks.depth > depth or picks.ndim not in (depth + 1, nest.ndim)):
        raise ValueError(f"indices must have one entry or one row for each row along axis {depth}")
    outer = deepened(picks, depth - 1)
    rows = deepened(outer.around(outer.values[:, None]) if one_per_row else outer, depth)
    require_same_rows(nest, rows, depth - 1, ("arr", "indices"))
    positions = _positions(nest, rows, fill_value is not None)
    positions = positions.reshape(positions.shape + (1,) * (nest.values.ndim - positions.ndim))
    taken = dense.take_along_axis(nest.values, positions, 0, fill_value)
    if not one_per_row and outer.depth < depth:
        taken = taken.reshape(*outer.values.shape[:2], *taken.shape[1:])
    return wrap(outer.around(taken))
