"""Reading and writing by indices that count within each lane or batch entry."""

from typing import Any

import numpy as np
from numpy import ndarray

from ... import _core
from ..._arguments import checks, faults, targets
from ..._arguments.inputs import as_array, as_indices, machine_indices
from ..._arguments.items import as_item
from ..._types import Array
from .owned import numbered, take_owned_or_fill

_NONE = np.array(-1, np.int64)


def _take_along(arr: Array, axes: int, indices: Array, fill: Array | None, result: Array) -> None:
    if arr.dtype.hasobject:
        positions = ndarray(result.shape, np.int64)
        _core.take_along(numbered(arr), axes, indices, None if fill is None else _NONE, positions)
        take_owned_or_fill(arr, positions, fill, result)
    else:
        _core.take_along(arr, axes, indices, fill, result)


def take_along_axis(arr: Any, indices: Any, axis: Any, fill_value: Any) -> Array:
    arr = as_array(arr, "arr")
    indices = as_indices(indices, "indices")
    fill = None if fill_value is None else as_item(fill_value, arr.dtype, "fill_value")
    readable = machine_indices(indices, 0, _core.STRICT)
    if axis is None:
        result = ndarray(indices.shape, arr.dtype)
        arr = arr if arr.ndim else arr[None]
        readable = readable.reshape((1,) * (arr.ndim - 1) + (-1,))
        axes, target = (1 << arr.ndim) - 1, result.reshape(readable.shape)
    else:
        axes = checks.axis_bits(axis, arr.ndim)
        target = result = ndarray(checks.along_shape(arr.shape, indices.shape, axes), arr.dtype)
    try:
        _take_along(arr, axes, readable, fill, target)
    except _core.OutOfBounds as fault:
        raise faults.in_take_along(fault, indices, result.shape, arr.shape, axis) from None
    return result


def scatter(
    indices: Any, values: Any, shape: Any, batch_dims: Any, fill_value: Any, out: Any
) -> Any:
    indices = as_indices(indices, "indices")
    values = as_array(values, "values")
    shape = checks.shape_tuple(shape, "shape")
    batch_dims = checks.scatter_batch_dims(batch_dims, indices.shape, values.shape, shape)
    fill = as_item(fill_value, values.dtype, "fill_value")
    result = targets.prepare(out, shape, values.dtype, indices, values)
    readable = machine_indices(indices, 0, _core.STRICT)
    try:
        if values.dtype.hasobject:
            positions = ndarray(shape, np.int64)
            _core.scatter(readable, numbered(values), batch_dims, _NONE, positions)
            take_owned_or_fill(values, positions, fill, result)
        else:
            _core.scatter(readable, values, batch_dims, fill, result)
    except _core.OutOfBounds as fault:
        raise faults.in_scatter(fault, indices, shape[batch_dims:]) from None
    return targets.deliver(result, out)
