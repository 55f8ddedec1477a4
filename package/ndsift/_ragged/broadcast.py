"""Broadcasting ragged, dense and scalar operands against each other."""

import contextlib
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._checks import shapes
from .._checks.options import STRICT
from .._ragged_layout import Layout, checked_together, require_same_level, uniform_offsets
from .._types import Array
from .spans import expand, spans_of


@dataclass(eq=False)
class Operand:
    """An array that is being aligned with the result, one axis at a time from the outermost."""

    name: str
    extents: list[Any]  # for each axis a length, or offsets
    values: Array
    count: int = 1  # how many entries it has on the axis that was aligned last
    # Which of those entries each of the result's comes from, as the arguments of `expand`. It is
    # None while they pair up one to one.
    spread: tuple[Array, Array | None, int] | None = None

    def sources(self) -> Array | None:
        if self.spread is None:
            return None
        offsets, starts, step = self.spread
        return expand(offsets, starts, step=step)

    def items(self, part: range) -> Array:
        """Return its values for some of the result's innermost entries."""
        if self.count == 1:
            return self.values
        if self.spread is None:
            return self.values[part.start : part.stop]
        offsets, starts, step = self.spread
        return expand(offsets, starts, self.values, step=step, part=part)


def _rows_along(operand: Operand, axis: int) -> tuple[Array | None, Array]:
    """Return where the operand's row starts for each of the result's, and their offsets."""
    extent = operand.extents[axis]
    own = uniform_offsets(operand.count, extent) if type(extent) is int else extent
    sources = operand.sources()
    return (None, own) if sources is None else spans_of(own, sources, STRICT, int(own[-1]))


def _require_one_extent(operands: list[Operand], axis: int) -> None:
    """Compare the operands' own lengths on an axis where the result has no rows to compare."""
    extents = [(each.name, each.extents[axis]) for each in operands]
    uniform = [(name, [extent]) for name, extent in extents if type(extent) is int and extent != 1]
    ragged = [(name, np.diff(extent)) for name, extent in extents if type(extent) is not int]
    for first, (length,) in uniform[:1]:
        for name, lengths in [*uniform, *ragged]:
            if other := np.setdiff1d(lengths, [length]).tolist():
                raise ValueError(
                    f"axis {axis} has length {length} in {first}, but {other[0]} in {name}"
                )


def _align_axis(operands: list[Operand], axis: int, levels: list[Array], rows: int) -> Array:
    """Align the operands on an axis, and return the result's offsets on it."""
    if rows == 0:
        _require_one_extent(operands, axis)
    stretched = [
        each for each in operands if type(each.extents[axis]) is int and each.extents[axis] == 1
    ]
    result, first_name = None, ""
    for operand in operands:
        if operand not in stretched:
            starts, offsets = _rows_along(operand, axis)
            if result is None:
                result, first_name = offsets, operand.name
            elif axis == 0 and result[1] != offsets[1]:
                raise ValueError(
                    f"{first_name} has {result[1]} rows, but {operand.name} has {offsets[1]}"
                )
            require_same_level(tuple(levels[1:]), result, offsets, (first_name, operand.name))
            extent = operand.extents[axis]
            operand.count = operand.count * extent if type(extent) is int else int(extent[-1])
            operand.spread = None if starts is None else (result, starts, 1)
    if result is None:
        return uniform_offsets(rows, 1)
    for operand in stretched:
        if operand.count != 1 or any(type(e) is not int or e != 1 for e in operand.extents[axis:]):
            operand.spread = result, operand.sources(), 0
    return result


def _aligned(layouts: dict[str, Layout]) -> tuple[Layout, list[Operand]]:
    ndim = max(layout.ndim for layout in layouts.values())
    depth = max(ndim - layout.values.ndim for layout in layouts.values() if layout.levels)
    operands, inner_shapes = [], []
    for name, layout in layouts.items():
        own = [layout.count(0), *layout.levels, *layout.values.shape[1:]] if layout.ndim else []
        extents: list[Any] = [1] * (ndim - layout.ndim) + own
        operands.append(Operand(name, extents[: depth + 1], layout.values))
        inner_shapes.append(tuple(extents[depth + 1 :]))
    levels: list[Array] = []
    for axis in range(depth + 1):
        levels.append(_align_axis(operands, axis, levels, int(levels[-1][-1]) if levels else 1))
    for operand, inner in zip(operands, inner_shapes, strict=True):
        operand.values = operand.values.reshape(operand.count, *inner)
    inner = shapes.broadcast(inner_shapes, f"the items of {', '.join(layouts)}")
    placeholder = np.broadcast_to(False, (int(levels[-1][-1]), *inner))
    narrow = all(layout.narrow for layout in layouts.values() if layout.levels)
    return Layout(tuple(levels[1:]), placeholder, narrow), operands


def _already_aligned(layouts: dict[str, Layout]) -> tuple[Layout, list[Operand]] | None:
    """Take the usual case quickly: scalars, and arrays that share their rows and their shape."""
    first, *others = [layout for layout in layouts.values() if layout.ndim]
    shape, narrow = first.values.shape, first.narrow
    for layout in others:
        if layout.levels is not first.levels or layout.values.shape != shape:
            return None
        narrow = narrow and layout.narrow
    operands = [
        Operand(name, [], x.values, shape[0] if x.levels else 1) for name, x in layouts.items()
    ]
    return Layout(first.levels, first.values, narrow), operands


def _advice(layouts: dict[str, Layout]) -> str:
    """Say how operands of fewer dimensions would fit as one value per row, if they would."""
    ndim = max(layout.ndim for layout in layouts.values())
    short = [name for name, layout in layouts.items() if 0 < layout.ndim < ndim]
    for names in [*([name] for name in short), short]:
        raised, spellings = dict(layouts), []
        for name in names:
            layout, added = layouts[name], ndim - layouts[name].ndim
            raised[name] = layout.with_values(layout.values[(..., *[None] * added)])
            spellings.append(f"{name}[{', '.join([':'] * layout.ndim + ['None'] * added)}]")
        with contextlib.suppress(ValueError):
            _aligned(raised)
            return f"; for one value per row, index with [:, None]: pass {' and '.join(spellings)}"
    return ""


def broadcast(layouts: dict[str, Layout]) -> tuple[Layout, list[Operand]]:
    """Align operands from the last axis, down to the innermost that is ragged in any.

    Returns the result's rows, around a placeholder of its values' shape.
    """
    layouts = dict(zip(layouts, checked_together(*layouts.values()), strict=True))
    try:
        return _already_aligned(layouts) or _aligned(layouts)
    except ValueError as error:
        raise ValueError(f"{error}{_advice(layouts)}") from None


def parts(result: Array, operands: list[Operand]) -> list[range]:
    """Cut the work, so that an operand with one value per row is never spread out whole."""
    if all(each.spread is None or each.count == 1 for each in operands):
        return [range(len(result))]
    step = 2**21 // max(result.itemsize * math.prod(result.shape[1:]), 1) + 1
    return [range(first, min(first + step, len(result))) for first in range(0, len(result), step)]
