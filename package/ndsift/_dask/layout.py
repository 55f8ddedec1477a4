"""Where chunks lie in their array, which after a mask is known only once they are computed."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._types import Array, Shape
from .chunks import blocks, bounds, is_known
from .graph import Graph, chunk


def _edges(chunks: list[Any], measured: list[int], *shapes: Shape) -> list[Array]:
    rest = iter(shapes)
    return [
        np.array(bounds([next(rest)[axis] for _ in sizes] if axis in measured else sizes))
        for axis, sizes in enumerate(chunks)
    ]


def edges_of(
    graph: Graph, a: Any, axes: Sequence[int], shape_of: Callable[[Shape], Any] | None = None
) -> Any:
    """Add the task that gives the edges of the chunks on each axis. Only ``axes`` count."""
    chunks = [sizes if axis in axes else (0,) for axis, sizes in enumerate(a.chunks)]
    measured = [axis for axis, sizes in enumerate(chunks) if not is_known(sizes)]
    samples = [
        (0,) * axis + (number,) + (0,) * (a.ndim - axis - 1)
        for axis in measured
        for number in range(a.numblocks[axis])
    ]
    measure = shape_of or (lambda block: graph.task(np.shape, chunk(a, block)))
    return graph.task(_edges, chunks, measured, *map(measure, samples))


def _search(find: Callable[..., Any], settings: Any, a: Any) -> tuple[Any, Shape]:
    return find(settings, a), np.shape(a)


def _place(
    move: Callable[..., Any], settings: Any, found: Any, block: Shape, edges: list[Array]
) -> Any:
    start = tuple(int(own[min(at, len(own) - 1)]) for own, at in zip(edges, block, strict=True))
    return move(settings, found[0], start, tuple(int(own[-1]) for own in edges))


def _search_and_place(
    find: Callable[..., Any], move: Callable[..., Any], settings: Any, a: Any, *place: Shape
) -> Any:
    return move(settings, find(settings, a), *place)


def located(
    graph: Graph,
    a: Any,
    axes: Sequence[int],
    find: Callable[..., Any],
    move: Callable[..., Any],
    settings: Any,
) -> dict[Shape, Any]:
    """For each chunk, ``move(settings, find(settings, chunk), start, a.shape)``.

    The start and the shape hold on ``axes``. No chunk is kept while the others are measured.
    """
    if is_known([a.shape[axis] for axis in axes]):
        return {
            block: graph.task(
                _search_and_place, find, move, settings, chunk(a, block), start, a.shape
            )
            for block, start in blocks(a)
        }
    found = {b: graph.task(_search, find, settings, chunk(a, b)) for b in np.ndindex(a.numblocks)}
    edges = edges_of(graph, a, axes, lambda block: graph.task(operator.getitem, found[block], 1))
    return {b: graph.task(_place, move, settings, own, b, edges) for b, own in found.items()}
