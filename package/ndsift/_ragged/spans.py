"""Building rows out of spans: runs of consecutive items, which may overlap and come in any order.

Some spans are given by where each starts, and by the offsets that lay them end to end.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import _core
from .._backend.cpu.base import movers
from .._checks import faults
from .._checks.options import STRICT, Mode
from .._interop.roles import as_indices
from .._ops.select import take
from .._ragged_layout import (
    Layout,
    checked_together,
    deepened,
    joined_levels,
    offsets_error,
    require_same_rows,
    uniform_levels,
    uniform_offsets,
)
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
    if like.dtype.hasobject:
        positions = expand(offsets, starts, step=step, part=part)
        return np.asarray(take(np.concatenate(sources) if sources[1:] else like, positions, 0))
    result = _core.empty((len(part), *like.shape[1:]), like.dtype)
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
    try:
        starts, packed = _core.pick_spans(offsets, rows, mode)
    except _core.OutOfBounds as fault:
        raise faults.in_take(fault, rows, 0, (len(offsets) - 1,)) from None
    try:
        _core.offsets_of_spans(starts, items, packed)
    except _core.OutOfBounds as fault:
        row = int(take(np.arange(len(offsets) - 1), rows, 0, None, mode).flat[fault.position])
        raise offsets_error(offsets, row + (0 <= offsets[row] <= items), items) from None
    return starts, packed


def _gather_spans(inner: Layout, starts: Array, offsets: Array, *sources: Array) -> Layout:
    """Return rows that are spans of ``inner``, whose items are ``sources``."""
    levels = [offsets]
    for axis, level in enumerate(inner.levels, 1):
        items = inner.count(axis) if axis < inner.depth else sum(map(len, sources))
        starts, offsets = spans_of(level, expand(offsets, starts), STRICT, items)
        levels.append(offsets)
    return Layout(tuple(levels), expand(offsets, starts, *sources), inner.narrow)


def take_rows(layout: Layout, rows: Any, mode: Mode) -> Layout:
    """Pick rows by indices of one or more dimensions.

    The offsets need not be checked: only the rows picked are read, so a small batch is quick.
    """
    rows = as_indices(rows, "indices")
    if not layout.levels:
        return layout.with_values(take(layout.values, rows, 0, None, mode))
    starts, offsets = spans_of(layout.levels[0], rows, mode, layout.count(1))
    picked = _gather_spans(layout.from_axis(1), starts, offsets, layout.values)
    return picked.grouped_by(*uniform_levels(rows.shape))


def choose_rows(condition: Array, x: Layout, y: Layout) -> Layout:
    """Take each row from one of two checked layouts of the same depth, dtype and inner shape."""
    flags = np.ascontiguousarray(condition, bool).view(np.uint8)
    starts, offsets = _core.choose_spans(flags, x.levels[0], y.levels[0])
    _core.offsets_of_spans(starts, x.count(1) + y.count(1), offsets)
    inner = Layout(joined_levels([x.from_axis(1), y.from_axis(1)]), x.values, x.narrow and y.narrow)
    return _gather_spans(inner, starts, offsets, x.values, y.values)


def checked_with_mask(layout: Layout, mask: Layout) -> tuple[Layout, Layout]:
    """Check that a mask has the rows of a layout, and give both a level for each axis it covers."""
    if not 1 <= mask.ndim <= layout.ndim:
        raise ValueError(f"mask has {mask.ndim} dimensions, but needs from 1 to {layout.ndim}")
    for axis, (own, given) in enumerate(zip(layout.shape[1:], mask.shape[1:], strict=False), 1):
        if own != given and None not in (own, given):
            raise ValueError(f"axis {axis} has length {own} in the array, but {given} in mask")
    layout, mask = checked_together(layout, mask)
    layout, mask = deepened(layout, mask.ndim - 1), deepened(mask, mask.ndim - 1)
    require_same_rows(layout, mask, mask.depth, ("the array", "mask"))
    return layout, mask


def mask_rows(layout: Layout, mask: Layout) -> Layout:
    """Shrink the last axis that a mask covers. Either may be dense."""
    layout, mask = checked_with_mask(layout, mask)
    axis = mask.depth
    hits = _core.find_hits(mask.values, mask.values.size)
    if axis == layout.depth:
        items = _core.empty((hits.count, *layout.values.shape[1:]), layout.dtype, layout.values)
        movers(layout).boolean_mask(layout.values, 0, 1, hits, items)
        kept = Layout((), items, layout.narrow)
    else:
        kept = take_rows(layout.from_axis(axis), hits.flat(INT64), STRICT)
    if axis == 0:
        return kept
    return kept.grouped_by(
        *layout.levels[: axis - 1], _core.kept_offsets(hits, layout.levels[axis - 1])
    )
