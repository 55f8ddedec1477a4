"""Flat indices to coordinates, and back."""

from typing import Any

from ... import _core
from ..._checks import faults, results
from ..._checks.options import Mode
from ..._types import Array, DType, Shape
from .base import CpuBase


class Coords(CpuBase):
    def unravel_index(
        self, indices: Array, shape: Shape, fortran: bool, dtype: DType, out: Any
    ) -> Any:
        result = results.coordinate_block(indices.shape, shape)
        if out is None:
            block = _core.empty(result, dtype, indices)
        else:
            block = self.prepare(out, result, dtype, indices)
        try:
            _core.unravel_index(indices, shape, fortran, block)
        except _core.OutOfBounds as fault:
            raise faults.in_unravel(fault, indices, shape) from None
        return self.deliver(block, out)

    def ravel_multi_index(
        self,
        coords: list[Array],
        dims: Shape,
        modes: list[Mode],
        fortran: bool,
        result: Shape,
        dtype: DType,
        out: Any,
    ) -> Any:
        if out is None:
            flat = _core.empty(result, dtype, *coords)
        else:
            flat = self.prepare(out, result, dtype, *coords)
        try:
            _core.ravel_multi_index(coords, dims, modes, fortran, flat)
        except _core.OutOfBounds as fault:
            raise faults.in_ravel(fault, coords, result, dims) from None
        return self.deliver(flat, out, True)
