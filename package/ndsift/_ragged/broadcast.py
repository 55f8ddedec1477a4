"""Broadcasting ragged, dense and scalar operands against each other."""

import contextlib
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core
from .._checks import shapes
from .._nest import Nest, checked_together, require_same_level, uniform_offsets
from .._types import INT64, Array
from .spans import expand


@dataclass
class Operand:
    """An array on its way through the result's axes, from the outermost in."""

    name: str
    extents: list[Any]  # for each axis a length, or offsets
    values: Array
    count: int = 1  # its own entries so far
    # Which of them each of the result's entries is, as the arguments of `expand`. None while they
    # pair up one to one.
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


def _rows_along(operand: Operand, axis: int, rows: int) -> tuple[Array | None, Array]:
    """Return where the operand's row starts for each of the result's, and their offsets."""
    extent = operand.extents[axis]
    own = uniform_offsets(operand.count, extent) if type(extent) is int else extent
    sources = operand.sources()
    if sources is None:
        return None, own
    starts, offsets = own[sources], _core.empty((rows + 1,), INT64)
    offsets[1:] = own[sources + 1]
    _core.offsets_of_spans(starts, int(own[-1]), offsets)
    return starts, offsets


def _require_one_extent(operands: list[Operand], axis: int) -> None:
    """Hold the operands to any uniform length, where the result has no rows to compare."""
    extents = [(each.name, each.extents[axis]) for each in operands]
    uniform = [(name, extent) for name, extent in extents if type(extent) is int and extent != 1]
    for leader, length in uniform[:1]:
        for name, extent in [*uniform, *(x for x in extents if type(x[1]) is not int)]:
            lengths = np.array([extent]) if type(extent) is int else np.diff(extent)
            for other in lengths[lengths != length][:1]:
                raise ValueError(
                    f"axis {axis} has length {length} in {leader}, but {other} in {name}"
                )


def _descend(operands: list[Operand], axis: int, levels: list[Array], rows: int) -> Array:
    """Move the operands through an axis, and return the result's offsets on it."""
    if rows == 0:
        _require_one_extent(operands, axis)
    stretched = [
        each for each in operands if type(each.extents[axis]) is int and each.extents[axis] == 1
    ]
    result, leader = None, ""
    for operand in operands:
        if not any(operand is each for each in stretched):
            starts, offsets = _rows_along(operand, axis, rows)
            if result is None:
                result, leader = offsets, operand.name
            elif axis == 0 and result[1] != offsets[1]:
                raise ValueError(
                    f"{leader} has {result[1]} rows, but {operand.name} has {offsets[1]}"
                )
            require_same_level(tuple(levels[1:]), result, offsets, (leader, operand.name))
            extent = operand.extents[axis]
            operand.count = operand.count * extent if type(extent) is int else int(extent[-1])
            operand.spread = None if starts is None else (result, starts, 1)
    if result is None:
        return uniform_offsets(rows, 1)
    for operand in stretched:
        if operand.count != 1 or any(type(e) is not int or e != 1 for e in operand.extents[axis:]):
            operand.spread = result, operand.sources(), 0
    return result


def _aligned(nests: dict[str, Nest]) -> tuple[Nest, list[Operand]]:
    ndim = max(nest.ndim for nest in nests.values())
    depth = max(ndim - nest.values.ndim for nest in nests.values() if nest.levels)
    operands, inner_shapes = [], []
    for name, nest in nests.items():
        own = [nest.count(0), *nest.levels, *nest.values.shape[1:]] if nest.ndim else []
        extents: list[Any] = [1] * (ndim - nest.ndim) + own
        operands.append(Operand(name, extents[: depth + 1], nest.values))
        inner_shapes.append(tuple(extents[depth + 1 :]))
    levels: list[Array] = []
    for axis in range(depth + 1):
        levels.append(_descend(operands, axis, levels, int(levels[-1][-1]) if levels else 1))
    for operand, inner in zip(operands, inner_shapes, strict=True):
        operand.values = operand.values.reshape(operand.count, *inner)
    inner = shapes.broadcast(inner_shapes, f"the items of {', '.join(nests)}")
    placeholder = np.broadcast_to(False, (int(levels[-1][-1]), *inner))
    narrow = all(nest.narrow for nest in nests.values() if nest.levels)
    return Nest(tuple(levels[1:]), placeholder, narrow), operands


def _already_aligned(nests: dict[str, Nest]) -> tuple[Nest, list[Operand]] | None:
    """Take the usual case quickly: scalars, and arrays that share their rows and their shape."""
    first, *others = [nest for nest in nests.values() if nest.ndim]
    shape, narrow = first.values.shape, first.narrow
    for nest in others:
        if nest.levels is not first.levels or nest.values.shape != shape:
            return None
        narrow = narrow and nest.narrow
    operands = [
        Operand(name, [], x.values, shape[0] if x.levels else 1) for name, x in nests.items()
    ]
    return Nest(first.levels, first.values, narrow), operands


def _advice(nests: dict[str, Nest]) -> str:
    """Say how operands of fewer dimensions would fit as one value per row, if they would."""
    ndim = max(nest.ndim for nest in nests.values())
    short = [name for name, nest in nests.items() if 0 < nest.ndim < ndim]
    for names in [*([name] for name in short), short]:
        raised, spellings = dict(nests), []
        for name in names:
            nest, added = nests[name], ndim - nests[name].ndim
            raised[name] = nest.around(nest.values.reshape(nest.values.shape + (1,) * added))
            spellings.append(f"{name}[{', '.join([':'] * nest.ndim + ['None'] * added)}]")
        with contextlib.suppress(ValueError):
            _aligned(raised)
            return f"; for one value per row, index with [:, None]: pass {' and '.join(spellings)}"
    return ""


def broadcast(nests: dict[str, Nest]) -> tuple[Nest, list[Operand]]:
    """Align operands from the last axis, down to the innermost that is ragged in any.

    Returns the result's rows, around a placeholder of its values' shape.
    """
    nests = dict(zip(nests, checked_together(*nests.values()), strict=True))
    try:
        return _already_aligned(nests) or _aligned(nests)
    except ValueError as error:
        raise ValueError(f"{error}{_advice(nests)}") from None


def parts(result: Array, operands: list[Operand]) -> list[range]:
    """Cut the work, so that an operand with one value per row is never spread out whole."""
    if all(each.spread is None or each.count == 1 for each in operands):
        return [range(len(result))]
    step = 2**21 // max(result.itemsize * math.prod(result.shape[1:]), 1) + 1
    return [range(first, min(first + step, len(result))) for first in range(0, len(result), step)]
