"""The operators that read and write under a mask. Each is the other's gradient."""

from typing import Any

import torch

from .._checks import results, shapes
from .._ops import put_masked as put
from .._ops import select
from . import layout
from .library import Outline, operator, ops


# A gradient knows the ``count`` of its slices, and passes it so that no shape in a graph depends on
# the mask's values. A count of 1 stands for a value that was broadcast, so the slices are added up.
@operator("Tensor a, Tensor mask, int axis, SymInt? count", linear="a")
def boolean_mask(a: Any, mask: Any, axis: int, count: int | None) -> Any:
    kept = select.boolean_mask(a, mask, axis)
    return kept.sum(axis, keepdim=True) if count == 1 else kept


@boolean_mask.fake
def _(a: Any, mask: Any, axis: int, count: Any) -> Any:
    shapes.require_mask_fits(tuple(a.shape), tuple(mask.shape), axis)
    count = layout.unknown_count() if count is None else count
    shape = results.picked(tuple(a.shape), axis, mask.ndim, (count,))
    return layout.result(shape, a.dtype, a, mask)


@boolean_mask.gradient
def _(gradient: Any, a: Outline, mask: Any, axis: int, count: Any) -> Any:
    return ops.put_masked(gradient.new_zeros(()).expand(a.shape), mask, gradient, axis)


@boolean_mask.batched()
def _(size: int, a: Any, mask: Any, axis: int, count: Any) -> Any:
    if mask.shape[0] == 1:
        return ops.boolean_mask(a, mask[0], axis + 1, count)
    if count is None:
        raise layout.uneven_batch("boolean_mask with a mask for each entry")
    if not size:
        shape = results.picked((0, *a.shape[1:]), axis + 1, mask.ndim - 1, (count,))
        return a.flatten()[:0].reshape(shape)
    entries = zip(layout.for_all(a, size), mask, strict=True)
    return torch.stack([ops.boolean_mask(*entry, axis, count) for entry in entries])


@operator("Tensor a, Tensor mask, Tensor values, int axis", linear="a values")
def put_masked(a: Any, mask: Any, values: Any, axis: int) -> Any:
    changed = layout.copied(a)
    put.put_masked(changed, mask, values, axis)
    return changed


put_masked.fake(layout.like_first)


@put_masked.gradient
def _(gradient: Any, a: Outline, mask: Any, values: Outline, axis: int) -> Any:
    of_a = of_values = None
    if a.needs_gradient:
        of_a = ops.put_masked(gradient, mask, gradient.new_zeros(()), axis)
    if values.needs_gradient:
        shape = [1] * (gradient.ndim - mask.ndim + 1 - len(values.shape)) + list(values.shape)
        of_values = ops.boolean_mask(gradient, mask, axis, shape[axis])
        of_values = of_values.sum_to_size(shape).reshape(values.shape)
    return of_a, of_values


@put_masked.batched(shared="mask")
def _(size: int, a: Any, mask: Any, values: Any, axis: int) -> Any:
    values = layout.with_ndim(values, a.ndim - mask.ndim + 1)
    return ops.put_masked(layout.for_all(a, size), mask, values, axis + 1)
