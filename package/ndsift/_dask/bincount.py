"""Counting keys. How many bins there are is known only once every chunk has been read."""

import math
from typing import Any, NamedTuple

import numpy as np

from .._backend.base import Engine
from .._backend.cpu import CPU
from .._checks import results
from .._checks.groups import negative_bin
from .._types import FLOAT64, INT64, Array, Shape
from .graph import Graph, in_columns
from .keys import (
    MERGED,
    Findings,
    bad_keys,
    chunk_shape,
    common_chunks,
    cut_as,
    paired_chunk,
    quoted,
    with_ndim,
)


class Plan(NamedTuple):
    minlength: int
    axis: int
    shape: Shape
    spans: list[list[bool]]


class Bins(NamedTuple):
    counts: Array | None  # None after a bad key, or once only their number matters
    width: int
    findings: Findings


def _count(plan: Plan, block: Shape, *chunks: Array) -> Bins:
    x, weights = chunks[0], chunks[1] if chunks[1:] else None
    findings = Findings.of_chunk(block, chunk_shape(chunks, plan.spans), [])
    try:
        counts = CPU.bincount(x, weights, plan.minlength, plan.axis)
    except ValueError:
        if not (bad := bad_keys([x], [math.inf], None, block)):
            raise
        return Bins(None, 0, findings._replace(bad=bad))
    return Bins(counts, counts.shape[plan.axis], findings)


def _widest(plan: Plan, *parts: Bins) -> Bins:
    findings = Findings.joined([part.findings for part in parts])
    return Bins(None, max(part.width for part in parts), findings)


def _added(axis: int, bins: int, parts: list[Any]) -> Array:
    total = np.zeros(results.picked(parts[0].shape, axis, 1, (bins,)), parts[0].dtype)
    with np.errstate(all="ignore"):
        for counts in parts:
            total[tuple(map(slice, counts.shape))] += counts
    return total


def _add_bins(plan: Plan, *parts: Bins) -> Bins:
    joined = _widest(plan, *parts)
    if joined.findings.bad:
        return joined
    return joined._replace(counts=_added(plan.axis, joined.width, [part.counts for part in parts]))


def _padded(plan: Plan, own: Bins, everywhere: Bins) -> Array:
    if everywhere.findings.bad:
        raise negative_bin(quoted("x", plan.shape, everywhere.findings.first()))
    return _added(plan.axis, everywhere.width, [own.counts])


class Bincount(Engine):
    def bincount(self, x: Any, weights: Any, minlength: int, axis: int) -> Any:
        given = {"x": x} if weights is None else {"x": x, "weights": weights}
        given = {name: with_ndim(each, x.ndim) for name, each in given.items()}
        chunks = common_chunks(given, x.ndim)
        operands = [cut_as(each, chunks) for each in given.values()]
        plan = Plan(minlength, axis, x.shape, [[n != 1 for n in each.shape] for each in operands])
        graph = Graph("bincount", operands, minlength, axis)
        parts = {
            block: graph.task(_count, plan, block, *(paired_chunk(a, block) for a in operands))
            for block in np.ndindex(*map(len, chunks))
        }
        columns = in_columns(parts, [axis]).values()
        totals = [graph.fold(_add_bins, plan, each, MERGED) for each in columns]
        everywhere = graph.fold(_widest, plan, totals, MERGED)
        return graph.array(
            [graph.task(_padded, plan, each, everywhere) for each in totals],
            (*chunks[:axis], (math.nan,), *chunks[axis + 1 :]),
            INT64 if weights is None else FLOAT64,
        )
