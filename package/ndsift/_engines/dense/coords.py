"""Flat indices to coordinates, and back."""

import math
from typing import Any

import numpy as np

from ... import _core
from ..._arguments import checks, faults, targets
from ..._arguments.inputs import as_array, as_indices, machine_indices
from ..._types import Array


def unravel_index(indices: Any, shape: Any, order: Any, dtype: Any, out: Any) -> Array:
    indices = as_indices(indices, "indices")
    shape = checks.shape_tuple(shape, "shape")
    fortran_order = checks.is_fortran_order(order)
    dtype = checks.index_dtype(dtype, max(shape) if shape else 0)
    block = targets.prepare(out, checks.block_shape(indices.shape, shape), dtype, indices)
    try:
        _core.unravel_index(machine_indices(indices, 0, _core.STRICT), shape, fortran_order, block)
    except _core.OutOfBounds as fault:
        raise faults.in_unravel(fault, indices, shape) from None
    return block if out is None else np.asarray(targets.deliver(block, out))


def _coordinate_arrays(multi_index: Any, ndim: int) -> list[Array]:
    if not isinstance(multi_index, tuple | list):
        multi_index = as_array(multi_index, "multi_index")
    checks.one_per_dimension(multi_index, ndim)
    return [as_indices(multi_index[axis], f"multi_index[{axis}]") for axis in range(ndim)]


def ravel_multi_index(
    multi_index: Any, dims: Any, mode: Any, order: Any, dtype: Any, out: Any
) -> Any:
    dims = checks.shape_tuple(dims, "dims")
    coords = _coordinate_arrays(multi_index, len(dims))
    modes = checks.ravel_modes(mode, len(dims))
    fortran_order = checks.is_fortran_order(order)
    dtype = checks.index_dtype(dtype, math.prod(dims))
    shape = checks.broadcast_shape([each.shape for each in coords], "multi_index")
    flat = targets.prepare(out, shape, dtype, *coords)
    readable = list(map(machine_indices, coords, dims, modes))
    try:
        _core.ravel_multi_index(readable, dims, modes, fortran_order, flat)
    except _core.OutOfBounds as fault:
        raise faults.in_ravel(fault, coords, shape, dims) from None
    return targets.deliver_or_scalar(flat, out)
