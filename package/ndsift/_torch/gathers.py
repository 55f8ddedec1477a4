"""The operators that read items by index, and the sum that is their gradient."""

import math
from typing import Any

import torch

from .._checks import results
from .._checks.options import FROM_END, Mode
from .._ops import along, select
from . import layout, sums
from .library import Outline, operator, ops

Axes = list[int] | None


def _in_range(indices: Any, length: int, mode: int) -> Any:
    """Return indices that pick the same items, where a negative one counts from the end."""
    if mode == FROM_END:
        return indices
    return ops.take(layout.numbered([length], indices.device), indices, 0, mode)


@operator("Tensor a, Tensor indices, int? axis, int mode", linear="a")
def take(a: Any, indices: Any, axis: int | None, mode: int) -> Any:
    return select.take(a, indices, axis, None, Mode(mode))


@take.fake
def _(a: Any, indices: Any, axis: int | None, mode: int) -> Any:
    first, count = (0, a.ndim) if axis is None else (axis, 1)
    shape = results.picked(tuple(a.shape), first, count, tuple(indices.shape))
    return layout.result(shape, a.dtype, a, indices)


@take.gradient
def _(gradient: Any, a: Outline, indices: Any, axis: int | None, mode: int) -> Any:
    shape, axis = ([math.prod(a.shape)], 0) if axis is None else (list(a.shape), axis)
    places = layout.along(_in_range(indices, shape[axis], mode), axis, len(shape))
    slices = gradient.reshape(*shape[:axis], indices.numel(), *shape[axis + 1 :])
    return ops.add_along_axis(slices, places, shape, [axis], False).reshape(a.shape)


@take.batched()
def _(size: int, a: Any, indices: Any, axis: int | None, mode: int) -> Any:
    a, axis = (layout.flat_entries(a), 1) if axis is None else (a, axis + 1)
    if indices.shape[0] == 1:
        return ops.take(a, indices[0], axis, mode)
    if a.shape[0] == 1:
        return ops.take(a[0], indices, axis - 1, mode).movedim(axis - 1, 0)
    places = layout.flat_entries(_in_range(indices, a.shape[axis], mode))
    places = layout.with_ndim(places, axis + 1)[(..., *[None] * (a.ndim - axis - 1))]
    found = ops.take_along_axis(a, places, [axis], None)
    return found.reshape(*a.shape[:axis], *indices.shape[1:], *a.shape[axis + 1 :])


def shape_along(arr: Any, indices: Any, axes: Axes) -> tuple[int, ...]:
    own = tuple(indices.shape)
    if axes is None:
        return own
    return results.along(layout.same_or_one(arr.shape, own), own, tuple(axes))


@operator("Tensor arr, Tensor indices, int[]? axes, Tensor? fill", linear="arr fill")
def take_along_axis(arr: Any, indices: Any, axes: Axes, fill: Any) -> Any:
    return along.take_along_axis(arr, indices, axes, fill_value=fill)


@take_along_axis.fake
def _(arr: Any, indices: Any, axes: Axes, fill: Any) -> Any:
    return layout.result(shape_along(arr, indices, axes), arr.dtype, arr, indices)


@take_along_axis.gradient
def _(gradient: Any, arr: Outline, indices: Any, axes: Axes, fill: Outline | None) -> Any:
    of_arr = of_fill = None
    if fill is not None and fill.needs_gradient:
        filled = indices.to(gradient.device, torch.int64) < 0
        of_fill = torch.where(filled, gradient, 0).sum()
    if arr.needs_gradient:
        if axes is None:
            flat = gradient.flatten(), indices.flatten(), [math.prod(arr.shape)], [0]
            of_arr = ops.add_along_axis(*flat, fill is not None).reshape(arr.shape)
        else:
            of_arr = ops.add_along_axis(gradient, indices, arr.shape, axes, fill is not None)
    return of_arr, of_fill


@take_along_axis.batched(shared="fill")
def _(size: int, arr: Any, indices: Any, axes: Axes, fill: Any) -> Any:
    if axes is not None:
        return ops.take_along_axis(arr, indices, layout.shifted(axes), fill)
    found = ops.take_along_axis(layout.flat_entries(arr), layout.flat_entries(indices), [1], fill)
    return found.reshape(size, *indices.shape[1:])


@operator(
    "Tensor values, Tensor indices, SymInt[] shape, int[] axes, bool skip_negative", linear="values"
)
def add_along_axis(
    values: Any, indices: Any, shape: list[int], axes: list[int], skip_negative: bool
) -> Any:
    return sums.add_along_axis(values, indices, shape, axes, skip_negative)


@add_along_axis.fake
def _(values: Any, indices: Any, shape: list[int], axes: list[int], skip_negative: bool) -> Any:
    return values.new_empty(shape)


@add_along_axis.gradient
def _(
    gradient: Any, values: Outline, indices: Any, shape: Any, axes: list[int], skip_negative: bool
) -> Any:
    fill = gradient.new_zeros(()) if skip_negative else None
    return ops.take_along_axis(gradient, indices.expand(values.shape), axes, fill)


@add_along_axis.batched()
def _(
    size: int, values: Any, indices: Any, shape: list[int], axes: list[int], skip_negative: bool
) -> Any:
    values = layout.for_all(values, size)
    return ops.add_along_axis(values, indices, [size, *shape], layout.shifted(axes), skip_negative)
