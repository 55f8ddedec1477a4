"""Building rows out of other rows."""

from typing import Any

import numpy as np

from .. import _core
from .._arguments import checks
from .._arguments.inputs import as_indices
from .._engines import dense
from .._engines.dense.gather import keep_hits
from .._engines.dense.owned import take_owned
from .._types import Array
from .nest import Nest, checked, deepened, offsets_error, require_same_rows, uniform_levels


def expand(
    offsets: Array,
    starts: Array | None,
    *sources: Array,
    repeat: bool = False,
    part: range | None = None,
) -> Array:
    """Fill each row with the items from its start on, or with that one item repeated.

    No ``starts`` means the row's own number, and no ``sources`` gives the items' positions. Two
    sources count as joined. ``part`` picks some of the result.
    """
    part = range(offsets[-1]) if part is None else part
    like = sources[0] if sources else offsets
    result = np.ndarray((len(part), *like.shape[1:]), like.dtype)
    if like.dtype.hasobject:
        positions = expand(offsets, starts, repeat=repeat, part=part)
        take_owned(np.concatenate(sources) if sources[1:] else like, 0, 1, positions, result)
    else:
        _core.copy_spans(sources, offsets, starts, repeat, part.start, result)
    return result


def _spans(offsets: Array, rows: Array, mode: int, items: int) -> tuple[Array, Array]:
    """Return where some rows start, and their offsets when laid end to end."""
    starts = dense.take(offsets[:-1], rows, 0, None, mode).astype(np.int64, copy=False).ravel()
    packed = np.empty(len(starts) + 1, np.int64)
    packed[1:] = dense.take(offsets[1:], rows, 0, None, mode).ravel()
    try:
        _core.offsets_of_spans(starts, items, packed)
    except _core.OutOfBounds as fault:
        row = int(dense.take(np.arange(len(offsets) - 1), rows, 0, None, mode).flat[fault.position])
        raise offsets_error(offsets, row + (0 <= offsets[row] <= items), items) from None
    return starts, packed


def _gather_spans(inner: Nest, starts: Array, offsets: Array, *sources: Array) -> Nest:
    """Return rows that are spans of ``inner``, whose items are ``sources``."""
    levels = [offsets]
    for axis, level in enumerate(inner.levels, 1):
        items = inner.count(axis) if axis < inner.depth else sum(map(len, sources))
        starts, offsets = _spans(level, expand(offsets, starts), _core.STRICT, items)
        levels.append(offsets)
    return Nest(tuple(levels), expand(offsets, starts, *sources), inner.narrow)


def take_rows(nest: Nest, rows: Any, mode: int) -> Nest:
    """Pick rows by indices of one or more dimensions.

    The offsets need not be checked: only the rows picked are read, so a small batch is quick.
    """
    rows = as_indices(rows, "indices")
    if not nest.levels:
        return nest.around(dense.take(nest.values, rows, 0, None, mode))
    starts, offsets = _spans(nest.levels[0], rows, mode, nest.count(1))
    picked = _gather_spans(nest.below(1), starts, offsets, nest.values)
    return picked.under(*uniform_levels(rows.shape))


def joined_levels(nests: list[Nest]) -> tuple[Array, ...]:
    """Return the offsets of checked nests put one after another."""
    levels = []
    for axis in range(nests[0].depth):
        bases = np.cumsum([0] + [nest.count(axis + 1) for nest in nests])
        shifted = [nest.levels[axis][:-1] + bases[k] for k, nest in enumerate(nests)]
        levels.append(np.concatenate([*shifted, bases[-1:]]))
    return tuple(levels)


def choose_rows(condition: Array, x: Nest, y: Nest) -> Nest:
    """Take each row from one of two checked nests of the same depth, dtype and inner shape.

    The outermost offsets of ``y`` are used up.
    """
    x_offsets, y_offsets = x.levels[0], y.levels[0]
    y_offsets += x.count(1)
    starts = dense.where(condition, x_offsets[:-1], y_offsets[:-1], None)
    offsets = np.empty(len(starts) + 1, np.int64)
    dense.where(condition, x_offsets[1:], y_offsets[1:], offsets[1:])
    _core.offsets_of_spans(starts, x.count(1) + y.count(1), offsets)
    inner = Nest(joined_levels([x.below(1), y.below(1)]), x.values, x.narrow and y.narrow)
    return _gather_spans(inner, starts, offsets, x.values, y.values)


def kept_offsets(hits: _core.Hits, offsets: Array) -> Array:
    kept = np.empty(len(offsets), np.int64)
    _core.kept_offsets(hits, offsets, kept)
    return kept


def mask_rows(nest: Nest, mask: Nest) -> Nest:
    """Shrink the last axis that a mask covers. Either may be dense."""
    checks.bool_mask(mask.values.dtype)
    if not 1 <= mask.ndim <= nest.ndim:
        raise ValueError(f"mask has {mask.ndim} dimensions, but needs from 1 to {nest.ndim}")
    axis = mask.ndim - 1
    mask = deepened(checked(mask), axis)
    nest = deepened(checked(nest), axis)
    require_same_rows(nest, mask, axis, ("the array", "mask"))
    hits = _core.Hits(mask.values, mask.values.size)
    if axis == nest.depth:
        kept = Nest((), keep_hits(nest.values, 0, 1, hits, None), nest.narrow)
    else:
        kept = take_rows(nest.below(axis), hits.flat(checks.INT64), _core.STRICT)
    if axis == 0:
        return kept
    return kept.under(*nest.levels[: axis - 1], kept_offsets(hits, nest.levels[axis - 1]))
