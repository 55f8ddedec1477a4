"""Where the rows of a chunked lane go, worked out a chunk at a time.

A row's label and the counts of labels before it give its place after step 1 of the shuffle. Step 2
keeps it inside its bucket. So the task that sends a row runs step 2 only for a bucket that the edge
of a chunk cuts, and the task that receives it does the others. A row's *slot* is where it is
sent: its final place in the first case, and its place after step 1 in the second.
"""

import itertools
import operator
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._ops.along import scatter
from .._ops.invert import invert_permutation
from .._types import Array
from .graph import Graph


class Lane(NamedTuple):
    key: int
    total: int
    origin: int
    length: int


def _labels(lane: Lane, first: int, end: int) -> Array:
    labels = np.empty(end - first, np.uint16)
    _core.labels(lane.key, lane.total, lane.origin + first, _core.label_bits(lane.length), labels)
    return labels


def _count_labels(lane: Lane, first: int, end: int) -> Array:
    return np.bincount(_labels(lane, first, end), minlength=1 << _core.label_bits(lane.length))


def _bucket_edges(counts: Array) -> Array:
    return np.concatenate([[0], counts.cumsum()])


def _bucket_order(lane: Lane, first: int, end: int) -> Array:
    order = np.empty(end - first, np.int64)
    _core.bucket_order(lane.key, lane.total, lane.origin + int(first), order)
    return order


def _places(lane: Lane, first: int, end: int) -> Array:
    """Return where step 2 puts each row of a bucket."""
    places: Array = first + invert_permutation(_bucket_order(lane, first, end))
    return places


def _part(places: Array, first: int, end: int) -> Array:
    return places[first:end]


def _slots(lane: Lane, first: int, end: int, before: Any, buckets: Array, edges: Array) -> Array:
    """Return the slots of some rows, given the counts of labels before them."""
    labels = _labels(lane, first, end)
    own = _bucket_edges(np.bincount(labels, minlength=len(buckets) - 1))
    slots = np.repeat(buckets[:-1] + before - own[:-1], np.diff(own)) + np.arange(end - first)
    holders = np.searchsorted(buckets, edges, "right") - 1
    for label in np.unique(holders[buckets[holders] < edges]):
        start, part = buckets[label], slots[own[label] : own[label + 1]]
        part[:] = _places(lane, start, buckets[label + 1])[part - start]
    result: Array = scatter(np.argsort(labels, kind="stable"), slots, len(slots))
    return result


def final_places(lane: Lane, first: int, end: int, buckets: Array) -> Array:
    """Return where each slot of a chunk ends up, both counted from the chunk's start."""
    places = np.arange(end - first)
    for start, stop in itertools.pairwise(buckets[(first <= buckets) & (buckets <= end)]):
        places[start - first : stop - first] = _places(lane, start, stop) - first
    return places


def plan(graph: Graph, lane: Lane, edges: list[int]) -> tuple[list[Any], Any]:
    """Add the tasks that give each chunk's slots, and the one that gives the buckets' edges."""
    spans = list(itertools.pairwise(edges))
    if _core.label_bits(lane.length) == 0:
        # One bucket is small, and every chunk would otherwise work out the same order.
        places = graph.task(_places, lane, 0, lane.length)
        return [graph.task(_part, places, *span) for span in spans], np.zeros(0, np.int64)
    counts = [graph.task(_count_labels, lane, *span) for span in spans]
    before: list[Any] = [0]
    for count in counts:
        before.append(graph.task(operator.add, before[-1], count))
    buckets, shared_edges = graph.task(_bucket_edges, before[-1]), graph.task(np.array, edges)
    slots = [
        graph.task(_slots, lane, *span, before[i], buckets, shared_edges)
        for i, span in enumerate(spans)
    ]
    return slots, buckets
