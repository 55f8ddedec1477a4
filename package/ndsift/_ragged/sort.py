"""The best k items of each row, and stable sorts within rows."""

from typing import Any

import numpy as np

from .. import _core
from .._backend.cpu import CPU
from .._backend.cpu.base import movers
from .._ragged_layout import Layout
from .._types import INT64, Array
from .reduce import rows_along
from .spans import blocks_by_length, expand


def _search_with_numpy(
    items: Array, offsets: Array, largest: bool, best: Array, values: Array | None, indices: Array
) -> None:
    """Do as `_core.ragged_top_k` does, with the rows of each length as one dense array."""
    for group, block in blocks_by_length(items, offsets):
        k = int(best[group[0] + 1] - best[group[0]])
        indices[best[group, None] + np.arange(k)] = CPU.top_k(block, k, (1,), largest)[1]
    if values is not None:
        starts = expand(best, None, offsets, step=0).reshape(-1, *[1] * (items.ndim - 1))
        movers(items).take_along(items, 0b1, indices + starts, None, values)


def _search_rows(layout: Layout, best: Array, largest: bool, values: Array | None) -> Layout:
    indices = _core.empty((int(best[-1]), *layout.values.shape[1:]), INT64)
    search = _core.ragged_top_k if _core.is_comparable(layout.values) else _search_with_numpy
    search(layout.values, layout.levels[-1], largest, best, values, indices)
    return Layout((*layout.levels[:-1], best), indices, layout.narrow)


def best_of_rows(layout: Layout, k: int, largest: bool) -> tuple[Layout, Layout]:
    """Return the best k values of each innermost row of a checked layout, and their indices."""
    best = layout.levels[-1]
    if k < len(layout.values):
        best = _core.slice_spans(best[:-1], best, slice(k))[1]
    values = _core.empty((int(best[-1]), *layout.values.shape[1:]), layout.dtype)
    indices = _search_rows(layout, best, largest, values)
    return indices.with_values(values), indices


def sort(layout: Layout, axis: Any, descending: bool, *, indices: bool) -> Layout:
    """Sort stably, with NaN last. An ``axis`` of None gives a dense result."""
    rows = rows_along(layout, axis)
    if indices:
        found = _search_rows(rows, rows.levels[-1], descending, None)
    else:
        found, _ = best_of_rows(rows, len(rows.values), descending)
    return found.from_axis(1) if axis is None else found
