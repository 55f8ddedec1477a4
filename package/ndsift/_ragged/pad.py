"""Rows cut and padded into a dense array."""

from typing import Any

import numpy as np

from .. import _core
from .._checks import options
from .._interop.items import as_item
from .._ops.select import take
from .._ragged_layout import Layout, checked
from .._types import SEQUENCES, Array
from .spans import expand

_ZERO = np.zeros((), np.int64)


def _widths(width: Any, depth: int) -> list[int | None]:
    given = width if isinstance(width, SEQUENCES) else [width, *[None] * (depth - 1)]
    if len(given) != depth:
        raise ValueError(f"width has {len(given)} entries, but there are {depth} ragged dimensions")
    widths = [None if each is None else options.integer(each, "width") for each in given]
    if any(each is not None and not 0 <= each < 2**63 for each in widths):
        raise ValueError(f"width = {width} is negative or too large")
    return widths


def _padded(
    values: Array, starts: Array, ends: Array, width: int, fill: Array, left: bool
) -> Array:
    """Return a row for each span of the values, in the shape of ``starts``."""
    inner = values.shape[1:]
    if values.dtype.hasobject:
        kept = _core.offsets_of_lengths(np.minimum(ends - starts, width).ravel())
        items = [expand(kept, starts.ravel(), values), np.broadcast_to(fill, (1, *inner))]
        places = _padded(np.arange(kept[-1]), kept[:-1], kept[1:], width, np.array(kept[-1]), left)
        picked: Array = take(np.concatenate(items), places.reshape(*starts.shape, width), 0)
        return picked
    result = _core.empty((starts.size, width, *inner), values.dtype)
    _core.ragged_pad(values, starts.ravel(), ends.ravel(), fill, left, result)
    return result.reshape(*starts.shape, width, *inner)


def to_dense(layout: Layout, fill_value: Any, width: Any, side: Any) -> Array:
    if not isinstance(side, str) or side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    widths, left = _widths(width, layout.depth), side == "left"
    layout = checked(layout)
    if layout.dtype.kind in "SU" and isinstance(fill_value, str | bytes):
        wide = np.promote_types(layout.dtype, np.array(fill_value, layout.dtype.kind).dtype)
        if wide.itemsize > layout.dtype.itemsize:
            layout = layout.with_values(layout.values.astype(wide))
    fill = as_item(fill_value, layout.dtype, "fill_value")
    starts, ends = layout.levels[0][:-1], layout.levels[0][1:]
    for axis, wanted in enumerate(widths, 1):
        extent = int((ends - starts).max(initial=0)) if wanted is None else wanted
        if axis < layout.depth:
            # An outer axis pads the spans of the next one, with empty spans.
            level = layout.levels[axis]
            starts, ends = [
                _padded(x, starts, ends, extent, _ZERO, left) for x in (level[:-1], level[1:])
            ]
    return _padded(layout.values, starts, ends, extent, fill, left)
