"""Gathering and reducing on the CPU."""

import math
from typing import Any

import numpy as np

from ... import _core
from ..._checks import faults, shapes
from ..._checks.groups import SUMS, Grouping
from ..._checks.options import FROM_END
from ..._types import Array, DType, Shape
from .base import CpuBase


def _require_filled(row: int, rows: Shape, op: str) -> None:
    if row >= 0:
        place = shapes.coordinates(row, rows)
        raise faults.empty_row(f"row {place[0] if len(place) == 1 else place or 0}", op)


class TakeReduce(CpuBase):
    def take_reduce(
        self,
        a: Array,
        indices: Array,
        offsets: Array | None,
        weights: Array | None,
        op: str,
        dtype: DType,
        fill: Array | None,
    ) -> Any:
        rows = indices.shape[:-1] if offsets is None else (len(offsets) - 1,)
        if not (_core.is_comparable(a) if op in SUMS else _core.is_ordered(a)):
            how = Grouping((op,), (dtype,), (fill,), indices.shape, a.shape[1:], None, None, False)
            return self._by_key(a, indices, offsets, weights, rows, how)
        result = _core.empty((*rows, *a.shape[1:]), dtype)
        by_row = result if len(rows) == 1 else result.reshape(math.prod(rows), *a.shape[1:])
        try:
            first_empty = _core.take_reduce(a, indices, offsets, weights, op, fill, by_row)
        except _core.OutOfBounds as fault:
            raise faults.in_take(fault, indices, 0, a.shape) from None
        _require_filled(first_empty if fill is None else -1, rows, op)
        return self.deliver(result, None, True)

    def _by_key(
        self, a: Array, indices: Array, offsets: Any, weights: Any, rows: Shape, how: Grouping
    ) -> Any:
        """For a dtype that no kernel reads, the gather is built after all."""
        _core.check_memory(8 * max(count := math.prod(rows), indices.size))
        numbers = np.arange(count)
        keys = numbers.reshape(*rows, 1) if offsets is None else numbers.repeat(np.diff(offsets))
        taken = self.read(self.take(a, indices, 0, FROM_END, None), "a")
        (found,) = self.group_reduce(taken, {"rows": keys}, weights, how._replace(groups=(count,)))
        return found.reshape(rows + how.further)[()]
