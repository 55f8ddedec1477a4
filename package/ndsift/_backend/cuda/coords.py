"""Flat indices to coordinates, and back."""

from typing import Any

from ... import _core, _cuda
from ..._checks import faults, results
from ..._checks.options import Mode
from ..._cuda import View
from ..._types import DType, Shape
from .base import CudaBase


class Coords(CudaBase):
    def unravel_index(
        self, indices: View, shape: Shape, fortran: bool, dtype: DType, out: Any
    ) -> Any:
        block = self.prepare(out, results.coordinate_block(indices.shape, shape), dtype, indices)
        try:
            _cuda.unravel_index(self, indices, shape, fortran, block)
        except _core.OutOfBounds as fault:
            raise faults.in_unravel(fault, indices, shape) from None
        return self.deliver(block, out)

    def ravel_multi_index(
        self,
        coords: list[View],
        dims: Shape,
        modes: list[Mode],
        fortran: bool,
        result: Shape,
        dtype: DType,
        out: Any,
    ) -> Any:
        flat = self.prepare(out, result, dtype, *coords)
        try:
            _cuda.ravel_multi_index(self, coords, dims, modes, fortran, flat)
        except _core.OutOfBounds as fault:
            raise faults.in_ravel(fault, coords, result, dims) from None
        return self.deliver(flat, out)
