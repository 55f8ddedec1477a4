"""Passing slices from many chunks to many, with tasks that do not grow as their count squared."""

import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _core
from .._checks.options import STRICT
from .._ops.invert import invert_permutation
from .._ops.select import take
from .._types import INT64, Array
from .chunks import bounds
from .graph import Graph

# Some slices, and for each a key that says where it is bound.
Parcel = tuple[Array, Array]
# A round's copy of the slices costs about as much as so many parcels from each task.
_ROUND_COST = 8
# Slices of so many bytes are placed one by one, which saves joining them first.
_WIDE_SLICE = 128


def picked(a: Any, picks: Array, axis: int | None = 0) -> Array:
    result: Array = take(a, picks, axis, None, STRICT)
    return result


def joined(axis: int, *pieces: Array) -> Array:
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis, dtype=pieces[0].dtype)


def _like(piece: Array, axis: int, length: int) -> Array:
    return _core.empty((*piece.shape[:axis], length, *piece.shape[axis + 1 :]), piece.dtype)


def deal(piles: Array, count: int) -> tuple[Array, list[Array]]:
    """Return the positions in a stable order of their pile, and each pile's view of those."""
    edges, order = np.empty(count + 1, np.int64), _core.empty(piles.shape, INT64)
    _core.group_positions([piles], (count,), edges, order)
    return order, [order[first:end] for first, end in itertools.pairwise(edges.tolist())]


def reordered(axis: int, pieces: Sequence[Array], order: Array) -> Array:
    """Return the joined pieces in an order that has each of their slices once."""
    sample = max(pieces, key=lambda piece: piece.shape[axis])
    is_narrow = sample.nbytes < _WIDE_SLICE * sample.shape[axis]
    if is_narrow or len(pieces) == 1 or sample.dtype.hasobject:
        return picked(joined(axis, *pieces), order, axis)
    result, places = _like(sample, axis, len(order)), invert_permutation(order)
    for piece in pieces:
        result[(slice(None),) * axis + (places[: piece.shape[axis]],)] = piece
        places = places[piece.shape[axis] :]
    return result


def assemble(axis: int, first: int, *parcels: Parcel) -> Array:
    """Put slices in order, given that their keys are the places from ``first`` on."""
    pieces, places = zip(*parcels, strict=True)
    return reordered(axis, pieces, invert_permutation(joined(0, *places) - first))


def _ranges(cuts: Array, keys: Array) -> Array:
    """Count the cuts up to each key. For so few, this is faster than a search."""
    ranges = np.zeros(len(keys), np.uint8)
    for cut in cuts.astype(keys.dtype):
        ranges += (keys >= cut).view(np.uint8)
    return ranges


def _picked_from_each(axis: int, pieces: Sequence[Array], picks: Sequence[Array]) -> Array:
    """Nothing is joined first: a worker has little room for another copy of the slices."""
    edges = bounds([len(own) for own in picks])
    result = _like(pieces[0], axis, edges[-1])
    for piece, own, span in zip(pieces, picks, itertools.pairwise(edges), strict=True):
        take(piece, own, axis, result[(slice(None),) * axis + (slice(*span),)], STRICT)
    return result


def _split(axis: int, cuts: Array, *inbox: Parcel | list[Parcel]) -> list[Parcel]:
    """Sort slices into one parcel for each range of keys between the cuts."""
    parcels = [each for entry in inbox for each in (entry if isinstance(entry, list) else [entry])]
    pieces, keys = zip(*parcels, strict=True)
    dealt = [deal(_ranges(cuts, own), len(cuts) + 1)[1] for own in keys]
    return [
        (_picked_from_each(axis, pieces, picks), _picked_from_each(0, keys, picks))
        for picks in zip(*dealt, strict=True)
    ]


def _ways(receivers: int) -> int:
    """Return how many parcels a task sends, for the cheapest number of rounds: up to 18."""
    ways: dict[int, int] = {n: math.ceil(receivers ** (1 / n)) for n in range(1, 12)}
    return ways[min(ways, key=lambda rounds: rounds * (ways[rounds] + _ROUND_COST))]


def exchange(
    graph: Graph, axis: int, senders: list[list[Any]], firsts: list[int], stable: bool = False
) -> list[list[Any]]:
    """Return the parcels for each receiver, which owns the keys from its entry of ``firsts`` on.

    A sender's entry gives a parcel, or with several receivers it may give a list of them.
    Each round splits the receivers into groups. With ``stable``, slices arrive in the order that
    they had. Without it neighbours take different routes, so that sorted keys crowd no task.
    """
    count = len(firsts)
    if count == 1:
        return [list(itertools.chain(*senders))]
    ways = _ways(count)
    edges = [count * way // ways for way in range(ways + 1)]
    cuts = np.array([firsts[edge] for edge in edges[1:-1]], np.int64)
    splits = [graph.task(_split, axis, cuts, *parcels) for parcels in senders]
    received = []
    for way, (first, end) in enumerate(itertools.pairwise(edges)):
        share = math.ceil(max(len(splits), count) * (end - first) / count)
        relays: list[list[Any]] = [[] for _ in range(min(share, len(splits)))]
        for sender, split in enumerate(splits):
            relay = sender * len(relays) // len(splits) if stable else sender % len(relays)
            relays[relay].append(graph.task(operator.getitem, split, way))
        received += exchange(graph, axis, relays, firsts[first:end], stable)
    return received
