"""Gathering and reducing on the CPU."""

import math
from typing import Any

import numpy as np

from ... import _core
from ..._checks import faults, shapes
from ..._checks.groups import Grouping
from ..._checks.options import FROM_END
from ..._interop.entries import Entries, has_nan
from ..._types import Array, DType, Shape
from ..groups_by_owner import has_kernel
from .base import CpuBase


def _require_filled(row: int, rows: Shape, op: str) -> None:
    if row >= 0:
        place = shapes.coordinates(row, rows)
        raise faults.empty_row(f"row {place[0] if len(place) == 1 else place or 0}", op)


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
        if isinstance(a, Entries) and a.are_plain() and a.valid is None and not has_nan(a.items):
            a = a.items
        if isinstance(a, Entries) or not has_kernel(a, op, dtype):
            how = Grouping((op,), (dtype,), (fill,), indices.shape, a.shape[1:], None, None, False)
            return self._by_key(a, indices, offsets, weights, rows, how)
        if weights is not None and op == "sum" and dtype.kind == "f":
            # The kernel would wrap the products of uint64 and signed integers.
            are_whole = a.dtype.kind in "iu" and weights.dtype.kind in "iu"
            weights = _core.pooled(weights.astype, dtype) if are_whole else weights
        result = _core.empty((*rows, *a.shape[1:]), dtype)
        by_row = result if len(rows) == 1 else result.reshape(math.prod(rows), *a.shape[1:])
        try:
            first_empty = _core.take_reduce(a, indices, offsets, weights, op, fill, by_row)
        except _core.OutOfBounds as fault:
            raise faults.in_take(fault, indices, 0, a.shape) from None
        _require_filled(first_empty if fill is None else -1, rows, op)
        return self.deliver(result, None, True)

    def _by_key(
        self, a: Any, indices: Array, offsets: Any, weights: Any, rows: Shape, how: Grouping
    ) -> Any:
        """For items that the kernel cannot read or must pass over, the gather is built."""
        _core.check_memory(8 * max(count := math.prod(rows), indices.size))
        keys = np.arange(count).repeat(indices.shape[-1] if offsets is None else np.diff(offsets))
        how = how._replace(shape=keys.shape, groups=(count,))
        if isinstance(a, Entries):
            positions = np.asarray(self.take(np.arange(a.shape[0]), indices, 0, FROM_END, None))
            taken, how = a.take(positions.reshape(-1)), how._replace(skipnan=a.nan_is_null)
        else:
            taken = self.read(self.take(a, indices, 0, FROM_END, None), "a")
            taken = taken.reshape(keys.shape + how.further)
        if weights is not None:
            weights = np.broadcast_to(weights, indices.shape).reshape(-1)
        (found,) = self.group_reduce(taken, {"rows": keys}, weights, how)
        return found.reshape(rows + how.further)[()]
