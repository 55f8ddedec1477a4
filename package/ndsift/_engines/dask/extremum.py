"""The first minimum or maximum. Each chunk offers a candidate, with its place in the whole."""

import collections
from typing import Any, NamedTuple

import numpy as np

from ..._arguments import checks
from ..._core import rows
from ..._types import Array, Shape
from .. import dense
from ..dense.extremum import empty_slices
from .chunks import as_lazy, blocks, require_known, require_no_out
from .graph import Graph, chunk

# Values, and their flat positions within the reduced axes: -1 where there was nothing to choose.
Candidates = tuple[Array, Array]


class Search(NamedTuple):
    axes: Shape  # ascending
    extents: Shape
    maximum: bool
    skipnan: bool
    empty: int | None


def _best(search: Search, a: Array, axes: Shape) -> Array:
    found = dense.arg_extremum(a, axes, None, True, search.maximum, search.skipnan, -1)
    return np.asarray(found)


def _candidates(search: Search, a: Array, start: Shape) -> Candidates:
    found = _best(search, a, search.axes)
    rest, positions, scale = found, np.zeros_like(found), 1
    for axis, extent in zip(search.axes[::-1], search.extents[::-1], strict=True):
        rest, coord = np.divmod(rest, max(a.shape[axis], 1))
        positions += (coord + start[axis]) * scale
        scale *= extent
    return dense.take_along_axis(a, found, search.axes, 0), np.where(found < 0, -1, positions)


def _best_of(search: Search, *parts: Candidates) -> Candidates:
    values, positions = (np.stack(each) for each in zip(*parts, strict=True))
    # In order of position, so that ties go to the first. The first stands in for a missing one.
    order = np.argsort(positions.view(np.uint64), 0)
    order = np.where(np.take_along_axis(positions, order, 0) < 0, order[0], order)
    values, positions = (dense.take_along_axis(x, order, 0, None) for x in (values, positions))
    best = _best(search, values, (0,))
    values, positions = (dense.take_along_axis(x, best, 0, None) for x in (values, positions))
    return values[0, ...], positions[0, ...]


def _answers(search: Search, best: Candidates, keepdims: bool, as_coords: bool) -> Array:
    found = best[1] if keepdims else best[1].squeeze(search.axes)
    missing = empty_slices(found, search.empty) if (found < 0).any() else False
    if as_coords:
        extents = [max(extent, 1) for extent in search.extents]
        found = dense.unravel_index(np.maximum(found, 0), extents, "C", None, None)
    return np.where(missing, search.empty or 0, found)


def _search(
    a: Any, axes: Shape, keepdims: bool, as_coords: bool, maximum: bool, skipnan: bool, empty: Any
) -> Any:
    axes = tuple(sorted(axes))
    require_known(a, axes, "a")
    empty = empty if empty is None else checks.empty_result(empty)
    search = Search(axes, tuple(a.shape[axis] for axis in axes), maximum, skipnan, empty)
    graph = Graph("argmax" if maximum else "argmin", [a], *search, keepdims, as_coords)
    groups = collections.defaultdict(list)
    for block, start in blocks(a):
        kept = tuple(number for axis, number in enumerate(block) if axis not in axes)
        groups[kept].append(graph.task(_candidates, search, chunk(a, block), start))
    results = [
        graph.task(_answers, search, graph.fold(_best_of, search, parts), keepdims, as_coords)
        for parts in groups.values()
    ]
    chunks = [
        (1,) if k in axes else sizes
        for k, sizes in enumerate(a.chunks)
        if keepdims or k not in axes
    ]
    return graph.array(results, [(len(axes),)] * as_coords + chunks, np.int64)


def arg_extremum(
    a: Any, axis: Any, out: Any, keepdims: bool, maximum: bool, skipnan: bool, empty: Any
) -> Any:
    require_no_out(out)
    a = as_lazy(a, "a")
    return _search(a, checks.axis_indices(axis, a.ndim), keepdims, False, maximum, skipnan, empty)


def arg_extremum_coords(
    a: Any, axis: Any, keepdims: bool, maximum: bool, skipnan: bool, empty: Any
) -> tuple[Any, ...]:
    a = as_lazy(a, "a")
    axes = checks.axis_indices(axis, a.ndim)
    coords = rows(_search(a, axes, keepdims, True, maximum, skipnan, empty))
    return tuple(coords[sorted(axes).index(axis)] for axis in axes)
