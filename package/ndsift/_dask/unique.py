"""The distinct items. Each chunk offers its own, and a tree of merges drops the repeats."""

import math
from typing import Any

import numpy as np

from .._backend.base import Engine
from .._backend.cpu import CPU
from .._checks.groups import Distinct
from .._combine.reduce import group_reduce
from .._types import INT64, Array
from .chunks import in_c_order, is_known, require_known
from .graph import Graph, chunk, part_of
from .keys import MERGED

Plan = tuple[int | None, Distinct]
Found = tuple[Array, Any]  # the values, and their counts or None


def _distinct(plan: Plan, a: Array) -> Found:
    values, _, _, counts = CPU.unique(a, *plan)
    return values, counts


def _merge_distinct(plan: Plan, *parts: Found) -> Found:
    axis, how = plan
    offered = np.concatenate([part[0] for part in parts], axis or 0, dtype=parts[0][0].dtype)
    counted = how.wanted[2]
    values, _, inverse, _ = CPU.unique(offered, axis, Distinct((False, counted, False), *how[1:3]))
    if not counted:
        return values, None
    counts = np.concatenate([part[1] for part in parts])
    return values, group_reduce(counts, inverse, "sum", values.shape[axis or 0])


def _in_whole_slices(a: Any, axis: int) -> Any:
    """The chunks stay about as large as they were, if that can be known."""
    others = [k for k in range(a.ndim) if k != axis]
    if all(a.numblocks[k] == 1 for k in others):
        return a
    require_known(a, others, "a")
    chunks = dict.fromkeys(others, -1)
    if is_known(a.chunks[axis]):
        chunks[axis] = max(math.prod(a.chunksize) // math.prod(a.shape[k] for k in others), 1)
    return a.rechunk(chunks)


class Unique(Engine):
    def unique(self, a: Any, axis: int | None, how: Distinct) -> tuple[Any, ...]:
        if how.wanted[0] or how.wanted[1]:
            raise self.refusal(f"unique with return_{'index' if how.wanted[0] else 'inverse'}")
        if axis is not None:
            a = _in_whole_slices(a, axis)
        elif not how.sort or a.dtype.kind not in "biumMSU":  # where the first of equals matters
            a = in_c_order(a, range(a.ndim), "a")
        graph, plan = Graph("unique", [a], axis, *how), (axis, how)
        parts = [graph.task(_distinct, plan, chunk(a, b)) for b in np.ndindex(a.numblocks)]
        pair = graph.array([graph.fold(_merge_distinct, plan, parts, MERGED)], [(math.nan,)], INT64)
        chunks = [(math.nan,) if k == axis else sizes for k, sizes in enumerate(a.chunks)]
        values = part_of(pair, 0, [(math.nan,)] if axis is None else chunks, a.dtype)
        return values, None, None, part_of(pair, 1, pair.chunks, INT64)
