"""The best k of each row, and with all of them, each row's stable order."""

from typing import Any

import numpy as np

from ... import _core
from ..._backend import top_k as dense
from ..._backend.base import Composite
from ..._backend.cpu import CPU
from ..._checks import options
from ..._nest import Nest, checked, offsets_of_lengths, require_row_axis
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


def _search_rows(nest: Nest, best: Array, largest: bool, values: Array | None) -> Nest:
    indices = _core.empty((int(best[-1]), *nest.values.shape[1:]), INT64)
    search = _core.ragged_top_k if dense.has_kernel(nest.values) else _search_with_numpy
    search(nest.values, nest.levels[-1], largest, best, values, indices)
    return Nest((*nest.levels[:-1], best), indices, nest.narrow)


def argsort_rows(nest: Nest, descending: bool) -> Nest:
    """Return the stable order within each innermost row of a checked nest, with NaN last."""
    return _search_rows(nest, nest.levels[-1], descending, None)


def best_of_rows(nest: Nest, k: int, largest: bool) -> tuple[Nest, Nest]:
    """Return the best k values of each innermost row of a checked nest, and their indices."""
    best = nest.levels[-1]
    if k < len(nest.values):
        lengths = np.diff(best)
        best = offsets_of_lengths(np.minimum(lengths, k, out=lengths))
    values = _core.empty((int(best[-1]), *nest.values.shape[1:]), nest.dtype)
    indices = _search_rows(nest, best, largest, values)
    return indices.around(values), indices


class TopK(Composite):
    def top_k(self, a: Nest, k: int, axes: Shape | None, largest: bool) -> tuple[Any, Any]:
        nest = checked(a)
        if axes is None:
            dense.require_enough(k, nest.values.size)
            return dense.top_k(nest.values, k, options.axis_bits(None, nest.values.ndim), largest)
        require_row_axis(nest, axes)
        values, indices = best_of_rows(nest, k, largest)
        return wrap(values), wrap(indices)
