"""Picking by index. Indices in memory are checked at once, and only their chunks are read."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from .. import _core
from .._backend.base import Engine
from .._backend.cpu.base import movers
from .._checks import faults, results, shapes
from .._checks.options import FROM_END, WRAP, Mode
from .._types import INT64, Array, Shape
from .chunks import (
    bounds,
    c_order_chunks,
    chunk_bytes,
    flat_position,
    is_known,
    misaligned,
    require_known,
    slices_per_task,
    token_of,
    without_empty_chunks,
)
from .gather import Plan, gather, position_bits
from .graph import Graph, chunk, columns_of
from .layout import edges_of


class Rule(NamedTuple):
    """How to read indices."""

    axes: Shape  # those of the source that an index counts within
    mode: Mode
    fill: Array | None
    label: str  # the function's name
    axis: Any  # as the function was given it


class Picks(NamedTuple):
    """One chunk of indices."""

    values: Any
    start: Shape
    whole: Shape


def _out_of_bounds(rule: Rule, picks: Picks, position: int, shape: Shape) -> IndexError:
    """Word the error as if all the indices were at hand, where their shape is known."""
    values, fault, prefix = picks.values, _core.OutOfBounds(position, 0), ""
    if not is_known(picks.whole):
        prefix = "within one chunk, "
    elif values.shape != picks.whole:
        coords = shapes.coordinates(position, values.shape)
        fault.position = flat_position(tuple(np.add(coords, picks.start).tolist()), picks.whole)
        values = np.broadcast_to(values[tuple(coords)], picks.whole)
    if rule.label == "take":
        return IndexError(f"{prefix}{faults.in_take(fault, values, rule.axis, shape)}")
    return IndexError(f"{prefix}{faults.in_take_along(fault, values, None, shape, rule.axis)}")


def _positions(rule: Rule, picks: Picks, shape: Shape) -> Array:
    """Return flat positions within the rule's axes, which are 0 where the fill goes."""
    values, bound = picks.values, math.prod(shape[axis] for axis in rule.axes)
    positions = _core.empty(values.shape, INT64)
    try:
        if rule.fill is None:
            _core.ravel_multi_index([values], (bound,), [rule.mode], False, positions)
        elif (values >= bound).any():
            raise _core.OutOfBounds(int((values >= bound).argmax()), 0)
        else:
            positions[...] = np.maximum(values, 0)
    except _core.OutOfBounds as fault:
        raise _out_of_bounds(rule, picks, fault.position, shape) from None
    return positions


def _locate(rule: Rule, picks: Picks, edges: list[Array]) -> tuple[Any, dict[int, tuple[Any, Any]]]:
    """Return each index's chunk, and by axis its coordinate there and that chunk's extent."""
    rest = _positions(rule, picks, tuple(int(each[-1]) for each in edges))
    number, scale, within = np.zeros_like(rest), 1, {}
    for axis in reversed(rule.axes):
        own, coord = edges[axis], rest
        if axis != rule.axes[0]:
            rest, coord = np.divmod(rest, max(own[-1], 1))
        if len(own) == 2:
            within[axis] = coord, own[1]
        else:
            at = np.searchsorted(own[1:-1], coord, "right")
            start = own[at]
            within[axis] = coord - start, own[1:][at] - start
            number, scale = number + at * scale, scale * (len(own) - 1)
    return number, within


def _keys(rule: Rule, picks: Picks, edges: list[Array], lanes: Shape | None = None) -> Array:
    """With ``lanes``, the shape of a source chunk, each index picks one item of its own lane."""
    number, within = _locate(rule, picks, edges)
    for axis, extent in enumerate(lanes or ()):
        if axis not in within:
            within[axis] = np.arange(extent).reshape(-1, *[1] * (len(edges) - axis - 1)), extent
    keys = 0
    for _, (coord, extent) in sorted(within.items()):
        keys = keys * extent + coord
    keys = keys + (number << position_bits(math.prod(len(edges[k]) - 1 for k in rule.axes)))
    return np.asarray(keys if rule.fill is None else np.where(picks.values < 0, -1, keys))


def _picks(values: Any, start: Shape, whole: Shape) -> Picks:
    return Picks(np.asarray(values), start, whole)


class _Indices:
    """The chunks of indices, and the source chunks that each of them may name."""

    def __init__(self, graph: Graph, rule: Rule, a: Any, indices: Any, chunks: Any) -> None:
        self.sources = math.prod(a.numblocks[axis] for axis in rule.axes)
        self.picks: dict[Shape, Any] = {}
        self.wanted: dict[Shape, Sequence[int]] = {}
        everything, starts = range(self.sources), list(map(bounds, chunks))
        in_memory = not isinstance(indices, da.Array)
        edges = [np.nan_to_num(bounds(sizes)).astype(np.int64) for sizes in a.chunks]
        is_routed = in_memory and is_known([a.shape[axis] for axis in rule.axes])
        if is_routed:
            numbers = np.asarray(_locate(rule, Picks(indices, (), indices.shape), edges)[0])
        elif rule.mode is WRAP and hasattr(indices, "given"):  # beyond int64, and not yet wrapped
            require_known(a, rule.axes, "a")
        for block in np.ndindex(*map(len, chunks)):
            spans = [slice(*own[at : at + 2]) for own, at in zip(starts, block, strict=True)]
            box: Any = (*spans, ...)
            # A copy, since the caller may refill the indices before the tasks run.
            values = np.asarray(indices)[box].copy() if in_memory else chunk(indices, block)
            start = tuple(span.start for span in spans)
            self.picks[block] = graph.task(_picks, values, start, indices.shape)
            self.wanted[block] = everything
            if is_routed:
                named = numbers[box]
                named = named if rule.fill is None else named[values >= 0]
                self.wanted[block] = np.flatnonzero(np.bincount(named.ravel())).tolist() or [0]


def _graph(rule: Rule, a: Any, indices: Any, *settings: Any) -> Graph:
    if isinstance(indices, da.Array):
        return Graph(rule.label, [a, indices], *rule, *settings)
    return Graph(rule.label, [a], token_of(np.asarray(indices)), *rule, *settings)


def _take(rule: Rule, a: Any, indices: Any) -> Any:
    axis = rule.axis
    first, end = (0, a.ndim) if axis is None else (axis, axis + 1)
    most_slices = slices_per_task(a, rule.axes)
    if is_known(own := [max(a.chunks[each]) for each in rule.axes]):
        most_slices = max(most_slices, math.prod(own))
    if isinstance(indices, da.Array):
        # Wide slices would make the result's chunks far larger than those of the indices.
        most_slices = max(most_slices, slices_per_task(a, rule.axes, chunk_bytes()))
        if (
            indices.size
            and math.prod(map(max, indices.chunks)) > most_slices
            and is_known(indices.shape)
        ):
            indices = indices.rechunk(c_order_chunks(indices.shape, most_slices))
        chunks = indices.chunks
    else:
        chunks = da.core.normalize_chunks(c_order_chunks(indices.shape, most_slices), indices.shape)
    graph = _graph(rule, a, indices, chunks)
    index, edges = _Indices(graph, rule, a, indices, chunks), edges_of(graph, a, rule.axes)
    keys = [graph.task(_keys, rule, picks, edges) for picks in index.picks.values()]
    plan, columns = Plan(axis, index.sources, rule.fill), columns_of(a, rule.axes)
    fetched = gather(graph, plan, keys, list(index.wanted.values()), list(columns.values()))
    results = {
        (*at[:first], *block, *at[first:]): result
        for at, column in zip(columns, fetched, strict=True)
        for block, result in zip(index.picks, column, strict=True)
    }
    chunks = (*a.chunks[:first], *chunks, *a.chunks[end:])
    return graph.array([results[block] for block in sorted(results)], chunks, a.dtype)


def _lanes(shape: Shape, picks: Picks, paired: Shape) -> Shape:
    """Return a source chunk's shape, if it lines up with the indices on the paired axes."""
    if any(shape[axis] != picks.values.shape[axis] for axis in paired):
        raise misaligned()
    return shape


def _take_within(rule: Rule, source: Array, picks: Picks, paired: Shape) -> Array:
    """Pick from a chunk that holds whole lanes."""
    bits = _core.bits_of(rule.axes, source.ndim)
    shape = results.along(_lanes(source.shape, picks, paired), picks.values.shape, rule.axes)
    result = _core.empty(shape, source.dtype)
    try:
        movers(source).take_along(source, bits, picks.values, rule.fill, result)
    except _core.OutOfBounds:
        _positions(rule, picks, source.shape)
        raise
    return result


def _lined_up(rule: Rule, arr: Any, indices: Any) -> tuple[Any, Any, Any]:
    """Return the operands, and the chunks of the indices, cut alike on the other axes."""
    arr, is_lazy = without_empty_chunks(arr), isinstance(indices, da.Array)
    if is_lazy:
        indices = without_empty_chunks(indices)
        chunks = list(indices.chunks)
    else:
        chunks = [(extent,) for extent in indices.shape]
        for axis in rule.axes:
            if is_known(arr.chunks[axis]) and indices.shape[axis]:
                size = max(*arr.chunks[axis], slices_per_task(arr, [axis]))
                (chunks[axis],) = da.core.normalize_chunks(size, (indices.shape[axis],))
    for axis in set(range(arr.ndim)) - set(rule.axes):
        extents = arr.shape[axis], indices.shape[axis]
        if 1 in extents:
            if arr.shape[axis] == 1 and not is_lazy and extents[1]:
                size = slices_per_task(arr, [axis])
                (chunks[axis],) = da.core.normalize_chunks(size, extents[1:])
        elif not any(map(math.isnan, extents)):
            chunks[axis] = arr.chunks[axis]
        elif not all(map(math.isnan, extents)) or arr.numblocks[axis] != len(chunks[axis]):
            require_known(arr, [axis], "arr")
            require_known(indices, [axis], "indices")
    if is_lazy:
        moved = {k: own for k, own in enumerate(chunks) if own is not indices.chunks[k]}
        indices = indices.rechunk(moved) if moved else indices
    return arr, indices, tuple(chunks)


def _take_along(rule: Rule, arr: Any, indices: Any) -> Any:
    arr, indices, chunks = _lined_up(rule, arr, indices)
    others = [axis for axis in range(arr.ndim) if axis not in rule.axes]
    paired = tuple(axis for axis in others if 1 not in (arr.shape[axis], indices.shape[axis]))
    spread = [axis for axis in others if indices.shape[axis] == 1]
    graph = _graph(rule, arr, indices, chunks)
    index, columns = _Indices(graph, rule, arr, indices, chunks), columns_of(arr, rule.axes)
    chunks = tuple(arr.chunks[axis] if axis in spread else own for axis, own in enumerate(chunks))
    # For each column of the source: the chunks of the result that it serves, and of their indices.
    served: dict[Shape, dict[Shape, Shape]] = {at: {} for at in columns}
    for block in np.ndindex(*map(len, chunks)):
        at = tuple(0 if arr.shape[axis] == 1 else block[axis] for axis in others)
        served[at][block] = tuple(0 if k in spread else number for k, number in enumerate(block))
    results: dict[Shape, Any] = {}
    plan = Plan(None, index.sources, rule.fill)
    edges = edges_of(graph, arr, rule.axes) if index.sources > 1 else None
    for at, column in columns.items():
        picks = [index.picks[block] for block in served[at].values()]
        if index.sources == 1:
            fetched = [graph.task(_take_within, rule, *column, own, paired) for own in picks]
        else:
            sizes = {axis: arr.chunks[axis][n] for axis, n in zip(others, at, strict=True)}
            shape = tuple(sizes.get(axis, 1) for axis in range(arr.ndim))
            shape = shape if is_known(shape) else graph.task(np.shape, column[0])
            keys = [
                graph.task(_keys, rule, own, edges, graph.task(_lanes, shape, own, paired))
                for own in picks
            ]
            wanted = [index.wanted[block] for block in served[at].values()]
            fetched = list(gather(graph, plan, keys, wanted, [column])[0])
        results.update(zip(served[at], fetched, strict=True))
    return graph.array([results[block] for block in sorted(results)], chunks, arr.dtype)


class Take(Engine):
    def take(self, a: Any, indices: Any, axis: int | None, mode: Mode, out: None) -> Any:
        axes = tuple(range(a.ndim)) if axis is None else (axis,)
        return _take(Rule(axes, mode, None, "take", axis), a, indices)

    def take_along_axis(
        self, arr: Any, indices: Any, axes: Shape | None, fill: Any, result: Shape
    ) -> Any:
        within = tuple(range(arr.ndim)) if axes is None else axes
        fill = None if fill is None else fill.copy()
        rule = Rule(within, FROM_END, fill, "take_along_axis", axes)
        if axes is None:
            return _take(rule, arr, indices)
        if not math.prod(result) and is_known(arr.shape + indices.shape):
            return da.from_array(np.empty(result, arr.dtype), -1)
        return _take_along(rule, arr, indices)
