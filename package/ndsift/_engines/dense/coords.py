"""Flat indices to coordinates, and back."""

import math
from typing import Any

import numpy as np
from numpy import ndarray

from ... import _core
from ..._arguments import checks, faults, targets
from ..._arguments.inputs import as_array, as_indices, machine_indices
from ..._types import SEQUENCES, Array, Shape


def unravel_index(indices: Any, shape: Any, order: Any, dtype: Any, out: Any) -> Array:
    indices = as_indices(indices, "indices")
    shape = checks.shape_tuple(shape, "shape")
    fortran_order = checks.is_fortran_order(order)
    dtype = checks.INT64 if dtype is np.intp else checks.index_dtype(dtype, max(shape, default=0))
    block_shape = checks.block_shape(indices.shape, shape)
    if out is None:
        block = _core.allocate_like(block_shape, dtype, indices)
    else:
        block = targets.prepare(out, block_shape, dtype, indices)
    try:
        _core.unravel_index(machine_indices(indices, 0, _core.STRICT), shape, fortran_order, block)
    except _core.OutOfBounds as fault:
        raise faults.in_unravel(fault, indices, shape) from None
    return block if out is None else np.asarray(targets.deliver(block, out))


def _common_shape(multi_index: Any) -> Shape | None:
    """Return None unless these are integer arrays of one shape, which need no conversion."""
    shape = None
    for each in multi_index:
        if type(each) is not ndarray or each.dtype.kind != "i":
            return None
        if shape is None:
            shape = each.shape
        elif each.shape != shape:
            return None
    return shape


def ravel_multi_index(
    multi_index: Any, dims: Any, mode: Any, order: Any, dtype: Any, out: Any
) -> Any:
    dims = checks.shape_tuple(dims, "dims")
    if not isinstance(multi_index, SEQUENCES):
        multi_index = as_array(multi_index, "multi_index")
    checks.one_per_dimension(multi_index, len(dims))
    modes = checks.ravel_modes(mode, len(dims))
    if (shape := _common_shape(multi_index)) is not None:
        coords = readable = list(multi_index)
    else:
        coords = [as_indices(multi_index[k], f"multi_index[{k}]") for k in range(len(dims))]
        readable = list(map(machine_indices, coords, dims, modes))
        shape = checks.broadcast_shape([each.shape for each in coords], "multi_index")
    fortran_order = checks.is_fortran_order(order)
    dtype = checks.INT64 if dtype is np.intp else checks.index_dtype(dtype, math.prod(dims))
    if out is None:
        flat = _core.allocate_like(shape, dtype, *coords)
    else:
        flat = targets.prepare(out, shape, dtype, *coords)
    try:
        _core.ravel_multi_index(readable, dims, modes, fortran_order, flat)
    except _core.OutOfBounds as fault:
        raise faults.in_ravel(fault, coords, shape, dims) from None
    return flat if out is None and shape else targets.deliver_or_scalar(flat, out)
