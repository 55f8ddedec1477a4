"""Gathering and reducing on the CPU."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ... import _core
from ..._checks import faults, shapes
from ..._checks.groups import EXTREMES, Grouping
from ..._interop.entries import Entries, has_nan
from ..._types import INT64, Array, DType, Shape
from ..groups_by_owner import has_kernel
from .base import CpuBase
from .groups import reduce_by_key

_BATCH_ITEMS = 1 << 16


def _require_filled(row: int, rows: Shape, op: str) -> None:
    if row >= 0:
        place = shapes.coordinates(row, rows)
        raise faults.empty_row(f"row {place[0] if len(place) == 1 else place or 0}", op)


def _in_kernel(a: Array, indices: Array, *others: Any, shape: Shape | None = None) -> int:
    """Return the first row that a search found empty, or -1. An error quotes ``shape``."""
    try:
        return _core.take_reduce(a, indices, *others)
    except _core.OutOfBounds as fault:
        raise faults.in_take(fault, indices, 0, shape or a.shape) from None


def _batches(starts: Array, size: int) -> Iterator[slice]:
    """Yield runs of rows with at most ``size`` indices in all, or else one row."""
    first = 0
    while first < len(starts) - 1:
        limit = starts.dtype.type(min(int(starts[first]) + size, int(starts[-1])))
        end = first + max(int(starts[first + 1 : first + size + 1].searchsorted(limit, "right")), 1)
        yield slice(first, end)
        first = end


def _by_key(
    a: Any, indices: Array, offsets: Any, weights: Any, rows: Shape, how: Grouping
) -> Array:
    """Items that the kernel cannot read, or must pass over, are gathered a batch at a time."""
    (op,), (dtype,), (fill,) = how[:3]
    count, width = math.prod(rows), max(math.prod(how.further), 1)
    result = _core.empty((count, *how.further), dtype)
    _core.check_memory(8 * count)
    # With slices of no width, the kernel only checks the indices.
    nothing = np.empty((a.shape[0], 0)), indices, offsets, None, "sum", None
    _in_kernel(*nothing, np.empty((count, 0)), shape=a.shape)
    if finds_empty := fill is None and op in EXTREMES:
        how = how._replace(
            ops=(op, "count"), dtypes=(dtype, INT64), fills=(np.zeros((), dtype), None)
        )
    weights = None if weights is None else np.broadcast_to(weights, indices.shape)
    starts = np.arange(count + 1) * indices.shape[-1] if offsets is None else offsets

    def flat(array: Array, batch: slice) -> Array:
        first, end = starts[batch.start], starts[batch.stop]
        is_flat = array.ndim == 1 or array.flags.c_contiguous
        return array.reshape(-1)[first:end] if is_flat else array.flat[first:end]

    for batch in _batches(starts, max(_BATCH_ITEMS // width, 1)):
        lengths = np.diff(starts[batch.start : batch.stop + 1])
        _core.check_memory(8 * (2 + width) * int(lengths.sum()))
        keys = np.arange(len(lengths)).repeat(lengths)
        picks = flat(indices, batch).astype(INT64, copy=False)
        result[batch], *counts = reduce_by_key(
            a.take(picks) if isinstance(a, Entries) else a[picks],
            {"rows": keys},
            None if weights is None else flat(weights, batch),
            lengths.shape,
            how._replace(shape=keys.shape),
        )
        if finds_empty and not counts[0].all():
            _require_filled(batch.start + int(counts[0].argmin()) // width, rows, op)
    return result.reshape(rows + how.further)


class TakeReduce(CpuBase):
    def take_reduce(
        self,
        a: Array | Entries,
        indices: Array,
        offsets: Array | None,
        weights: Array | None,
        op: str,
        dtype: DType,
        fill: Array | None,
    ) -> Any:
        rows = indices.shape[:-1] if offsets is None else (len(offsets) - 1,)
        skipnan = isinstance(a, Entries) and (a.nan_is_null or op in EXTREMES)
        if isinstance(a, Entries) and a.are_plain() and a.valid is None:
            a = a if skipnan and has_nan(a.items) else a.items
        if isinstance(a, Entries) or not has_kernel(a, op, dtype):
            how = Grouping((op,), (dtype,), (fill,), (), a.shape[1:], None, None, skipnan)
            return self.deliver(_by_key(a, indices, offsets, weights, rows, how), None, True)
        if weights is not None and op == "sum" and dtype.kind == "f":
            # The kernel would wrap the products of uint64 and signed integers.
            are_whole = a.dtype.kind in "iu" and weights.dtype.kind in "iu"
            weights = _core.pooled(weights.astype, dtype) if are_whole else weights
        result = _core.empty((*rows, *a.shape[1:]), dtype)
        by_row = result if len(rows) == 1 else result.reshape(math.prod(rows), *a.shape[1:])
        first_empty = _in_kernel(a, indices, offsets, weights, op, fill, by_row)
        _require_filled(first_empty if fill is None else -1, rows, op)
        return self.deliver(result, None, True)
