"""Adding values up by index, in an order that is the same on every run."""

import functools
import math
from typing import Any, NamedTuple

import torch

from .. import _core
from .._interop import tensors
from .._types import Shape
from .layout import unpermuted


class _Plan(NamedTuple):
    """How to see a call as one on three axes, of which the middle one is indexed."""

    order: list[int] | None  # of the axes, unless they stay as they are
    extents: list[int]
    length: int
    spread: list[int] | None  # the shape that indices must first be broadcast to, if any
    index_extents: list[int]


@functools.lru_cache
def _plan(values: Shape, indices: Shape, shape: Shape, axes: Shape) -> _Plan:
    every = list(range(len(shape)))
    # An axis on which the array was broadcast is like one that is indexed, always with 0.
    middle = [axis for axis in every if axis in axes or shape[axis] != values[axis]]
    first = middle[0] if middle else 0
    groups = [every[:first], middle, [axis for axis in every[first:] if axis not in middle]]
    order = [axis for group in groups for axis in group]
    varying = [axis for group in groups if any(indices[k] != 1 for k in group) for axis in group]
    spread = [values[axis] if axis in varying else 1 for axis in every]
    return _Plan(
        None if order == every else order,
        [math.prod([values[axis] for axis in group]) for group in groups],
        math.prod([shape[axis] for axis in middle]),
        None if spread == list(indices) else spread,
        [math.prod([spread[axis] for axis in group]) for group in groups],
    )


def _on_cpu(values: Any, indices: Any, plan: _Plan, shape: list[int], skip_negative: bool) -> Any:
    items = tensors.unwrapped(values, "values").reshape(plan.extents)
    places = tensors.unwrapped(indices, "indices").reshape(plan.index_extents)
    sums = _core.empty((len(items), plan.length, items.shape[2]), items.dtype)
    try:
        _core.add_along(items, places, skip_negative, sums)
    except _core.OutOfBounds:
        raise IndexError("an index is out of bounds; it changed after the forward pass") from None
    return torch.from_numpy(sums.reshape(shape))


def _on_gpu(values: Any, indices: Any, plan: _Plan, shape: list[int], skip_negative: bool) -> Any:
    """There `index_put_` sorts the indices, where `scatter_add_` would race."""
    items = values.reshape(plan.extents)
    places = indices.reshape(plan.index_extents).to(values.device, torch.int64)
    if skip_negative:
        places, items = places.clamp(min=0), torch.where(places < 0, 0, items)
    entry, column = (torch.arange(n, device=values.device) for n in plan.extents[::2])
    sums = values.new_zeros(len(entry), plan.length, len(column))
    if plan.length:
        sums.index_put_((entry[:, None, None], places, column), items, accumulate=True)
    return sums.reshape(shape)


def add_along_axis(
    values: Any, indices: Any, shape: list[int], axes: list[int], skip_negative: bool
) -> Any:
    """Return the gradient of `take_along_axis`, for an array of ``shape``."""
    if values.is_complex():
        pairs = torch.view_as_real(values.resolve_conj())
        sums = add_along_axis(pairs, indices[..., None], [*shape, 2], axes, skip_negative)
        return torch.view_as_complex(sums.contiguous())
    if values.itemsize < 4:  # so that each sum is rounded once
        return add_along_axis(values.float(), indices, shape, axes, skip_negative).to(values.dtype)

    if 0 in indices.stride():
        indices = indices[tuple([slice(None if step else 1) for step in indices.stride()])]
    plan = _plan(values.shape, indices.shape, tuple(shape), tuple(axes))
    if plan.spread:
        indices = indices.expand(plan.spread)
    if plan.order:
        values, indices = values.permute(plan.order), indices.permute(plan.order)
        shape = [shape[axis] for axis in plan.order]
    add = _on_gpu if values.is_cuda else _on_cpu
    sums = add(values, indices, plan, shape, skip_negative)
    return unpermuted(sums, plan.order) if plan.order else sums
