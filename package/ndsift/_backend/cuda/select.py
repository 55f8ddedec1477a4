"""Picking items by index, and the inverse of a permutation."""

from typing import Any

from ... import _core, _cuda
from ..._checks import faults, results
from ..._checks.options import Mode
from ..._cuda import View
from ..._types import INT64, Shape
from ..base import in_one_lane
from .base import CudaBase


class Select(CudaBase):
    def take(self, a: View, indices: View, axis: int | None, mode: Mode, out: Any) -> Any:
        first, count = (0, a.ndim) if axis is None else (axis, 1)
        shape = results.picked(a.shape, first, count, indices.shape)
        taken = self.prepare(out, shape, a.dtype, a, indices)
        try:
            _cuda.take(self, a, first, count, indices, mode, taken)
        except _core.OutOfBounds as fault:
            raise faults.in_take(fault, indices, axis, a.shape) from None
        return self.deliver(taken, out)

    def take_along_axis(
        self, arr: View, indices: View, axes: Shape | None, fill: View | None, result: Shape
    ) -> Any:
        taken = self.empty(result, arr.dtype)
        try:
            if axes is None:
                _cuda.take_along(self, *in_one_lane(arr, indices, fill, taken))
            else:
                _cuda.take_along(self, arr, _core.bits_of(axes, arr.ndim), indices, fill, taken)
        except _core.OutOfBounds as fault:
            raise faults.in_take_along(fault, indices, result, arr.shape, axes) from None
        return self.deliver(taken)

    def invert_permutation(self, p: View, axis: int) -> Any:
        if p.ndim > 1:
            raise self.refusal("invert_permutation of a batch")
        inverse = self.empty(p.shape, INT64)
        try:
            _cuda.invert_permutation(self, p, inverse)
        except _core.Fault as fault:
            raise faults.in_inverse(fault, p, axis) from None
        return self.deliver(inverse)
