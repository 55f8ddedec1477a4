"""Picking from ragged arrays by mask, by index or by a condition."""

import math
from typing import Any

from ... import _core
from ..._backend.base import Composite
from ..._checks.options import Mode
from ..._ops import along, select, where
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
from ..broadcast import broadcast, parts
from ..spans import choose_rows, mask_rows, take_rows


def _require_first_axis(axis: int, action: str) -> None:
    if axis != 0:
        raise ValueError(f"axis = {axis} is not supported: with ragged rows, {action} on axis 0")


def _within_rows(layout: Layout, picks: Layout, fill_value: Any) -> Array:
    indices, offsets, index_offsets = picks.values, layout.levels[-1], picks.levels[-1]
    try:
        if fill_value is None and indices.ndim == 1 and not layout.dtype.hasobject:
            taken = _core.empty((len(indices), *layout.values.shape[1:]), layout.dtype)
            _core.ragged_take(layout.values, offsets, indices, index_offsets, taken)
            return taken
        positions = _core.empty((indices.size,), INT64)
        _core.ragged_positions(offsets, indices, index_offsets, fill_value is not None, positions)
    except _core.OutOfBounds as fault:
        row, _ = path_to((index_offsets,), fault.position // math.prod(indices.shape[1:]))
        bad = getattr(indices, "given", indices).flat[fault.position]
        raise IndexError(
            f"the index {bad} is out of bounds for {row_name(picks.levels[:-1], row)} "
            f"with length {offsets[row + 1] - offsets[row]}"
        ) from None
    positions = positions.reshape(indices.shape + (1,) * (layout.values.ndim - indices.ndim))
    return along.take_along_axis(layout.values, positions, 0, fill_value=fill_value)


class Select(Composite):
    def boolean_mask(self, a: Layout, mask: Layout, axis: int) -> Any:
        _require_first_axis(axis, "a mask starts")
        return wrap(mask_rows(a, mask))

    def take(self, a: Layout, indices: Layout, axis: int | None, mode: Mode) -> Any:
        layout, picks = a, indices
        try:
            if axis is None:
                taken = select.take(checked(layout).values, picks.values, None, None, mode)
                return wrap(picks.with_values(taken))
            _require_first_axis(axis, "take picks")
            if picks.ndim == 0:
                return wrap(take_rows(layout, picks.values[None], mode))[0]
            rows = take_rows(layout, picks.values, mode)
        except IndexError as error:
            if picks.levels:
                raise IndexError(f"in the flat values of indices, {error}") from None
            raise
        narrow = all(each.narrow for each in (layout, picks) if each.levels)
        return wrap(Layout((*picks.levels, *rows.levels), rows.values, narrow))

    def take_along_axis(self, arr: Layout, indices: Layout, axes: Shape | None, fill: Any) -> Any:
        layout, picks, fill_value = checked(arr), indices, None if fill is None else fill[()]
        if axes is None:
            taken = along.take_along_axis(layout.values, picks.values, None, fill_value=fill_value)
            return wrap(picks.with_values(taken))
        if not layout.levels:
            layout = deepened(layout, max(axes, default=0))
        require_row_axis(layout, axes)
        depth = layout.depth
        # As a search without keepdims gives them, the indices lack the axis.
        one_per_row = picks.depth < depth and picks.ndim in (depth, layout.ndim - 1)
        if not one_per_row and (picks.depth > depth or picks.ndim not in (depth + 1, layout.ndim)):
            raise ValueError(
                f"indices must have one entry or one row for each row along axis {depth}"
            )
        outer = deepened(picks, depth - 1)
        rows = deepened(outer.with_values(outer.values[:, None]) if one_per_row else outer, depth)
        require_same_rows(layout, rows, depth - 1, ("arr", "indices"))
        taken = _within_rows(layout, rows, fill_value)
        if not one_per_row and outer.depth < depth:
            taken = taken.reshape(*outer.values.shape[:2], *taken.shape[1:])
        return wrap(outer.with_values(taken))

    def where(self, condition: Layout, x: Layout, y: Layout, dtype: DType) -> Any:
        rows, operands = broadcast({"condition": condition, "x": x, "y": y})
        result = _core.empty(rows.values.shape, dtype)
        for part in parts(result, operands):
            flags, if_true, if_false = (each.items(part) for each in operands)
            where.where(flags, if_true, if_false, out=result[part.start : part.stop])
        return wrap(rows.with_values(result))

    def where_rows(self, condition: Layout, x: Layout, y: Layout, dtype: DType) -> Any:
        flags = condition.values
        for name, layout in (("x", x), ("y", y)):
            if layout.ndim and layout.count(0) != len(flags):
                raise ValueError(
                    f"condition has {len(flags)} flags, but {name} has {layout.count(0)} rows"
                )
        if x.ndim == 0 or y.ndim == 0:
            per_row = flags.reshape(-1, *(1,) * (x.ndim + y.ndim - 1))
            return self.where(Layout((), per_row), x, y, dtype)
        if x.ndim != y.ndim:
            raise ValueError(f"x has {x.ndim} dimensions, but y has {y.ndim}")
        # Inner dimensions that differ become ragged.
        depth = max(x.depth, y.depth)
        while x.values.shape[depth - x.depth + 1 :] != y.values.shape[depth - y.depth + 1 :]:
            depth += 1
        x, y = (deepened(checked(layout), depth) for layout in (x, y))
        x, y = (layout.with_values(layout.values.astype(dtype, copy=False)) for layout in (x, y))
        return wrap(choose_rows(flags, x, y))
