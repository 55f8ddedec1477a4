"""Finding and selecting by a mask. How many hits a chunk has is unknown until it is computed."""

import math
from typing import Any

import dask.array as da
import numpy as np

from .._backend.base import Composite
from .._checks import options, shapes
from .._ops.find import argwhere, count_nonzero, flatnonzero
from .._ops.select import boolean_mask
from .._types import INT64_MAX, Array, DType, Shape
from .chunks import blocks, flat_position, in_c_order, require_known
from .graph import Graph, chunk


def _coordinates(a: Array, start: Shape, limit: int, dtype: DType) -> Array:
    found = argwhere(a, limit=limit, dtype=dtype)
    found += np.array(start, dtype)
    return found


def _positions(a: Array, start: int, limit: int, dtype: DType) -> Array:
    found = flatnonzero(a, limit=limit, dtype=dtype)
    found += start
    return found


def _first_hits(limit: int, *parts: Array) -> Array:
    return np.concatenate(parts)[:limit]


def _hits(a: Any, most: int, dtype: DType, flat: bool) -> Any:
    a = in_c_order(a, range(a.ndim), "a")
    options.require_fit(dtype, a.size if flat else max(a.shape, default=0))
    graph = Graph("flatnonzero" if flat else "argwhere", [a], most, dtype)
    parts = []
    for block, start in blocks(a):
        position = flat_position(start, a.shape)
        find, origin = (
            (_positions, min(position, max(a.size - 1, 0))) if flat else (_coordinates, start)
        )
        parts.append(graph.task(find, chunk(a, block), origin, most, dtype))
    if most < INT64_MAX:
        parts = [graph.fold(_first_hits, most, parts)]
    return graph.array(parts, [(math.nan,) * len(parts), *([] if flat else [(a.ndim,)])], dtype)


def _count(a: Array, axes: Shape) -> Any:
    return count_nonzero(a, axes, keepdims=True)


class Find(Composite):
    def flatnonzero(self, a: Any, limit: int, dtype: DType) -> Any:
        return _hits(a, limit, dtype, True)

    def coords(self, a: Any, limit: int, dtype: DType, interleaved: bool) -> Any:
        coords = _hits(a, limit, dtype, False)
        return coords if interleaved else coords.T

    def count_nonzero(self, a: Any, axes: Shape | None, keepdims: bool) -> Any:
        axes = tuple(range(a.ndim)) if axes is None else axes
        graph = Graph("count_nonzero", [a], axes)
        parts = [graph.task(_count, chunk(a, b), axes) for b in np.ndindex(a.numblocks)]
        chunks = [(1,) * len(sizes) if k in axes else sizes for k, sizes in enumerate(a.chunks)]
        return graph.array(parts, chunks, np.int64).sum(axes, keepdims=keepdims)

    def boolean_mask(self, a: Any, mask: Any, axis: int) -> Any:
        first, end = axis, axis + mask.ndim
        covered = range(first, min(end, a.ndim))
        # A mask made from the array itself has its chunks, even if their sizes are not known.
        if not (
            mask.ndim == 1
            and math.isnan(a.shape[first])
            and math.isnan(mask.shape[0])
            and mask.numblocks[0] == a.numblocks[first]
        ):
            require_known(mask, range(mask.ndim), "mask")
            a = in_c_order(a, covered, "a")
            shapes.require_mask_fits(a.shape, mask.shape, first)
            sizes = a.chunks[first:end]
            mask = mask.rechunk(sizes) if isinstance(mask, da.Array) else da.from_array(mask, sizes)
        graph = Graph("boolean_mask", [a, mask], first)
        parts = [
            graph.task(boolean_mask, chunk(a, block), chunk(mask, block[first:end]), first)
            for block in np.ndindex(a.numblocks)
        ]
        return graph.array(
            parts, [*a.chunks[:first], (math.nan,) * mask.npartitions, *a.chunks[end:]], a.dtype
        )
