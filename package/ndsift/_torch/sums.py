"""Adding values up by index, in an order that is the same on every run."""

import math
from typing import Any

import torch

from .. import _core
from .._checks import faults
from .._interop import tensors
from .layout import unpermuted


def _on_cpu(values: Any, indices: Any, shape: list[int], axes: list[int], skips: bool) -> Any:
    items, places = tensors.unwrapped(values, "values"), tensors.unwrapped(indices, "indices")
    sums = _core.empty(tuple(shape), items.dtype)
    try:
        _core.add_along(items, _core.bits_of(tuple(axes), len(shape)), places, skips, sums)
    except _core.OutOfBounds:
        raise faults.in_gradient() from None
    return torch.from_numpy(sums)


def _on_gpu(values: Any, indices: Any, shape: list[int], axes: list[int], skips: bool) -> Any:
    """There `index_put_` sorts the indices, where `scatter_add_` would race."""
    order = axes + [axis for axis in range(len(shape)) if axis not in axes]
    length, lanes = (math.prod(shape[k] for k in own) for own in (axes, order[len(axes) :]))
    sums = values.new_zeros(length, lanes)
    if sums.numel():
        places = indices.to(values.device, torch.int64).expand(values.shape)
        items, places = (each.permute(order).reshape(-1, lanes) for each in (values, places))
        if skips:  # zeros are added instead, and spread out, since one warp adds all of a place's
            spare = torch.arange(len(places), device=sums.device)[:, None] % length
            skipped = places < 0
            places, items = torch.where(skipped, spare, places), torch.where(skipped, 0, items)
        sums.index_put_((places, torch.arange(lanes, device=sums.device)), items, accumulate=True)
    return unpermuted(sums.reshape([shape[axis] for axis in order]), order)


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
    # An axis on which the array was broadcast is like one that is indexed, always with 0.
    axes = [k for k, extent in enumerate(shape) if k in axes or extent != values.shape[k]]
    return (_on_gpu if values.is_cuda else _on_cpu)(values, indices, shape, axes, skip_negative)
