"""Building rows out of other rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import _core
from .._backend import owned
from .._backend.cpu import CPU
from .._checks import faults
from .._checks.options import STRICT, Mode
from .._interop.roles import as_indices
from .._nest import (
    Nest,
    checked_together,
    deepened,
    joined_levels,
    offsets_error,
    require_same_rows,
    uniform_levels,
    uniform_offsets,
)
from .._ops.select import take
from .._types import INT64, Array


def expand(
    offsets: Array,
    starts: Array | None,
    *sources: Array,
    step: int = 1,
    part: range | None = None,
) -> Array:
    """Fill each row with every ``step``th item from its start on. A step of 0 repeats that one.

    No ``starts`` means the row's own number, and no ``sources`` gives the items' positions. Two
    sources count as joined. ``part`` picks some of the result.
    """
    part = range(offsets[-1]) if part is None else part
    like = sources[0] if sources else offsets
    result = _core.empty((len(part), *like.shape[1:]), like.dtype)
    if like.dtype.hasobject:
        positions = expand(offsets, starts, step=step, part=part)
        owned.gather(np.concatenate(sources) if sources[1:] else like, 0, 1, positions, result)
    else:
        _core.copy_spans(sources, offsets, starts, step, part.start, result)
    return result


def blocks_by_length(values: Array, offsets: Array) -> Iterator[tuple[Array, Array]]:
    """Yield the numbers of the rows of each length, and those rows as one dense array."""
    lengths = np.diff(offsets)
    order = np.argsort(lengths, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1) if len(order) else ():
        length = int(lengths[rows[0]])
        block = expand(uniform_offsets(len(rows), length), offsets[rows], values)
        yield rows, block.reshape(len(rows), length, *values.shape[1:])


def spans_of(offsets: Array, rows: Array, mode: Mode, items: int) -> tuple[Array, Array]:
    """Return where some rows start, and their offsets when laid end to end."""
    starts, packed = _core.empty((rows.size,), INT64), _core.empty((rows.size + 1,), INT64)
    try:
        _core.pick_spans(offsets, rows, mode, starts, packed)
    except _core.OutOfBounds as fault:
        raise faults.in_take(fault, rows, 0, (len(offsets) - 1,)) from None
    try:
        _core.offsets_of_spans(starts, items, packed)
    except _core.OutOfBounds as fault:
        row = int(take(np.arange(len(offsets) - 1), rows, 0, None, mode).flat[fault.position])
        raise offsets_error(offsets, row + (0 <= offsets[row] <= items), items) from None
    return starts, packed


def _gather_spans(inner: Nest, starts: Array, offsets: Array, *sources: Array) -> Nest:
    """Return rows that are spans of ``inner``, whose items are ``sources``."""
    levels = [offsets]
    for axis, level in enumerate(inner.levels, 1):
        items = inner.count(axis) if axis < inner.depth else sum(map(len, sources))
        starts, offsets = spans_of(level, expand(offsets, starts), STRICT, items)
        levels.append(offsets)
    return Nest(tuple(levels), expand(offsets, starts, *sources), inner.narrow)


def take_rows(nest: Nest, rows: Any, mode: Mode) -> Nest:
    """Pick rows by indices of one or more dimensions.

    The offsets need not be checked: only the rows picked are read, so a small batch is quick.
    """
    rows = as_indices(rows, "indices")
    if not nest.levels:
        return nest.around(take(nest.values, rows, 0, None, mode))
    starts, offsets = spans_of(nest.levels[0], rows, mode, nest.count(1))
    picked = _gather_spans(nest.below(1), starts, offsets, nest.values)
    return picked.under(*uniform_levels(rows.shape))


def choose_rows(condition: Array, x: Nest, y: Nest) -> Nest:
    """Take each row from one of two checked nests of the same depth, dtype and inner shape."""
    flags = np.ascontiguousarray(condition, bool).view(np.uint8)
    starts, offsets = _core.empty(flags.shape, INT64), _core.empty((len(flags) + 1,), INT64)
    _core.choose_spans(flags, x.levels[0], y.levels[0], starts, offsets)
    _core.offsets_of_spans(starts, x.count(1) + y.count(1), offsets)
    inner = Nest(joined_levels([x.below(1), y.below(1)]), x.values, x.narrow and y.narrow)
    return _gather_spans(inner, starts, offsets, x.values, y.values)


def kept_offsets(hits: _core.Hits, offsets: Array) -> Array:
    kept = _core.empty(offsets.shape, INT64)
    _core.kept_offsets(hits, offsets, kept)
    return kept


def mask_rows(nest: Nest, mask: Nest) -> Nest:
    """Shrink the last axis that a mask covers. Either may be dense."""
    if not 1 <= mask.ndim <= nest.ndim:
        raise ValueError(f"mask has {mask.ndim} dimensions, but needs from 1 to {nest.ndim}")
    for axis, (own, given) in enumerate(zip(nest.shape[1:], mask.shape[1:], strict=False), 1):
        if own != given and None not in (own, given):
            raise ValueError(f"axis {axis} has length {own} in the array, but {given} in mask")
    axis = mask.ndim - 1
    nest, mask = (deepened(each, axis) for each in checked_together(nest, mask))
    require_same_rows(nest, mask, axis, ("the array", "mask"))
    hits = _core.find_hits(mask.values, mask.values.size)
    if axis == nest.depth:
        items = _core.empty((hits.count, *nest.values.shape[1:]), nest.dtype, nest.values)
        CPU.movers(nest.dtype).boolean_mask(nest.values, 0, 1, hits, items)
        kept = Nest((), items, nest.narrow)
    else:
        kept = take_rows(nest.below(axis), hits.flat(INT64), STRICT)
    if axis == 0:
        return kept
    return kept.under(*nest.levels[: axis - 1], kept_offsets(hits, nest.levels[axis - 1]))
