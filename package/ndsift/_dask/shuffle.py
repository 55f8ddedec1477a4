"""Seeded shuffles, in the same order as in memory."""

import itertools
import math
import operator
from typing import Any

import dask.array as da
import numpy as np

from .. import _core
from .._backend import owned
from .._backend.base import Composite
from .._checks import options
from .._checks.options import STRICT
from .._ops.invert import invert_permutation
from .._ops.select import take
from .._types import Array, Shape
from .chunks import (
    blocks,
    bounds,
    flat_position,
    in_c_order,
    require_known,
)
from .graph import FAN, Graph, chunk
from .lane import Lane, final_places, plan

# Some rows, and the slot that each is bound for.
Parcel = tuple[Array, Array]
# Rows of so many bytes are placed one by one, which saves joining them first.
_WIDE_ROW = 128


def _joined(axis: int, parcels: tuple[Parcel, ...]) -> Parcel:
    if len(parcels) == 1:
        return parcels[0]
    items, slots = zip(*parcels, strict=True)
    return np.concatenate(items, axis, dtype=items[0].dtype), np.concatenate(slots)


def _picks_by_range(cuts: Array, slots: Array) -> list[Array]:
    ranges = np.searchsorted(cuts, slots, "right").astype(np.uint8)
    ends = np.bincount(ranges, minlength=len(cuts) + 1).cumsum()
    return np.split(np.argsort(ranges, kind="stable"), ends[:-1])


def _picked(axis: int, parcel: Parcel, picks: Array) -> Parcel:
    items, slots = parcel
    return take(items, picks, axis, None, STRICT), slots[picks]


def _split(axis: int, cuts: Array, *parcels: Parcel) -> list[Parcel]:
    """Sort rows into one parcel for each range of slots between the cuts.

    Joining comes last: a worker has little room for a second copy of the rows.
    """
    ranges = zip(*[_picks_by_range(cuts, slots) for _, slots in parcels], strict=True)
    return [
        _joined(axis, tuple(_picked(axis, *pair) for pair in zip(parcels, picks, strict=True)))
        for picks in ranges
    ]


def _split_chunk(axis: int, cuts: Array, items: Array, slots: Array) -> list[Parcel]:
    return _split(axis, cuts, (items, slots))


def _assemble(axis: int, lane: Lane, first: int, buckets: Array, *parcels: Parcel) -> Any:
    length, sample = sum(len(slots) for _, slots in parcels), parcels[0][0]
    places = final_places(lane, first, first + length, buckets)
    if sample.dtype.hasobject or sample.nbytes < _WIDE_ROW * sample.shape[axis]:
        items, slots = _joined(axis, parcels)
        picks = invert_permutation(places[slots - first])
        return take(items, picks, axis, None, STRICT)
    result = _core.empty((*sample.shape[:axis], length, *sample.shape[axis + 1 :]), sample.dtype)
    for items, slots in parcels:
        result[(slice(None),) * axis + (places[slots - first],)] = items
    return result


def _exchange(
    graph: Graph, axis: int, edges: list[int], inboxes: list[list[Any]], split: Any
) -> list[list[Any]]:
    """Pass parcels among chunks until each holds those of its own slots.

    Many chunks are handled in rounds, so that the tasks do not grow as their count squared.
    """
    count = len(inboxes)
    rounds = max(math.ceil(math.log(count, FAN)), 1)
    groups = min(math.ceil(count ** (1 / rounds)), count)
    firsts = [count * group // groups for group in range(groups + 1)]
    cuts = np.array([edges[first] for first in firsts[1:-1]], np.int64)
    received: list[list[Any]] = [[] for _ in inboxes]
    for sender, inbox in enumerate(inboxes):
        parcels = graph.task(split, axis, cuts, *inbox)
        for group, (first, end) in enumerate(itertools.pairwise(firsts)):
            received[first + sender % (end - first)].append(
                graph.task(operator.getitem, parcels, group)
            )
    for first, end in itertools.pairwise(firsts):
        if end - first > 1:
            received[first:end] = _exchange(
                graph, axis, edges[first:end], received[first:end], _split
            )
    return received


def _shuffle_lane(
    graph: Graph, lane: Lane, axis: int, sizes: Shape, columns: list[list[Any]]
) -> list[list[Any]]:
    """Give one order to each column of chunks that lie along an axis."""
    edges = bounds(sizes)
    slots, buckets = plan(graph, lane, edges)
    results = []
    for column in columns:
        inboxes = [list(pair) for pair in zip(column, slots, strict=True)]
        received = _exchange(graph, axis, edges, inboxes, _split_chunk)
        results.append(
            [
                graph.task(_assemble, axis, lane, edges[i], buckets, *each)
                for i, each in enumerate(received)
            ]
        )
    return results


def _columns(x: Any, axis: int) -> dict[Shape, list[Any]]:
    others = np.ndindex(x.numblocks[:axis] + x.numblocks[axis + 1 :])
    return {
        at: [chunk(x, (*at[:axis], i, *at[axis:])) for i in range(x.numblocks[axis])]
        for at in others
    }


def _permute_lanes(x: Array, key: int, total: int, origin: int) -> Array:
    items = owned.numbered(x) if x.dtype.hasobject else x
    result = _core.empty(x.shape, items.dtype)
    _core.permuted_lanes(items, key, total, origin, result)
    return x.take(result) if x.dtype.hasobject else result


def _permuted_whole(x: Any, key: int) -> Any:
    graph = Graph("permuted", [x], None, key)
    flat = [graph.task(np.ravel, chunk(x, block)) for block in np.ndindex(x.numblocks)]
    shapes = list(itertools.product(*x.chunks))
    (column,) = _shuffle_lane(
        graph, Lane(key, x.size, 0, x.size), 0, tuple(map(math.prod, shapes)), [flat]
    )
    results = [graph.task(np.reshape, *pair) for pair in zip(column, shapes, strict=True)]
    return graph.array(results, x.chunks, x.dtype)


def _permuted_last_axis(x: Any, key: int) -> Any:
    """A chunk holds either whole lanes, or a part of one."""
    graph, results = Graph("permuted", [x], -1, key), []
    for block, start in blocks(x):
        origin = flat_position(start, x.shape)
        if x.numblocks[-1] == 1:
            results.append(graph.task(_permute_lanes, chunk(x, block), key, x.size, origin))
        elif block[-1] == 0:
            column = [chunk(x, (*block[:-1], i)) for i in range(x.numblocks[-1])]
            lane = Lane(key, x.size, origin, x.shape[-1])
            results += _shuffle_lane(graph, lane, x.ndim - 1, x.chunks[-1], [column])[0]
    return graph.array(results, x.chunks, x.dtype)


class Shuffle(Composite):
    def permutation(self, x: Any, axis: int, key: int) -> Any:
        require_known(x, [axis], "x")
        length = x.shape[axis]
        lane, columns = Lane(key, length, 0, length), _columns(x, axis)
        graph = Graph("permutation", [x], axis, lane.key)
        shuffled = dict(
            zip(
                columns,
                _shuffle_lane(graph, lane, axis, x.chunks[axis], list(columns.values())),
                strict=True,
            )
        )
        results = [shuffled[b[:axis] + b[axis + 1 :]][b[axis]] for b in np.ndindex(x.numblocks)]
        return graph.array(results, x.chunks, x.dtype)

    def shuffle(self, x: Any, axis: int, seed: Any) -> None:
        raise TypeError("a Dask array cannot be shuffled in place; use x = permutation(x)")

    def permuted(self, x: Any, axis: int | None, key: int) -> Any:
        require_known(x, range(x.ndim), "x")
        if axis is None:
            options.lane_length(x.size)
            return _permuted_whole(in_c_order(x, range(x.ndim), "x"), key)
        lanes = in_c_order(da.moveaxis(x, axis, -1), range(x.ndim), "x")
        return da.moveaxis(_permuted_last_axis(lanes, key), -1, axis)
