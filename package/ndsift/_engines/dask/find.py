"""Finding and selecting by a mask. How many hits a chunk has is unknown until it is computed."""

import math
from typing import Any

import dask.array as da
import numpy as np

from ..._arguments import checks
from ..._arguments.inputs import as_mask
from ..._core import rows
from ..._types import Array, DType, Shape
from .. import dense
from .chunks import as_lazy, blocks, flat_position, in_c_order, require_known, require_no_out
from .graph import Graph, chunk


def _coordinates(a: Array, start: Shape, limit: int, dtype: DType) -> Array:
    found = dense.argwhere(a, limit, dtype)
    found += np.array(start, dtype)
    return found


def _positions(a: Array, start: int, limit: int, dtype: DType) -> Array:
    found = dense.flatnonzero(a, limit, dtype)
    found += start
    return found


def _first_hits(limit: int, *parts: Array) -> Array:
    return np.concatenate(parts)[:limit]


def _hits(a: Any, limit: Any, dtype: Any, flat: bool) -> Any:
    a = as_lazy(a, "a")
    a = in_c_order(a, range(a.ndim), "a")
    most = checks.hit_limit(limit)
    dtype = checks.index_dtype(dtype, a.size if flat else max(a.shape, default=0))
    graph = Graph("flatnonzero" if flat else "argwhere", [a], most, dtype)
    parts = []
    for block, start in blocks(a):
        position = flat_position(start, a.shape)
        find, origin = (
            (_positions, min(position, max(a.size - 1, 0))) if flat else (_coordinates, start)
        )
        parts.append(graph.task(find, chunk(a, block), origin, most, dtype))
    if limit is not None:
        parts = [graph.fold(_first_hits, most, parts)]
    return graph.array(parts, [(math.nan,) * len(parts), *([] if flat else [(a.ndim,)])], dtype)


def flatnonzero(a: Any, limit: Any, dtype: Any) -> Any:
    return _hits(a, limit, dtype, True)


def argwhere(a: Any, limit: Any, dtype: Any) -> Any:
    return _hits(a, limit, dtype, False)


def nonzero(a: Any, limit: Any, dtype: Any) -> tuple[Any, ...]:
    checks.has_coordinates(a.ndim)
    return rows(argwhere(a, limit, dtype).T)


def count_nonzero(a: Any, axis: Any, keepdims: bool) -> Any:
    a = as_lazy(a, "a")
    axes = checks.axis_indices(axis, a.ndim)
    graph = Graph("count_nonzero", [a], axes)
    parts = [
        graph.task(dense.count_nonzero, chunk(a, b), axes, True) for b in np.ndindex(a.numblocks)
    ]
    chunks = [(1,) * len(sizes) if k in axes else sizes for k, sizes in enumerate(a.chunks)]
    return graph.array(parts, chunks, np.int64).sum(axes, keepdims=keepdims)


def boolean_mask(a: Any, mask: Any, axis: Any, out: Any) -> Any:
    require_no_out(out)
    a = as_lazy(a, "a")
    mask = (as_lazy if isinstance(mask, da.Array) else as_mask)(mask, "mask")
    first = checks.axis_index(axis, a.ndim)
    end = first + mask.ndim
    covered = range(first, min(end, a.ndim))
    # A mask made from the array itself has its chunks, even if their sizes are not known.
    if (
        mask.ndim == 1
        and math.isnan(a.shape[first])
        and math.isnan(mask.shape[0])
        and mask.numblocks[0] == a.numblocks[first]
    ):
        checks.bool_mask(mask.dtype)
    else:
        require_known(mask, range(mask.ndim), "mask")
        a = in_c_order(a, covered, "a")
        checks.masked_axis(a.shape, mask.shape, mask.dtype, first)
        sizes = a.chunks[first:end]
        mask = mask.rechunk(sizes) if isinstance(mask, da.Array) else da.from_array(mask, sizes)
    graph = Graph("boolean_mask", [a, as_lazy(mask, "mask")], first)
    parts = [
        graph.task(dense.boolean_mask, chunk(a, block), chunk(mask, block[first:end]), first, None)
        for block in np.ndindex(a.numblocks)
    ]
    return graph.array(
        parts, [*a.chunks[:first], (math.nan,) * mask.npartitions, *a.chunks[end:]], a.dtype
    )
