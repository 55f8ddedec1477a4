"""Seeded shuffles: the kernels work out the order, and a gather applies it."""

from typing import Any

from ... import _core
from ..._arguments import checks, faults
from ..._arguments.seed import key_for
from ..._types import Shape
from .call import Call, deliver, on_device, transposed
from .libraries import View


def _orders(gpu: Call, lanes: Shape, length: int, seed: Any) -> View:
    orders = gpu.empty((*lanes, length), checks.narrowest_index(length))
    gpu.kernels.orders(key_for(seed), orders)
    return orders


def _reordered(gpu: Call, x: View, axis: Any, seed: Any) -> View:
    axis = checks.lane_axis(x.shape, axis)
    result = gpu.empty(x.shape, x.dtype)
    # An empty array may still have an enormous axis.
    order = _orders(gpu, (), x.shape[axis] if x.size else 0, seed)
    gpu.kernels.take(x, axis, 1, order, _core.CLIP, result)
    return result


def permutation(x: Any, axis: Any, seed: Any, dtype: Any) -> Any:
    checks.no_dtype(dtype)
    with on_device(x=x) as gpu:
        return _reordered(gpu, gpu.read(x, "x"), axis, seed).array


def shuffle(x: Any, axis: Any, seed: Any) -> None:
    with on_device(x=x) as gpu:
        deliver(_reordered(gpu, gpu.target(x, "x"), axis, seed), x)


def permuted(x: Any, axis: Any, seed: Any, out: Any) -> Any:
    with on_device(x=x, out=out) as gpu:
        x = gpu.read(x, "x")
        axis = axis if axis is None else checks.lane_axis(x.shape, axis)
        result = gpu.prepare(out, x.shape, x.dtype, x)
        if axis is None:
            order = _orders(gpu, (), checks.lane_length(x.size), seed)
            gpu.kernels.take(x, 0, x.ndim, order, _core.CLIP, result)
        else:
            orders = _orders(gpu, x.shape[:axis] + x.shape[axis + 1 :], x.shape[axis], seed)
            in_place = transposed(orders, [*range(axis), -1, *range(axis, x.ndim - 1)])
            gpu.kernels.take_along(x, 1 << axis, in_place, _core.CLIP, None, result)
        return deliver(result, out)


def invert_permutation(p: Any) -> Any:
    with on_device(p=p) as gpu:
        p = gpu.indices(p, "p")
        checks.one_dimension(p.shape, "p")
        inverse = gpu.empty(p.shape, checks.INT64)
        try:
            gpu.kernels.invert_permutation(p, inverse)
        except _core.Fault as fault:
            raise faults.in_invert(fault, p) from None
        return inverse.array
