"""The best k. Each chunk offers its own, and a tree of merges keeps the best of those."""

import math
from typing import Any, NamedTuple

import numpy as np

from .._backend.base import Engine
from .._backend.cpu import CPU
from .._checks import options, results
from .._ops.along import take_along_axis
from .._types import INT64, Array, Shape
from .chunks import blocks, require_known
from .graph import Graph, chunk, in_columns, part_of


class Plan(NamedTuple):
    k: int
    axes: Shape  # ascending
    extents: Shape
    largest: bool


class Candidates(NamedTuple):
    """On one axis, positions count from the first chunk among them, so no size need be known."""

    values: Array
    positions: Array
    searched: int


def _candidates(search: Plan, a: Array, start: Shape) -> Candidates:
    a = np.asarray(a)
    extents = [a.shape[axis] for axis in search.axes]
    searched = math.prod(extents)
    values, found = CPU.top_k(a, min(search.k, searched), search.axes, search.largest)
    if len(extents) > 1 and found.size:
        coords = zip(search.axes, np.unravel_index(found.ravel(), extents), strict=True)
        moved = [coord + start[axis] for axis, coord in coords]
        found = np.ravel_multi_index(moved, search.extents).reshape(found.shape)
    return Candidates(values, found, searched)


def _best_of(search: Plan, *parts: Candidates) -> Candidates:
    axis, searched = search.axes[0], np.cumsum([0, *(part.searched for part in parts)])
    shifts = searched[:-1] * (len(search.axes) == 1)
    values = np.concatenate([part.values for part in parts], axis, dtype=parts[0].values.dtype)
    positions = np.concatenate(
        [part.positions + shift for part, shift in zip(parts, shifts, strict=True)], axis
    )
    count = positions.shape[axis]
    if len(search.axes) > 1:
        # The chunks' positions interleave, and a tie must go to the first.
        positions, order = CPU.top_k(positions, count, (axis,), False)
        values = take_along_axis(values, order, axis)
    values, best = CPU.top_k(values, min(search.k, count), (axis,), search.largest)
    return Candidates(values, take_along_axis(positions, best, axis), int(searched[-1]))


def _answers(search: Plan, best: Candidates) -> tuple[Array, Array]:
    options.require_enough(search.k, best.searched)
    return best.values, best.positions


class TopK(Engine):
    def top_k(
        self, a: Any, k: int, axes: Shape | None, largest: bool, given: Any
    ) -> tuple[Any, Any]:
        axes = tuple(range(a.ndim)) if axes is None else axes
        if len(axes) > 1:
            require_known(a, axes, "a")
        search = Plan(k, axes, tuple(a.shape[axis] for axis in axes), largest)
        graph = Graph("top-k", [a], *search)
        offers = {b: graph.task(_candidates, search, chunk(a, b), start) for b, start in blocks(a)}
        best = [graph.fold(_best_of, search, parts) for parts in in_columns(offers, axes).values()]
        answers = [graph.task(_answers, search, each) for each in best]
        pairs = graph.array(answers, results.best(a.chunks, axes, (k,)), a.dtype)
        return part_of(pairs, 0, pairs.chunks, a.dtype), part_of(pairs, 1, pairs.chunks, INT64)
