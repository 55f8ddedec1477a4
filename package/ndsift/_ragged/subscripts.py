"""Subscripts that reach inside the rows, such as ``r[rows, a:b]``.

Only the way a subscript is written decides whether it gives a view, and never the numbers in it.
So ``r[:, k:]`` is a copy even when k is 0, and ``r[::step]`` even when the step is 1.
"""

from typing import Any

import numpy as np

from .. import _core
from .._checks import options
from .._checks.options import FROM_END
from .._interop.read import as_array
from .._interop.roles import as_indices
from .._ops.find import flatnonzero
from .._ragged_layout import Layout, checked, uniform_levels
from .._types import INT64, Array
from .spans import expand, spans_of, take_rows
from .storage import operand

ALL = slice(None)
_BASIC = (int, slice, type(None), type(...))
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


def for_numpy(keys: list[Any]) -> tuple[Any, ...]:
    """Read the arrays among some keys, since NumPy would drop their masks and nulls."""
    return tuple([key if type(key) in _BASIC else _array_key(key) for key in keys])


def _array_key(key: Any) -> Any:
    if is_number(key) and not hasattr(key, "ndim"):
        return key
    array = as_array(key, "a subscript", "truth")
    return array if array.size or hasattr(key, "dtype") else array.astype(INT64)


def rows_picked(key: Any, count: int, any_shape: bool = False) -> Array:
    """Return the numbers of the rows that the first of several keys picks."""
    if isinstance(key, slice):
        rows = range(count)[key]
        return np.arange(rows.start, rows.stop, rows.step) if rows[1:] else np.array(rows, INT64)
    picks = operand(key, "the subscript")
    if picks.ndim != 1 and (picks.dtype.kind == "b" or not any_shape):
        raise TypeError(f"beside other subscripts, the rows need one dimension, not {picks.ndim}")
    if picks.dtype.kind != "b":
        return as_indices(
            key if isinstance(key, list) or picks.levels else picks.values, "the subscript"
        )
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
            "after the first, a subscript must be an integer or a slice, unless it is the columns "
            "of r[rows, columns]; for indices within rows use take_along_axis"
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
    positions = _positions(starts, offsets, as_indices(key, "a subscript"), rows, axis)
    return _inside(below, positions, rest, axis + 1)


def _positions(
    starts: Array, offsets: Array, indices: Array, rows: Array | None, axis: int
) -> Array:
    """Return where an index into each of some rows leads. ``rows`` and ``axis`` serve the error."""
    try:
        return _core.index_spans(starts, offsets, indices)
    except _core.OutOfBounds as fault:
        bad = fault.position
        row = f"row {bad if rows is None else rows[bad]}" if axis == 1 else f"a row on axis {axis}"
        index, length = indices.flat[bad % indices.size], offsets[bad + 1] - offsets[bad]
        raise IndexError(
            f"the index {index} is out of bounds for {row} with length {length}"
        ) from None


def is_paired(keys: list[Any]) -> bool:
    """Whether the first two keys pick entries in pairs, as in ``r[rows, columns]``."""
    return not any(key is None or isinstance(key, slice) for key in keys[:2])


def paired_positions(layout: Layout, rows: Any, columns: Any) -> Array:
    """Return the position of each pair among all entries of axis 1, in the pairs' shape."""
    picks = rows_picked(rows, layout.count(0), any_shape=True), as_indices(columns, "the columns")
    try:
        rows, columns = np.broadcast_arrays(*picks)
    except ValueError as error:
        raise IndexError(f"the rows and the columns do not pair up: {error}") from None
    starts, offsets = spans_of(layout.levels[0], rows, FROM_END, layout.count(1))
    return _positions(starts, offsets, columns.ravel(), rows.ravel(), 1).reshape(rows.shape)


def at_pairs(layout: Layout, keys: list[Any]) -> Layout:
    positions = paired_positions(layout, *keys[:2])
    rest = [_basic(key, axis, layout.depth) for axis, key in enumerate(keys[2:], 2)]
    picked = _inside(layout.from_axis(1), positions.ravel(), rest, 2)
    if picked.levels:
        return picked.grouped_by(*uniform_levels(positions.shape))
    return picked.with_values(picked.values.reshape(positions.shape + picked.values.shape[1:]))


def inside_rows(layout: Layout, rows: Array | None, keys: list[Any]) -> Layout:
    """Apply keys to the axes after the first, in the given rows or in all.

    Only what the result holds is read, so the offsets need not be checked.
    """
    keys = [_basic(key, axis, layout.depth) for axis, key in enumerate(keys, 1)]
    return _inside(checked(layout) if rows is None else layout, rows, keys, 1)
