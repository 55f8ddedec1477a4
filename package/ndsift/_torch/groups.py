"""The operator that adds up or averages by key."""

import math
from typing import Any

import torch

from .._combine import reduce
from . import layout
from .library import Outline, operator, ops


# ``keys`` holds one array for each axis of the groups.
@operator(
    "Tensor values, Tensor keys, Tensor empty, str op, SymInt[]? groups, SymInt? ignore",
    linear="values empty",
)
def group_reduce(values: Any, keys: Any, empty: Any, op: Any, groups: Any, ignore: Any) -> Any:
    given = tuple(keys) if len(keys) > 1 else keys[0]
    return reduce.group_reduce(values, given, op, groups, empty=empty, ignore=ignore)


def result_dtype(dtype: Any, op: str) -> Any:
    if dtype.is_floating_point or dtype.is_complex:
        return dtype
    is_unsigned = dtype in (torch.uint8, torch.uint16, torch.uint32, torch.uint64)
    return torch.float64 if op == "mean" else torch.uint64 if is_unsigned else torch.int64


@group_reduce.fake
def _(values: Any, keys: Any, empty: Any, op: str, groups: Any, ignore: Any) -> Any:
    groups = groups or [layout.unknown_count() for _ in range(len(keys))]
    shape = *groups, *values.shape[keys.ndim - 1 :]
    return layout.result(shape, result_dtype(values.dtype, op), values, keys)


@group_reduce.gradient
def _(gradient: Any, values: Outline, keys: Any, empty: Outline, op: str, *options: Any) -> Any:
    groups, ignore, keys = gradient.shape[: len(keys)], options[1], keys.long()
    further = (..., *[None] * (gradient.ndim - len(keys)))
    of_empty = None
    if op == "mean" or empty.needs_gradient:
        ones, zero = keys.new_ones(()).expand(keys.shape[1:]), keys.new_zeros(())
        counts = ops.group_reduce(ones, keys, zero, "sum", groups, ignore)[further]
        of_empty = torch.where(counts == 0, gradient, 0).sum() if empty.needs_gradient else None
        gradient = gradient / counts.clamp(min=1) if op == "mean" else gradient
    # Each value gets the gradient of its group, or zero if it was ignored.
    rows = gradient.reshape(math.prod(groups), *gradient.shape[len(keys) :])
    flat = keys[0]
    for coordinate, extent in zip(keys[1:], groups[1:], strict=True):
        flat = flat * extent + coordinate
    flat = flat if ignore is None else torch.where((keys == ignore).any(0), -1, flat)
    picked = ops.take_along_axis(rows, flat.reshape(-1)[further], [0], rows.new_zeros(()))
    return picked.reshape(values.shape), of_empty


@group_reduce.batched(shared="keys empty")
def _(size: int, values: Any, *others: Any) -> Any:
    return ops.group_reduce(values.movedim(0, -1), *others).movedim(-1, 0)
