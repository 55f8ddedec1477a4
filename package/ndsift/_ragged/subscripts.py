"""Subscripts that reach inside the rows, such as ``r[rows, a:b]``.

Only the way a subscript is written decides whether it gives a view, and never the numbers in it.
So ``r[:, k:]`` is a copy even when k is 0, and ``r[::step]`` even when the step is 1.
"""

from typing import Any

import numpy as np

from .. import _core
from .._checks import options
from .._checks.options import FROM_END
from .._interop.roles import as_indices
from .._ops.find import flatnonzero
from .._ragged_layout import Layout, checked
from .._types import INT64, Array
from .spans import expand, spans_of, take_rows
from .storage import operand

ALL = slice(None)
_NEW_AXIS = "None can add an axis only after the ragged ones, as in r[..., None]"


def per_axis(subscript: Any, ndim: int) -> list[Any]:
    """Return a key for every axis, with any ``...`` spelled out and any None kept."""
    keys = subscript if isinstance(subscript, tuple) else (subscript,)
    ellipses = [k for k, key in enumerate(keys) if key is ...]
    given = sum(key is not None for key in keys) - len(ellipses)
    if len(ellipses) > 1:
        raise IndexError("a subscript can have only one ellipsis")
    if given > ndim:
        raise IndexError(f"there are {given} subscripts for {ndim} dimensions")
    at = ellipses[0] if ellipses else len(keys)
    filled = [*keys[:at], *[ALL] * (ndim - given), *keys[at + 1 :]]
    if filled[0] is None:
        raise TypeError(_NEW_AXIS)
    return filled


def is_number(key: Any) -> bool:
    return hasattr(key, "__index__") and not getattr(key, "ndim", 0)


def numbers_in(rows: range) -> Array:
    return np.arange(rows.start, rows.stop, rows.step) if len(rows) > 1 else np.array(rows, INT64)


def rows_picked(key: Any, count: int) -> Array | None:
    """Return the numbers of the rows that the first of several keys picks, or None for all."""
    if isinstance(key, slice):
        return None if takes_all(key) else numbers_in(range(count)[key])
    picks = operand(key, "the subscript")
    if picks.ndim != 1:
        raise TypeError(f"beside other subscripts, the rows need one dimension, not {picks.ndim}")
    if picks.dtype.kind != "b":
        return as_indices(key if isinstance(key, list) else picks.values, "the subscript")
    if len(picks.values) != count:
        raise ValueError(f"the array has {count} rows, but mask has {len(picks.values)}")
    return flatnonzero(picks.values)


def takes_all(key: Any) -> bool:
    return isinstance(key, slice) and key.start is key.stop is key.step is None


def is_view(keys: list[Any], depth: int) -> bool:
    """Whether the keys pick consecutive rows, and leave every ragged axis whole."""
    is_consecutive = isinstance(keys[0], slice) and keys[0].step is None
    return is_consecutive and all(map(takes_all, keys[1 : depth + 1]))


def _basic(key: Any, axis: int, depth: int) -> Any:
    if isinstance(key, slice) or (key is None and axis > depth):
        return key
    if key is None:
        raise TypeError(_NEW_AXIS)
    if getattr(key, "ndim", 0) or isinstance(key, list | tuple):
        raise TypeError(
            "after the first, a subscript must be an integer or a slice; "
            "for indices within rows use take_along_axis, and for a mask r[mask]"
        )
    return options.integer(key, "a subscript")


def _inside(layout: Layout, rows: Array | None, keys: list[Any], axis: int) -> Layout:
    if not layout.levels:
        items = layout.with_values(layout.values[(ALL, *keys)])
        return items if rows is None else take_rows(items, rows, FROM_END)
    key, *rest = keys
    below = layout.from_axis(1)
    if rows is None and takes_all(key):
        return _inside(below, None, rest, axis + 1).grouped_by(layout.levels[0])
    level = layout.levels[0]
    starts, offsets = (
        (level[:-1], level) if rows is None else spans_of(level, rows, FROM_END, layout.count(1))
    )
    if isinstance(key, slice):
        firsts, packed, step = _core.slice_spans(starts, offsets, key)
        if below.levels:
            entries = expand(packed, firsts, step=step)
            return _inside(below, entries, rest, axis + 1).grouped_by(packed)
        parts = expand(packed, firsts, below.values[(ALL, *rest)], step=step)
        return below.with_values(parts).grouped_by(packed)
    try:
        firsts = _core.index_spans(starts, offsets, as_indices(key, "a subscript"))
    except _core.OutOfBounds as fault:
        bad = fault.position
        row = f"row {bad if rows is None else rows[bad]}" if axis == 1 else f"a row on axis {axis}"
        length = offsets[bad + 1] - offsets[bad]
        raise IndexError(
            f"the index {key} is out of bounds for {row} with length {length}"
        ) from None
    return _inside(below, firsts, rest, axis + 1)


def inside_rows(layout: Layout, rows: Array | None, keys: list[Any]) -> Layout:
    """Apply keys to the axes after the first, in the given rows or in all.

    Only what the result holds is read, so the offsets need not be checked.
    """
    keys = [_basic(key, axis, layout.depth) for axis, key in enumerate(keys, 1)]
    return _inside(checked(layout) if rows is None else layout, rows, keys, 1)
