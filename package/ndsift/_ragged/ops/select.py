"""Picking from ragged arrays by mask, by index or by a condition, and putting back by index."""

import math
from typing import Any

import numpy as np

from ... import _core
from ..._backend.base import Engine
from ..._checks.options import Mode
from ..._ops import along, put, select, where
from ..._ragged_layout import (
    Layout,
    checked,
    deepened,
    path_to,
    require_row_axis,
    require_same_rows,
    row_name,
)
from ..._types import INT64, Array, DType, Shape
from ..array import wrap
from ..assignment import broadcast_items
from ..broadcast import broadcast, parts
from ..spans import choose_rows, mask_rows, take_rows


def _require_first_axis(axis: int, action: str) -> None:
    if axis != 0:
        raise ValueError(f"axis = {axis} is not supported: with ragged rows, {action} on axis 0")


def _index_rows(arr: Layout, indices: Layout, axes: Shape) -> tuple[Layout, Layout]:
    """Give a checked array, and the indices into its rows, the same levels down to the axis."""
    layout = arr if arr.levels else deepened(arr, max(axes, default=0))
    require_row_axis(layout, axes)
    depth = layout.depth
    # As a search without keepdims gives them, the indices lack the axis.
    one_per_row = indices.depth < depth and indices.ndim in (depth, layout.ndim - 1)
    if not one_per_row and (indices.depth > depth or indices.ndim not in (depth + 1, layout.ndim)):
        raise ValueError(f"indices must have one entry or one row for each row along axis {depth}")
    outer = deepened(indices, depth - 1)
    rows = deepened(outer.with_values(outer.values[:, None]) if one_per_row else outer, depth)
    require_same_rows(layout, rows, depth - 1, ("arr", "indices"))
    return layout, rows


def _index_error(position: int, layout: Layout, picks: Layout) -> IndexError:
    indices, offsets = picks.values, layout.levels[-1]
    row, _ = path_to(picks.levels[-1:], position // math.prod(indices.shape[1:]))
    return IndexError(
        f"the index {getattr(indices, 'given', indices).flat[position]} is out of bounds for "
        f"{row_name(picks.levels[:-1], row)} with length {offsets[row + 1] - offsets[row]}"
    )


def _positions(layout: Layout, picks: Layout, allow_missing: bool) -> Array:
    """Return where indices within rows lead among all items, with the dimensions of the items."""
    indices, positions = picks.values, _core.empty((picks.values.size,), INT64)
    try:
        _core.ragged_positions(
            layout.levels[-1], indices, picks.levels[-1], allow_missing, positions
        )
    except _core.OutOfBounds as fault:
        raise _index_error(fault.position, layout, picks) from None
    return positions.reshape(indices.shape + (1,) * (layout.values.ndim - indices.ndim))


def _take_in_rows(layout: Layout, picks: Layout, fill_value: Any) -> Array:
    if fill_value is not None or picks.values.ndim > 1 or layout.dtype.hasobject:
        positions = _positions(layout, picks, fill_value is not None)
        return along.take_along_axis(layout.values, positions, 0, fill_value=fill_value)
    taken = _core.empty((len(picks.values), *layout.values.shape[1:]), layout.dtype)
    try:
        _core.ragged_take(layout.values, layout.levels[-1], picks.values, picks.levels[-1], taken)
    except _core.OutOfBounds as fault:
        raise _index_error(fault.position, layout, picks) from None
    return taken


class Select(Engine):
    def boolean_mask(self, a: Layout, mask: Layout, axis: int, out: None) -> Any:
        _require_first_axis(axis, "a mask starts")
        return wrap(mask_rows(a, mask))

    def take(self, a: Layout, indices: Layout, axis: int | None, mode: Mode, out: None) -> Any:
        try:
            if axis is None:
                taken = select.take(checked(a).values, indices.values, None, None, mode)
                return wrap(indices.with_values(taken))
            _require_first_axis(axis, "take picks")
            if indices.ndim == 0:
                return wrap(take_rows(a, indices.values[None], mode))[0]
            rows = take_rows(a, indices.values, mode)
        except IndexError as error:
            if indices.levels:
                raise IndexError(f"in the flat values of indices, {error}") from None
            raise
        narrow = all(each.narrow for each in (a, indices) if each.levels)
        return wrap(Layout((*indices.levels, *rows.levels), rows.values, narrow))

    def take_along_axis(
        self, arr: Layout, indices: Layout, axes: Shape | None, fill: Any, result: Shape
    ) -> Any:
        layout, picks, fill_value = checked(arr), indices, None if fill is None else fill[()]
        if axes is None:
            taken = along.take_along_axis(layout.values, picks.values, None, fill_value=fill_value)
            return wrap(picks.with_values(taken))
        layout, rows = _index_rows(layout, picks, axes)
        taken = _take_in_rows(layout, rows, fill_value)
        outer = deepened(picks, layout.depth - 1)
        places = outer.values.shape[: outer.values.ndim - rows.values.ndim + 1]
        return wrap(outer.with_values(taken.reshape(places + taken.shape[1:])))

    def put_along_axis(
        self,
        arr: Layout,
        indices: Layout,
        values: Layout,
        axes: Shape | None,
        reduce: Any,
        written: Shape,
    ) -> None:
        if axes is None:
            items = broadcast_items(values, indices)
            return put.put_along_axis(arr.values, indices.values, items, None, reduce=reduce)
        # Only the shape is needed, and merging the axes of the real array could copy it.
        blank = arr.with_values(np.broadcast_to(False, arr.values.shape))
        layout, rows = _index_rows(blank, indices, axes)
        positions = _positions(layout, rows, False)
        inner = np.broadcast_shapes(positions.shape[1:], layout.values.shape[1:])
        places = indices.values.shape[: indices.values.ndim - rows.values.ndim + 1]
        items = broadcast_items(values, indices.with_values(np.broadcast_to(False, places + inner)))
        items = np.broadcast_to(items, places + inner).reshape(len(positions), *inner)
        # A position counts within all the axes of a dense array that its rows were made from.
        merged = tuple(range(layout.depth - arr.depth + 1))
        positions, items = (np.expand_dims(each, merged[1:]) for each in (positions, items))
        return put.put_along_axis(arr.values, positions, items, merged, reduce=reduce)

    def where(
        self, condition: Layout, x: Layout, y: Layout, result: Shape, dtype: DType, out: None
    ) -> Any:
        rows, operands = broadcast({"condition": condition, "x": x, "y": y})
        chosen = _core.empty(rows.values.shape, dtype)
        for part in parts(chosen, operands):
            flags, if_true, if_false = (each.items(part) for each in operands)
            where.where(flags, if_true, if_false, out=chosen[part.start : part.stop])
        return wrap(rows.with_values(chosen))

    def where_rows(self, condition: Layout, x: Layout, y: Layout, dtype: DType) -> Any:
        flags = condition.values
        for name, layout in (("x", x), ("y", y)):
            if layout.ndim and layout.count(0) != len(flags):
                raise ValueError(
                    f"condition has {len(flags)} flags, but {name} has {layout.count(0)} rows"
                )
        if x.ndim == 0 or y.ndim == 0:
            per_row = flags.reshape(-1, *(1,) * (x.ndim + y.ndim - 1))
            return self.where(Layout((), per_row), x, y, (), dtype, None)
        if x.ndim != y.ndim:
            raise ValueError(f"x has {x.ndim} dimensions, but y has {y.ndim}")
        # Inner dimensions that differ become ragged.
        depth = max(x.depth, y.depth)
        while x.values.shape[depth - x.depth + 1 :] != y.values.shape[depth - y.depth + 1 :]:
            depth += 1
        x, y = (deepened(checked(layout), depth) for layout in (x, y))
        x, y = (layout.with_values(layout.values.astype(dtype, copy=False)) for layout in (x, y))
        return wrap(choose_rows(flags, x, y))
