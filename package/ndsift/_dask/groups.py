"""Combining by key. Each chunk gives a state for every group, and a tree of merges joins those."""

import math
from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from .._backend.base import Engine
from .._checks.groups import SUMS, Grouping, Keys, bad_key
from .._types import Array, Shape
from .chunks import in_c_order
from .graph import Graph, part_of
from .group_states import State, merged, results_of, shifted, state_of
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
    how: Grouping
    groups: Shape
    key_shapes: dict[str, Shape]
    spans: list[list[bool]]
    are_times: bool


class Partial(NamedTuple):
    """Positions count from the first chunk among them, so no size need be known."""

    state: State  # with no fields after a bad key
    size: int
    findings: Findings


def _reduce_chunk(plan: Plan, block: Shape, *chunks: Any) -> Partial:
    """The chunks are of the values, of each coordinate of the keys, and perhaps of the weights."""
    shape = chunk_shape(chunks, plan.spans)
    values, *others = chunks
    keys = dict(zip(plan.key_shapes, others, strict=False))
    weights = others[-1] if len(others) > len(keys) else None
    how = plan.how._replace(shape=shape, further=values.shape[len(shape) :])
    state, bad = {}, []
    try:
        state = state_of(values, keys, weights, how)
    except ValueError:
        if not (bad := bad_keys(list(keys.values()), plan.groups, how.ignore, block)):
            raise
    return Partial(state, math.prod(shape), Findings.of_chunk(block, shape, bad))


def _merge_groups(plan: Plan, *parts: Partial) -> Partial:
    findings, size, states = Findings.joined([part.findings for part in parts]), 0, []
    for part in parts:
        states.append(shifted(part.state, size))
        size += part.size
    return Partial({} if findings.bad else merged(states, plan.are_times), size, findings)


def _finish_groups(plan: Plan, whole: Partial) -> tuple[Array, ...]:
    if whole.findings.bad:
        key = whole.findings.first()
        name, shape = list(plan.key_shapes.items())[key.coordinate]
        raise bad_key(quoted(name, shape, key), key.value < 0, key.coordinate, plan.groups)
    return results_of(whole.state, plan.groups, plan.how)


class Groups(Engine):
    def group_reduce(self, values: Any, keys: Keys, weights: Any, how: Grouping) -> list[Any]:
        if how.groups is None:
            raise self.refusal("group_reduce without ngroups")
        ndim = len(how.shape)
        given = {name: with_ndim(each, ndim) for name, each in keys.items()}
        given = {"values": with_ndim(values, ndim + len(how.further)), **given}
        given |= {} if weights is None else {"weights": with_ndim(weights, ndim)}
        chunks = common_chunks(given, ndim)
        # Ties, positions and sums of objects depend on the order.
        if values.dtype.hasobject or not set(how.ops) <= {*SUMS, "count"}:
            chunks = in_c_order(
                da.empty(tuple(map(sum, chunks)), chunks=chunks), range(ndim), "keys"
            ).chunks
        items, *others = operands = [cut_as(each, chunks) for each in given.values()]
        spans = [[extent != 1 for extent in each.shape[:ndim]] for each in operands]
        shapes = {name: each.shape for name, each in keys.items()}
        plan = Plan(how, how.groups, shapes, spans, values.dtype.kind in "mM")
        graph, answers = Graph("group_reduce", operands, *how, shapes), []
        for column in np.ndindex(items.numblocks[ndim:]):
            parts = [
                graph.task(
                    _reduce_chunk,
                    plan,
                    block,
                    paired_chunk(items, block + column),
                    *(paired_chunk(each, block) for each in others),
                )
                for block in np.ndindex(*map(len, chunks))
            ]
            whole = graph.fold(_merge_groups, plan, parts, MERGED)
            answers.append(graph.task(_finish_groups, plan, whole))
        groups = [(count,) for count in how.groups]
        together = graph.array(answers, (*groups, *items.chunks[ndim:]), object)
        return [part_of(together, at, together.chunks, own) for at, own in enumerate(how.dtypes)]
