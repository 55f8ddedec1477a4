"""Flat indices to coordinates, and back."""

import math
from typing import Any

import numpy as np

from ... import _checks, _core, _targets
from ..._inputs import as_array, as_indices, machine_indices, quote
from ..._types import Array


def unravel_index(indices: Any, shape: Any, order: Any, dtype: Any, out: Any) -> Array:
    indices = as_indices(indices, "indices")
    shape = _checks.shape_tuple(shape, "shape")
    fortran_order = _checks.is_fortran_order(order)
    dtype = _checks.index_dtype(dtype, max(shape) if shape else 0)
    if not shape and indices.ndim:
        raise ValueError(f"shape () takes a single index, not indices of shape {indices.shape}")
    block = _targets.prepare(out, (len(shape), *indices.shape), dtype, indices)
    try:
        _core.unravel_index(machine_indices(indices, 0, _core.STRICT), shape, fortran_order, block)
    except _core.OutOfBounds as fault:
        bad = quote("indices", indices, fault.position)
        raise ValueError(f"{bad} is out of bounds for shape {shape}") from None
    return block if out is None else np.asarray(_targets.deliver(block, out))


def _coordinate_arrays(multi_index: Any, ndim: int) -> list[Array]:
    if not isinstance(multi_index, tuple | list):
        multi_index = as_array(multi_index, "multi_index")
        if multi_index.ndim == 0:
            raise ValueError(f"multi_index must be a sequence of {ndim} coordinate arrays")
    if len(multi_index) != ndim:
        raise ValueError(f"multi_index has {len(multi_index)} coordinates, but dims has {ndim}")
    return [as_indices(multi_index[axis], f"multi_index[{axis}]") for axis in range(ndim)]


def _modes(mode: Any, ndim: int) -> list[int]:
    if not isinstance(mode, tuple | list):
        return [_checks.index_mode(mode, _core.STRICT)] * ndim
    if len(mode) != ndim:
        raise ValueError(f"mode has {len(mode)} entries, but dims has {ndim}")
    return [_checks.index_mode(each, _core.STRICT) for each in mode]


def ravel_multi_index(
    multi_index: Any, dims: Any, mode: Any, order: Any, dtype: Any, out: Any
) -> Any:
    dims = _checks.shape_tuple(dims, "dims")
    coords = _coordinate_arrays(multi_index, len(dims))
    modes = _modes(mode, len(dims))
    fortran_order = _checks.is_fortran_order(order)
    dtype = _checks.index_dtype(dtype, math.prod(dims))
    shape = _checks.broadcast_shape([each.shape for each in coords], "multi_index")
    flat = _targets.prepare(out, shape, dtype, *coords)
    readable = list(map(machine_indices, coords, dims, modes))
    try:
        _core.ravel_multi_index(readable, dims, modes, fortran_order, flat)
    except _core.OutOfBounds as fault:
        axis = fault.operand
        bad = quote(f"multi_index[{axis}]", coords[axis], fault.position, shape)
        raise ValueError(f"{bad} is out of bounds for axis {axis} of dims {dims}") from None
    return _targets.deliver_or_scalar(flat, out)
