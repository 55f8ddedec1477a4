"""Picking slices by mask or by index, and repeating them."""

import math
from typing import Any

import numpy as np

from ... import _core
from ..._checks import faults, results, targets
from ..._checks.options import Mode
from ..._types import INT64, INT64_MAX, Array, Shape
from .. import objects
from ..base import in_one_lane
from .base import CpuBase, movers


class Select(CpuBase):
    def boolean_mask(self, a: Array, mask: Array, axis: int, out: Any) -> Any:
        hits = _core.find_hits(mask, INT64_MAX)
        shape = results.picked(a.shape, axis, mask.ndim, (hits.count,))
        if out is None:
            kept = _core.empty(shape, a.dtype, a)
        else:
            whole = self.target(out, "out")
            part = targets.filled_part(whole.shape, shape, axis)
            out, kept = out[part], self.prepare(whole[part], shape, a.dtype, a)
        movers(a).boolean_mask(a, axis, mask.ndim, hits, kept)
        return self.deliver(kept, out)

    def take(self, a: Array, indices: Array, axis: int | None, mode: Mode, out: Any) -> Any:
        first, count = (0, a.ndim) if axis is None else (axis, 1)
        shape = results.picked(a.shape, first, count, indices.shape)
        if out is None:
            taken = _core.empty(shape, a.dtype)
        else:
            taken = self.prepare(out, shape, a.dtype, a, indices)
        try:
            movers(a).take(a, first, count, indices, mode, taken)
        except _core.OutOfBounds as fault:
            raise faults.in_take(fault, indices, axis, a.shape) from None
        return self.deliver(taken, out, True)

    def take_along_axis(
        self, arr: Array, indices: Array, axes: Shape | None, fill: Array | None, result: Shape
    ) -> Any:
        taken = _core.empty(result, arr.dtype)
        try:
            if axes is None:
                movers(arr).take_along(*in_one_lane(arr, indices, fill, taken))
            else:
                movers(arr).take_along(arr, _core.bits_of(axes, arr.ndim), indices, fill, taken)
        except _core.OutOfBounds as fault:
            raise faults.in_take_along(fault, indices, result, arr.shape, axes) from None
        return self.deliver(taken)

    def repeat(self, a: Array, repeats: Array, first: int, count: int) -> Any:
        try:
            copies = _core.Repeats(
                repeats.astype(np.uint8) if repeats.dtype.kind == "b" else repeats
            )
        except _core.OutOfBounds as fault:
            bad = faults.quote("repeats", repeats, fault.position)
            raise ValueError(f"{bad} is negative, or makes the total overflow") from None
        total, length = copies.total, repeats.size
        if length == 1:
            length = a.size if count == a.ndim else math.prod(a.shape[first : first + count])
            if total * length > INT64_MAX:
                raise ValueError(f"repeats = {total} makes the total overflow for {length} slices")
            total *= length
        repeated = _core.empty(results.picked(a.shape, first, count, (total,)), a.dtype)
        if not repeated.size:
            return self.deliver(repeated)
        if a.dtype.hasobject:
            positions = _core.empty((total,), INT64)
            _core.repeat(np.arange(length), 0, 1, copies, positions)
            objects.gather(a, first, count, positions, repeated)
        else:
            _core.repeat(a, first, count, copies, repeated)
        return self.deliver(repeated)
