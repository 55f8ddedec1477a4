"""Adding values up by index, in an order that is the same on every run."""

import math
from typing import Any

import torch

from .. import _core
from .._interop import tensors


def _on_cpu(values: Any, indices: Any, length: int, skip_negative: bool) -> Any:
    items = tensors.unwrapped(values, "values")
    sums = _core.empty((len(items), length, items.shape[2]), items.dtype)
    try:
        _core.add_along(items, tensors.unwrapped(indices, "indices"), skip_negative, sums)
    except _core.OutOfBounds:
        raise IndexError("an index is out of bounds; it changed after the forward pass") from None
    return torch.from_numpy(sums)


def _on_gpu(values: Any, indices: Any, length: int, skip_negative: bool) -> Any:
    """There `index_put_` sorts the indices, where `scatter_add_` would race."""
    entries, _, columns = values.shape
    places = indices.to(values.device, torch.int64)
    if skip_negative:
        places, values = places.clamp(min=0), torch.where(places < 0, 0, values)
    entry, column = (torch.arange(n, device=values.device) for n in (entries, columns))
    sums = values.new_zeros(entries, length, columns)
    return sums.index_put_((entry[:, None, None], places, column), values, True) if length else sums


def add_along_axis(
    values: Any, indices: Any, shape: list[int], axes: list[int], skip_negative: bool
) -> Any:
    """Return the gradient of `take_along_axis`, for an array of ``shape``."""
    if values.is_complex():
        pairs = torch.view_as_real(values.resolve_conj())
        sums = add_along_axis(pairs, indices[..., None], [*shape, 2], axes, skip_negative)
        return torch.view_as_complex(sums.contiguous())

    # The kernels have three axes. The middle one takes the indexed axes, and with them those on
    # which the array was broadcast.
    every = range(len(shape))
    middle = [axis for axis in every if axis in axes or shape[axis] != values.shape[axis]]
    first = middle[0] if middle else 0
    groups = [list(every[:first]), middle, [axis for axis in every[first:] if axis not in middle]]
    order = [axis for group in groups for axis in group]
    extents = [math.prod([values.shape[axis] for axis in group]) for group in groups]

    # Indices stay broadcast over each group in which they do not vary.
    varies = [
        any(indices.shape[axis] != 1 and indices.stride(axis) for axis in group) for group in groups
    ]
    kept = [axis for group, keep in zip(groups, varies, strict=True) if keep for axis in group]
    places = indices.expand(values.shape)
    places = places[tuple([slice(None if axis in kept else 1) for axis in every])].permute(order)
    places = places.reshape(
        [n if keep else min(n, 1) for n, keep in zip(extents, varies, strict=True)]
    )

    # Narrow floats are added as float32, and rounded once.
    wide = torch.float64 if values.dtype == torch.float64 else torch.float32
    sums = (_on_gpu if values.is_cuda else _on_cpu)(
        values.permute(order).reshape(extents).to(wide),
        places.expand(extents),
        math.prod([shape[axis] for axis in middle]),
        skip_negative,
    )
    sums = sums.to(values.dtype).reshape([shape[axis] for axis in order])
    return sums.permute([order.index(axis) for axis in every])
