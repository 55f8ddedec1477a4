"""Seeded shuffles, in the same order as in memory."""

import itertools
import math
from typing import Any

import dask.array as da
import numpy as np

from .._backend.base import Engine
from .._types import Seed
from .chunks import blocks, flat_position, in_c_order, require_known, slices_per_task
from .graph import Graph, chunk, columns_of
from .lane import Lane, permute_lanes, shuffle_lane


def _permuted_whole(x: Any, key: int) -> Any:
    most_slices = slices_per_task(x, range(x.ndim))
    graph = Graph("permuted", [x], None, key, most_slices)
    flat = [graph.task(np.ravel, chunk(x, block)) for block in np.ndindex(x.numblocks)]
    shapes = list(itertools.product(*x.chunks))
    sizes = list(map(math.prod, shapes))
    (column,) = shuffle_lane(graph, Lane(key, x.size, 0, x.size), 0, sizes, most_slices, [flat])
    results = [graph.task(np.reshape, *pair) for pair in zip(column, shapes, strict=True)]
    return graph.array(results, x.chunks, x.dtype)


def _permuted_last_axis(x: Any, key: int) -> Any:
    """A chunk holds either whole lanes, or a part of one."""
    most_slices = slices_per_task(x, [x.ndim - 1])
    graph, results = Graph("permuted", [x], -1, key, most_slices), []
    for block, start in blocks(x):
        origin = flat_position(start, x.shape)
        if x.numblocks[-1] == 1:
            results.append(graph.task(permute_lanes, chunk(x, block), key, x.size, origin))
        elif block[-1] == 0:
            column = [chunk(x, (*block[:-1], i)) for i in range(x.numblocks[-1])]
            lane = Lane(key, x.size, origin, x.shape[-1])
            if all(sizes[number] for sizes, number in zip(x.chunks, block[:-1], strict=False)):
                results += shuffle_lane(
                    graph, lane, x.ndim - 1, x.chunks[-1], most_slices, [column]
                )[0]
            else:
                results += [graph.task(np.copy, empty) for empty in column]
    return graph.array(results, x.chunks, x.dtype)


class Shuffle(Engine):
    def permutation(self, x: Any, axis: int, seed: Seed, out: None) -> Any:
        require_known(x, [axis], "x")
        key = self.key(seed)
        most_slices, columns = slices_per_task(x, [axis]), columns_of(x, [axis])
        graph = Graph("permutation", [x], axis, key, most_slices)
        lane = Lane(key, x.shape[axis], 0, x.shape[axis])
        moved = shuffle_lane(graph, lane, axis, x.chunks[axis], most_slices, list(columns.values()))
        shuffled = dict(zip(columns, moved, strict=True))
        results = [shuffled[b[:axis] + b[axis + 1 :]][b[axis]] for b in np.ndindex(x.numblocks)]
        return graph.array(results, x.chunks, x.dtype)

    def permuted(self, x: Any, axis: int | None, seed: Seed, out: None) -> Any:
        require_known(x, range(x.ndim), "x")
        key = self.key(seed)
        if axis is None:
            return _permuted_whole(in_c_order(x, range(x.ndim), "x"), key)
        lanes = in_c_order(da.moveaxis(x, axis, -1), range(x.ndim), "x")
        return da.moveaxis(_permuted_last_axis(lanes, key), -1, axis)
