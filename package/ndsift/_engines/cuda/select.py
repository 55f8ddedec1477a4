"""Selecting items by mask or by index."""

from typing import Any

from ... import _core
from ..._arguments import checks, faults, targets
from ..._arguments.dtypes import PYTHON_SCALARS, promoted, type_of
from ..._arguments.inputs import as_mask
from ..._types import DType
from ..dense.choose import typed
from .call import Call, deliver, on_device, require_supported
from .libraries import View


def boolean_mask(a: Any, mask: Any, axis: Any, out: Any) -> Any:
    with on_device(a=a, mask=mask, out=out) as gpu:
        a, mask = gpu.read(a, "a"), gpu.read(mask, "mask", as_mask)
        first = checks.masked_axis(a.shape, mask.shape, mask.dtype, axis)
        hits = gpu.kernels.flatnonzero(mask, checks.INT64_MAX, checks.narrowest_index(mask.size))
        shape = (*a.shape[:first], hits.size, *a.shape[first + mask.ndim :])
        if out is not None:
            out = out[targets.filled_part(gpu.target(out, "out").shape, shape, first)]
        result = gpu.prepare(out, shape, a.dtype, a)
        gpu.kernels.take(a, first, mask.ndim, hits, _core.CLIP, result)
        return deliver(result, out)


def take(a: Any, indices: Any, axis: Any, out: Any, mode: int) -> Any:
    with on_device(a=a, indices=indices, out=out) as gpu:
        a = gpu.read(a, "a")
        first, count, bound = checks.taken_axes(a.shape, axis)
        indices = gpu.indices(indices, "indices", bound, mode)
        shape = a.shape[:first] + indices.shape + a.shape[first + count :]
        result = gpu.prepare(out, shape, a.dtype, a, indices)
        try:
            gpu.kernels.take(a, first, count, indices, mode, result)
        except _core.OutOfBounds as fault:
            raise faults.in_take(fault, indices, None if axis is None else first, bound) from None
        return deliver(result, out)


def take_along_axis(arr: Any, indices: Any, axis: Any, fill_value: Any) -> Any:
    with on_device(arr=arr, indices=indices) as gpu:
        arr, indices = gpu.read(arr, "arr"), gpu.indices(indices, "indices")
        fill = None if fill_value is None else gpu.item(fill_value, arr.dtype, "fill_value")
        source, picks = arr, indices
        if axis is None:
            source = arr if arr.ndim else gpu.read(arr.array.reshape(1), "arr")
            one_lane = (1,) * (source.ndim - 1) + (indices.size,)
            picks = gpu.read(indices.array.reshape(one_lane), "indices")
        axes = checks.axis_bits(axis, source.ndim)
        result = gpu.empty(checks.along_shape(source.shape, picks.shape, axes), arr.dtype)
        shape = indices.shape if axis is None else result.shape
        try:
            gpu.kernels.take_along(source, axes, picks, _core.FROM_END, fill, result)
        except _core.OutOfBounds as fault:
            raise faults.in_take_along(fault, indices, shape, arr.shape, axis) from None
        return result.array.reshape(shape)


def scatter(
    indices: Any, values: Any, shape: Any, batch_dims: Any, fill_value: Any, out: Any
) -> Any:
    with on_device(indices=indices, values=values, out=out) as gpu:
        indices, values = gpu.indices(indices, "indices"), gpu.read(values, "values")
        shape = checks.shape_tuple(shape, "shape")
        batch_dims = checks.scatter_batch_dims(batch_dims, indices.shape, values.shape, shape)
        fill = gpu.item(fill_value, values.dtype, "fill_value")
        result = gpu.prepare(out, shape, values.dtype, indices, values)
        try:
            gpu.kernels.scatter(indices, values, batch_dims, fill, result)
        except _core.OutOfBounds as fault:
            raise faults.in_scatter(fault, indices, shape[batch_dims:]) from None
        return deliver(result, out)


def _cast(gpu: Call, operand: Any, dtype: DType, name: str) -> View:
    if not isinstance(operand, View):
        return gpu.upload(typed(operand, dtype, name), name)
    if operand.dtype == dtype:
        return operand
    cast = gpu.empty(operand.shape, dtype)
    cast.array[...] = operand.array
    return cast


def where(condition: Any, x: Any, y: Any, out: Any) -> Any:
    with on_device(condition=condition, x=x, y=y, out=out) as gpu:
        condition = gpu.read(condition, "condition")
        x = x if type(x) in PYTHON_SCALARS else gpu.read(x, "x")
        y = y if type(y) in PYTHON_SCALARS else gpu.read(y, "y")
        dtype = promoted(type_of(x), type_of(y))
        require_supported(dtype, "the result")
        x, y = _cast(gpu, x, dtype, "x"), _cast(gpu, y, dtype, "y")
        shape = checks.broadcast_shape([condition.shape, x.shape, y.shape], "condition, x and y")
        result = gpu.prepare(out, shape, dtype, condition, x, y)
        gpu.kernels.where(condition, x, y, result)
        return deliver(result, out)
