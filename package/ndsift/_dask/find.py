"""Finding and selecting by a mask. How many hits a chunk has is unknown until it is computed."""

import math
from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from .._backend.base import Engine
from .._checks import options
from .._ops.find import argwhere, count_nonzero, flatnonzero
from .._ops.select import boolean_mask
from .._types import INT64_MAX, Array, DType, Shape
from .chunks import flat_position, in_c_order, lazy, require_known
from .graph import Graph, chunk
from .layout import located


class Plan(NamedTuple):
    limit: int
    dtype: DType
    flat: bool


def _find(plan: Plan, a: Array) -> Any:
    return (flatnonzero if plan.flat else argwhere)(a, limit=plan.limit, dtype=plan.dtype)


def _in_whole(plan: Plan, found: Array, start: Shape, shape: Shape) -> Any:
    options.index_dtype(plan.dtype, *([math.prod(shape)] if plan.flat else shape))
    if not found.size:
        return found
    return found + np.array(flat_position(start, shape) if plan.flat else start, plan.dtype)


def _first_hits(limit: int, *parts: Array) -> Array:
    return np.concatenate(parts)[:limit]


def _hits(a: Any, most: int, dtype: DType, flat: bool) -> Any:
    a = in_c_order(a, range(a.ndim), "a")
    plan = Plan(most, dtype, flat)
    graph = Graph("flatnonzero" if flat else "argwhere", [a], most, dtype)
    parts = list(located(graph, a, range(a.ndim), _find, _in_whole, plan).values())
    if most < INT64_MAX:
        parts = [graph.fold(_first_hits, most, parts)]
    return graph.array(parts, [(math.nan,) * len(parts), *([] if flat else [(a.ndim,)])], dtype)


def _count(a: Array, axes: Shape) -> Any:
    return count_nonzero(a, axes, keepdims=True)


class Find(Engine):
    def flatnonzero(self, a: Any, limit: int, dtype: DType) -> Any:
        return _hits(a, limit, dtype, True)

    def argwhere(self, a: Any, limit: int, dtype: DType) -> Any:
        return _hits(a, limit, dtype, False)

    def nonzero(self, a: Any, limit: int, dtype: DType) -> tuple[Any, ...]:
        return self.per_axis(self.argwhere(a, limit, dtype).T)

    def count_nonzero(self, a: Any, axes: Shape | None, keepdims: bool) -> Any:
        axes = tuple(range(a.ndim)) if axes is None else axes
        graph = Graph("count_nonzero", [a], axes)
        parts = [graph.task(_count, chunk(a, b), axes) for b in np.ndindex(a.numblocks)]
        chunks = [(1,) * len(sizes) if k in axes else sizes for k, sizes in enumerate(a.chunks)]
        return graph.array(parts, chunks, np.int64).sum(axes, keepdims=keepdims)

    def boolean_mask(self, a: Any, mask: Any, axis: int, out: None) -> Any:
        first, end = axis, axis + mask.ndim
        covered = range(first, end)
        # A mask made from the array itself has its chunks, even if their sizes are not known.
        is_unknown = math.isnan(a.shape[first]) and math.isnan(mask.shape[0])
        is_alike = int(is_unknown and mask.numblocks[0] == a.numblocks[first])
        require_known(mask, range(is_alike, mask.ndim), "mask")
        require_known(a, covered[is_alike:], "a")
        a = in_c_order(a, covered, "a")
        if is_alike:
            mask = in_c_order(mask, range(mask.ndim), "mask")
        else:
            sizes = a.chunks[first:end]
            mask = mask.rechunk(sizes) if isinstance(mask, da.Array) else lazy(mask, sizes)
        graph = Graph("boolean_mask", [a, mask], first)
        parts = [
            graph.task(boolean_mask, chunk(a, block), chunk(mask, block[first:end]), first)
            for block in np.ndindex(a.numblocks)
        ]
        return graph.array(
            parts, [*a.chunks[:first], (math.nan,) * mask.npartitions, *a.chunks[end:]], a.dtype
        )
