"""Shuffling one lane of chunks, by the two steps of docs/format.md.

Small neighbouring chunks first join into *stretches*, so that every task has enough to do. If a
bucket fits a stretch, slices travel by their label, and whoever receives a bucket shuffles it.
Otherwise the slices are few for their bytes. Then positions are shuffled in their stead, and each
slice travels straight to its place.
"""

import bisect
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._backend import objects
from .._ops.invert import invert_permutation
from .._ops.shuffle import permutation
from .._types import Array
from .chunks import bounds
from .exchange import Parcel, assemble, deal, exchange, joined, picked, reordered
from .graph import FAN, Graph

# The positions in a stretch of them. The longest lane that is a single bucket fits.
_POSITIONS = 1 << 20
# The chunks of each stretch along the lane.
Column = list[list[Any]]


class Lane(NamedTuple):
    key: int
    total: int
    origin: int
    length: int

    @property
    def buckets(self) -> int:
        return 1 << _core.label_bits(self.length)

    @property
    def drift(self) -> int:
        """How far a bucket may start from its even share of the lane.

        By the Dvoretzky-Kiefer-Wolfowitz inequality, one key in 10**21 takes any bucket further.
        """
        return 5 * math.isqrt(self.length) + 6


def permute_lanes(x: Array, key: int, total: int, origin: int) -> Array:
    """Shuffle whole lanes along the last axis."""
    items = objects.numbered(x) if x.dtype.hasobject else x
    result = _core.empty(x.shape, items.dtype)
    _core.permuted_lanes(items, key, total, origin, result)
    return x.take(result) if x.dtype.hasobject else result


def _shuffle_whole(axis: int, lane: Lane, *chunks: Array) -> Any:
    x = joined(axis, *chunks)
    if lane.total == lane.length:
        return permutation(x, axis, seed=lane.key)
    return permute_lanes(x, lane.key, lane.total, lane.origin)


def _part(axis: int, x: Array, first: int, end: int) -> Array:
    """A small part is copied, so that it does not keep the rest alive."""
    part = x[(slice(None),) * axis + (slice(first, end),)]
    return part.copy() if 2 * part.size < x.size else part


class _Stretches:
    """Runs of chunks, each of up to ``most_slices`` slices unless a single chunk has more."""

    def __init__(self, sizes: Sequence[int], most_slices: int) -> None:
        self._chunk_edges, firsts, filled = bounds(sizes), [0], 0
        for number, size in enumerate(sizes):
            if size and filled and filled + size > most_slices:
                firsts.append(number)
                filled = 0
            filled += size
        self._runs = list(itertools.pairwise([*firsts, len(sizes)]))
        self.edges = [self._chunk_edges[first] for first in [*firsts, len(sizes)]]
        self.spans = list(itertools.pairwise(self.edges))
        self.sizes = [end - first for first, end in self.spans]

    def group(self, chunks: list[Any]) -> list[list[Any]]:
        return [chunks[first:end] for first, end in self._runs]

    def cut(self, graph: Graph, axis: int, stretches: list[Any]) -> list[Any]:
        chunks = []
        for stretch, (first, end) in zip(stretches, self._runs, strict=True):
            edges = [edge - self._chunk_edges[first] for edge in self._chunk_edges[first : end + 1]]
            chunks += [
                stretch if end - first == 1 else graph.task(_part, axis, stretch, *span)
                for span in itertools.pairwise(edges)
            ]
        return chunks


def _labels(lane: Lane, first: int, end: int) -> Array:
    labels = np.empty(end - first, np.uint16)
    _core.labels(lane.key, lane.total, lane.origin + first, _core.label_bits(lane.length), labels)
    return labels


def _count_labels(lane: Lane, first: int, end: int) -> Array:
    return np.bincount(_labels(lane, first, end), minlength=lane.buckets)


def _add_counts(_: None, *counts: Array) -> Any:
    return sum(counts)


def _bucket_edges(lane: Lane, counts: Array) -> Array:
    edges = np.concatenate([[0], counts.cumsum()])
    if np.abs(edges - np.linspace(0, lane.length, len(edges))).max() >= lane.drift:
        raise RuntimeError("this seed fills the buckets too unevenly for Dask; use another")
    return edges


def _address(axis: int, keys: Array, *chunks: Array) -> list[Parcel]:
    """Pair the chunks of a stretch with their keys. Very many are joined, to save calls."""
    pieces = chunks if len(chunks) <= FAN else [joined(axis, *chunks)]
    spans = itertools.pairwise(bounds([piece.shape[axis] for piece in pieces]))
    return [(piece, keys[first:end]) for piece, (first, end) in zip(pieces, spans, strict=True)]


def _label(axis: int, lane: Lane, first: int, end: int, *chunks: Array) -> list[Parcel]:
    return _address(axis, _labels(lane, first, end), *chunks)


def _shuffle_buckets(
    axis: int, lane: Lane, first: int, end: int, edges: Array, *parcels: Parcel
) -> Array:
    """Shuffle the buckets that have the labels from ``first`` to ``end``."""
    pieces, labels = zip(*parcels, strict=True)
    order, buckets = deal(joined(0, *labels) - np.uint16(first), end - first)
    for start, bucket in zip(edges[first:end].tolist(), buckets, strict=True):
        within = np.empty(len(bucket), np.int64)
        _core.bucket_order(lane.key, lane.total, lane.origin + start, within)
        bucket[:] = picked(bucket, within)
    return reordered(axis, pieces, order)


def _overlap(axis: int, buckets: Array, label: int, edges: Array, first: int, end: int) -> Array:
    """Return what lies in a span of the lane, of the buckets from ``label`` on."""
    start = int(edges[label])
    return _part(axis, buckets, max(first - start, 0), max(end - start, 0))


def _by_label(
    graph: Graph, lane: Lane, axis: int, stretches: _Stretches, columns: list[Column]
) -> list[list[Any]]:
    counts = [graph.task(_count_labels, lane, *span) for span in stretches.spans]
    edges = graph.task(_bucket_edges, lane, graph.fold(_add_counts, None, counts))
    count = min(-(-lane.length // max(stretches.sizes)), lane.buckets)
    labels = [lane.buckets * group // count for group in range(count + 1)]
    # The graph is fixed before the labels are counted, so a stretch asks every group near it.
    even, drift = [lane.length * label // lane.buckets for label in labels], lane.drift
    near = [
        range(
            max(bisect.bisect_right(even, first - drift) - 1, 0),
            min(bisect.bisect_left(even, end + drift), count),
        )
        for first, end in stretches.spans
    ]
    results = []
    for column in columns:
        senders = [
            [graph.task(_label, axis, lane, *span, *chunks)]
            for span, chunks in zip(stretches.spans, column, strict=True)
        ]
        groups = [
            graph.task(_shuffle_buckets, axis, lane, *labels[group : group + 2], edges, *parcels)
            for group, parcels in enumerate(exchange(graph, axis, senders, labels[:-1], True))
        ]
        parts = [
            [graph.task(_overlap, axis, groups[at], labels[at], edges, *span) for at in own]
            for span, own in zip(stretches.spans, near, strict=True)
        ]
        results.append([graph.task(joined, axis, *own) for own in parts])
    return results


def _by_place(
    graph: Graph, axis: int, stretches: _Stretches, column: Column, places: list[Any]
) -> list[Any]:
    firsts = stretches.edges[:-1]
    senders = [
        [graph.task(_address, axis, own, *chunks)]
        for chunks, own in zip(column, places, strict=True)
    ]
    return [
        graph.task(assemble, axis, first, *parcels)
        for first, parcels in zip(firsts, exchange(graph, axis, senders, firsts), strict=True)
    ]


def _places(graph: Graph, lane: Lane, sizes: Sequence[int]) -> list[Any]:
    """Return where the slices of each chunk end up."""
    stretches = _Stretches(sizes, _POSITIONS)
    positions = [[graph.task(np.arange, *span)] for span in stretches.spans]
    if len(positions) == 1:
        order = graph.task(_shuffle_whole, 0, lane, *positions[0])
        return stretches.cut(graph, 0, [graph.task(invert_permutation, order)])
    (order,) = _by_label(graph, lane, 0, stretches, [positions])
    return stretches.cut(graph, 0, _by_place(graph, 0, stretches, positions, order))


def shuffle_lane(
    graph: Graph,
    lane: Lane,
    axis: int,
    sizes: Sequence[int],
    most_slices: int,
    columns: list[list[Any]],
) -> list[list[Any]]:
    """Give one order to each column of chunks along an axis. A task holds up to ``most_slices``."""
    stretches = _Stretches(sizes, most_slices)
    grouped = [stretches.group(column) for column in columns]
    if len(stretches.sizes) == 1:
        shuffled = [[graph.task(_shuffle_whole, axis, lane, *chunks)] for (chunks,) in grouped]
    elif lane.buckets > 1 and lane.length // lane.buckets <= max(most_slices, *sizes):
        shuffled = _by_label(graph, lane, axis, stretches, grouped)
    else:
        places = _places(graph, lane, stretches.sizes)
        shuffled = [_by_place(graph, axis, stretches, column, places) for column in grouped]
    return [stretches.cut(graph, axis, column) for column in shuffled]
