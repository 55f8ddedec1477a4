"""Flat indices to coordinates, and back."""

import math
from typing import Any

from ... import _core
from ..._arguments import checks, faults
from .call import deliver, on_device


def unravel_index(indices: Any, shape: Any, order: Any, dtype: Any, out: Any) -> Any:
    with on_device(indices=indices, out=out) as gpu:
        indices = gpu.indices(indices, "indices")
        shape = checks.shape_tuple(shape, "shape")
        fortran_order = checks.is_fortran_order(order)
        dtype = checks.index_dtype(dtype, max(shape, default=0))
        block = gpu.prepare(out, checks.block_shape(indices.shape, shape), dtype, indices)
        try:
            gpu.kernels.unravel_index(indices, _core.STRICT, shape, fortran_order, block)
        except _core.OutOfBounds as fault:
            raise faults.in_unravel(fault, indices, shape) from None
        return deliver(block, out)


def ravel_multi_index(
    multi_index: Any, dims: Any, mode: Any, order: Any, dtype: Any, out: Any
) -> Any:
    dims = checks.shape_tuple(dims, "dims")
    checks.one_per_dimension(multi_index, len(dims))
    named = {f"multi_index[{axis}]": multi_index[axis] for axis in range(len(dims))}
    with on_device(multi_index=multi_index, **named, out=out) as gpu:
        modes = checks.ravel_modes(mode, len(dims))
        coords = list(map(gpu.indices, named.values(), named, dims, modes))
        fortran_order = checks.is_fortran_order(order)
        dtype = checks.index_dtype(dtype, math.prod(dims))
        shape = checks.broadcast_shape([each.shape for each in coords], "multi_index")
        flat = gpu.prepare(out, shape, dtype, *coords)
        try:
            gpu.kernels.ravel_multi_index(coords, dims, modes, fortran_order, flat)
        except _core.OutOfBounds as fault:
            raise faults.in_ravel(fault, coords, shape, dims) from None
        if not dims:
            flat.array[...] = 0
        return deliver(flat, out)
