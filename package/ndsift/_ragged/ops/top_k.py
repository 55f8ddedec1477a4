"""The best k of each row, and with all of them, each row's stable order."""

from typing import Any

import numpy as np

from ... import _core
from ..._backend import top_k as dense
from ..._backend.base import Composite
from ..._backend.cpu import CPU
from ..._checks import options
from ..._ragged_layout import Layout, checked, offsets_of_lengths, require_row_axis
from ..._types import INT64, Array, Shape
from ..array import wrap
from ..spans import blocks_by_length, expand


def _search_with_numpy(
    items: Array, offsets: Array, largest: bool, best: Array, values: Array | None, indices: Array
) -> None:
    """Do as `_core.ragged_top_k` does, with the rows of each length as one dense array."""
    for group, block in blocks_by_length(items, offsets):
        k = int(best[group[0] + 1] - best[group[0]])
        indices[best[group, None] + np.arange(k)] = dense.top_k(block, k, 0b10, largest)[1]
    if values is not None:
        starts = expand(best, None, offsets, step=0).reshape(-1, *[1] * (items.ndim - 1))
        CPU.movers(items.dtype).take_along(items, 0b1, indices + starts, None, values)


def _search_rows(layout: Layout, best: Array, largest: bool, values: Array | None) -> Layout:
    indices = _core.empty((int(best[-1]), *layout.values.shape[1:]), INT64)
    search = _core.ragged_top_k if dense.has_kernel(layout.values) else _search_with_numpy
    search(layout.values, layout.levels[-1], largest, best, values, indices)
    return Layout((*layout.levels[:-1], best), indices, layout.narrow)


def argsort_rows(layout: Layout, descending: bool) -> Layout:
    """Return the stable order within each innermost row of a checked layout, with NaN last."""
    return _search_rows(layout, layout.levels[-1], descending, None)


def best_of_rows(layout: Layout, k: int, largest: bool) -> tuple[Layout, Layout]:
    """Return the best k values of each innermost row of a checked layout, and their indices."""
    best = layout.levels[-1]
    if k < len(layout.values):
        lengths = np.diff(best)
        best = offsets_of_lengths(np.minimum(lengths, k, out=lengths))
    values = _core.empty((int(best[-1]), *layout.values.shape[1:]), layout.dtype)
    indices = _search_rows(layout, best, largest, values)
    return indices.with_values(values), indices


class TopK(Composite):
    def top_k(self, a: Layout, k: int, axes: Shape | None, largest: bool) -> tuple[Any, Any]:
        layout = checked(a)
        if axes is None:
            dense.require_enough(k, layout.values.size)
            return dense.top_k(
                layout.values, k, options.axis_bits(None, layout.values.ndim), largest
            )
        require_row_axis(layout, axes)
        values, indices = best_of_rows(layout, k, largest)
        return wrap(values), wrap(indices)
