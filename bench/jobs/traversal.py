"""A job that walks a graph."""

from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, equal, generator
from .loops import compiled, prange
from .skewed import power_law


@compiled
def _reach(offsets: Any, targets: Any, frontier: Any, depths: Any, depth: int) -> None:
    """Threads that reach one node together write the same depth."""
    for i in prange(len(frontier)):
        for edge in range(offsets[frontier[i]], offsets[frontier[i] + 1]):
            if depths[targets[edge]] < 0:
                depths[targets[edge]] = depth


def _search_loop(offsets: Any, targets: Any, source: int) -> Any:
    depths, depth = np.full(len(offsets) - 1, -1, np.int8), 0
    depths[source] = 0
    while len(frontier := np.flatnonzero(depths == depth)):
        depth += 1
        _reach(offsets, targets, frontier, depths, depth)
    return depths


def breadth_first() -> Work:
    """The result is each node's depth in a social graph, or for SciPy the tree of the search."""
    rng, nodes, links = generator(), 1_000_000, 8_000_000
    ends = np.stack([rng.integers(nodes, size=links, dtype=np.int32), power_law(rng, nodes, links)])
    edges = np.sort(ends.ravel().astype(np.int64) << 32 | ends[::-1].ravel())
    targets, offsets = edges.astype(np.int32), np.searchsorted(edges >> 32, np.arange(nodes + 1))
    graph, source = ndsift.Ragged(targets, offsets), int(ends[0, 0])

    def with_ndsift() -> Any:
        depths, depth, frontier = np.full(nodes, -1, np.int8), 0, np.array([source])
        while len(frontier):
            depths[frontier] = depth
            reached = ndsift.take(graph, frontier, axis=0).flat_values
            is_reached = ndsift.scatter(reached, np.True_, nodes)
            depth, frontier = depth + 1, ndsift.flatnonzero(is_reached & (depths < 0))
        return depths

    def in_scipy(scipy: Any) -> list[Any]:
        parts = np.ones(len(targets)), targets, offsets.astype(np.int32)
        matrix = scipy.sparse.csr_array(parts, (nodes, nodes))
        return [lambda: scipy.sparse.csgraph.breadth_first_order(matrix, source)]

    def agrees(depths: Any, theirs: Any) -> bool:
        if not isinstance(theirs, tuple):
            return equal(depths, theirs)
        order, parents = theirs
        later = order[1:]
        return len(order) == (depths >= 0).sum() and equal(
            depths[later], depths[parents[later]] + 1
        )

    return Work(
        [targets, offsets],
        with_ndsift,
        {"scipy": in_scipy},
        agrees,
        loop=lambda numba: [lambda: _search_loop(offsets, targets, source)],
    )


UNEVEN_JOBS = [Case("Breadth-first search of 16M edges", 1, breadth_first)]
