"""The first minimum or maximum. Each chunk offers a candidate, with its place in the whole."""

from typing import Any, NamedTuple

import numpy as np

from .._backend.base import Engine
from .._checks import faults
from .._ops.along import take_along_axis
from .._ops.coords import coordinate_block
from .._ops.extremum import argmax, argmin
from .._types import Array, Search, Shape
from .graph import Graph, in_columns
from .layout import located

# Values, their flat positions within the reduced axes (-1 where there was nothing to choose), and
# the extents of those axes.
Candidates = tuple[Array, Array, Shape]


class Plan(NamedTuple):
    axes: Shape  # ascending
    maximum: bool
    skipnan: bool
    empty: int | None


def _best(search: Plan, a: Array, axes: Shape) -> Array:
    find = argmax if search.maximum else argmin
    return np.asarray(find(a, axes, keepdims=True, skipnan=search.skipnan, empty=-1))


def _candidates(search: Plan, a: Array) -> Candidates:
    found = _best(search, a, search.axes)
    values = take_along_axis(a, found, search.axes, fill_value=0)
    return values, found, tuple(a.shape[axis] for axis in search.axes)


def _in_whole(search: Plan, own: Candidates, start: Shape, shape: Shape) -> Candidates:
    values, found, extents = own
    rest, positions, scale = found, np.zeros_like(found), 1
    for axis, extent in zip(search.axes[::-1], extents[::-1], strict=True):
        rest, coord = np.divmod(rest, max(extent, 1))
        positions += (coord + start[axis]) * scale
        scale *= shape[axis]
    return values, np.where(found < 0, -1, positions), tuple(shape[k] for k in search.axes)


def _best_of(search: Plan, *parts: Candidates) -> Candidates:
    values, positions = (np.stack([part[k] for part in parts]) for k in (0, 1))
    # In order of position, so that ties go to the first. The first stands in for a missing one.
    order = np.argsort(positions.view(np.uint64), 0)
    order = np.where(np.take_along_axis(positions, order, 0) < 0, order[0], order)
    values, positions = (take_along_axis(x, order, 0) for x in (values, positions))
    best = _best(search, values, (0,))
    values, positions = (take_along_axis(x, best, 0) for x in (values, positions))
    return values[0, ...], positions[0, ...], parts[0][2]


def _answers(search: Plan, best: Candidates, keepdims: bool, as_coords: bool) -> Array:
    found = best[1] if keepdims else best[1].squeeze(search.axes)
    missing = found < 0
    if search.empty is None and missing.any():
        raise faults.in_search(int(missing.argmax()), missing.shape)
    if as_coords:
        extents = [max(extent, 1) for extent in best[2]]
        found = coordinate_block(np.maximum(found, 0), extents, "C", None)
    return np.where(missing, search.empty or 0, found)


def _search(a: Any, axes: Shape | None, options: Search, as_coords: bool) -> Any:
    axes = tuple(range(a.ndim)) if axes is None else axes
    keepdims, maximum, skipnan, empty = options
    search = Plan(axes, maximum, skipnan, empty)
    graph = Graph("argmax" if maximum else "argmin", [a], *search, keepdims, as_coords)
    columns = in_columns(located(graph, a, axes, _candidates, _in_whole, search), axes)
    best = [graph.fold(_best_of, search, parts) for parts in columns.values()]
    results = [graph.task(_answers, search, each, keepdims, as_coords) for each in best]
    kept = [axis for axis in range(a.ndim) if keepdims or axis not in axes]
    chunks = [(1,) if axis in axes else a.chunks[axis] for axis in kept]
    return graph.array(results, [(len(axes),)] * as_coords + chunks, np.int64)


class Extremum(Engine):
    def arg_extremum(self, a: Any, axes: Shape | None, search: Search, out: None) -> Any:
        return _search(a, axes, search, False)

    def arg_extremum_coords(self, a: Any, axes: Shape | None, search: Search) -> Any:
        return _search(a, axes, search, True)
