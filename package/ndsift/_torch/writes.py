"""The operators that put an array together from several sources."""

from collections.abc import Callable
from typing import Any

import torch

from .._checks import shapes
from .._ops import along, put
from .._ops import where as choose
from . import layout
from .gathers import Axes, shape_along
from .library import Outline, operator, ops


def _share_out(
    gradient: Any, values: Outline, rest: Outline, shape: Any, write: Callable[[Any, Any], Any]
) -> Any:
    """Return the gradients of values that were written, and of the rest of the result.

    Only the last value for a place counts. So ``write`` does it again, with a number for each of
    the ``shape`` writes, over a background of -1.
    """
    numbers = layout.numbered(shape, gradient.device)
    writers = write(numbers, numbers.new_full((), -1))
    of_values = None
    if values.needs_gradient:
        flat = gradient.flatten(), writers.flatten()
        of_values = ops.add_along_axis(*flat, [numbers.numel()], [0], True)
        of_values = of_values.reshape(shape).sum_to_size(values.shape)
    return of_values, _share_where(writers < 0, gradient, rest)


def _share_where(flags: Any, gradient: Any, source: Outline) -> Any:
    """Return the gradient of an operand that gave the result its items where ``flags`` is true."""
    if source.needs_gradient:
        return ops.where(flags, gradient, gradient.new_zeros(())).sum_to_size(source.shape)
    return None


@operator(
    "Tensor indices, Tensor values, SymInt[] shape, int batch, Tensor fill, bool add",
    linear="values fill",
)
def scatter(indices: Any, values: Any, shape: list[int], batch: int, fill: Any, add: bool) -> Any:
    reduce: Any = "sum" if add else None
    return along.scatter(indices, values, shape, batch_dims=batch, fill_value=fill, reduce=reduce)


@scatter.fake
def _(indices: Any, values: Any, shape: list[int], *options: Any) -> Any:
    return layout.result(shape, values.dtype, values, indices)


@scatter.gradient
def _(
    gradient: Any, indices: Any, values: Outline, shape: Any, batch: int, fill: Outline, add: bool
) -> Any:
    def write(numbers: Any, none: Any) -> Any:
        return ops.scatter(indices, numbers, shape, batch, none, False)

    if not add:
        return _share_out(gradient, values, fill, indices.shape, write)
    entries, places = (each.unsqueeze(batch).flatten(batch) for each in (gradient, indices))
    of_values = ops.take_along_axis(entries, places, [batch], None).reshape(indices.shape)
    no = gradient.new_zeros((), dtype=torch.bool)
    is_fill = fill.needs_gradient and write(no, ~no)
    return of_values.sum_to_size(values.shape), _share_where(is_fill, gradient, fill)


@scatter.batched(shared="fill")
def _(size: int, indices: Any, values: Any, shape: list[int], batch: int, *rest: Any) -> Any:
    values = layout.with_ndim(values, indices.ndim)
    return ops.scatter(layout.for_all(indices, size), values, [size, *shape], batch + 1, *rest)


@operator("Tensor arr, Tensor indices, Tensor values, int[]? axes, bool add", linear="values arr")
def put_along_axis(arr: Any, indices: Any, values: Any, axes: Axes, add: bool) -> Any:
    changed = layout.copied(arr)
    put.put_along_axis(changed, indices, values, axes, reduce="sum" if add else None)
    return changed


put_along_axis.fake(layout.like_first)


@put_along_axis.gradient
def _(gradient: Any, arr: Outline, indices: Any, values: Outline, axes: Axes, add: bool) -> Any:
    def write(numbers: Any, none: Any) -> Any:
        return ops.put_along_axis(none.expand(arr.shape), indices, numbers, axes, False)

    if add:
        picked = ops.take_along_axis(gradient, indices, axes, None)
        return picked.sum_to_size(values.shape), gradient
    return _share_out(gradient, values, arr, shape_along(arr, indices, axes), write)


@put_along_axis.batched()
def _(size: int, arr: Any, indices: Any, values: Any, axes: Axes, add: bool) -> Any:
    arr, values = layout.for_all(arr, size), layout.with_ndim(values, indices.ndim)
    if axes is not None:
        return ops.put_along_axis(arr, indices, values, layout.shifted(axes), add)
    values = values.expand(values.shape[0], *indices.shape[1:])
    flat = map(layout.flat_entries, (arr, indices, values))
    return ops.put_along_axis(*flat, [1], add).reshape(arr.shape)


@operator("Tensor condition, Tensor x, Tensor y", linear="x y")
def where(condition: Any, x: Any, y: Any) -> Any:
    return choose.where(condition, x, y)


@where.fake
def _(condition: Any, x: Any, y: Any) -> Any:
    shape = shapes.broadcast([condition, x, y], "condition, x and y")
    return layout.result(shape, x.dtype, x, y, condition)


@where.gradient
def _(gradient: Any, condition: Any, x: Outline, y: Outline) -> Any:
    zero = gradient.new_zeros(())
    return [
        ops.where(condition, *choices).sum_to_size(each.shape) if each.needs_gradient else None
        for each, choices in ((x, (gradient, zero)), (y, (zero, gradient)))
    ]


@where.batched()
def _(size: int, *operands: Any) -> Any:
    return ops.where(*layout.broadcastable(operands))
