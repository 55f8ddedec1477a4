"""The seeded operators. Their key is a tensor, so that a graph can take a new one on each call."""

import math
from typing import Any

import torch

from .._checks.options import FROM_END
from .._checks.seed import key_for
from .._interop.tensors import key_of
from .._ops import sample, shuffle
from . import layout
from .library import Outline, operator, ops

# An operator's integers have 64 bits, so each number of a seed crosses as three digits.
_BASE = 2**62


def as_key(number: int) -> Any:
    return torch.tensor(number - (number >> 63 << 64), dtype=torch.int64, device="cpu")


def traced_key(numbers: list[Any], alone: bool) -> Any:
    """Return the key of one number or a sequence, where each may be a symbol or a tensor."""
    digits, parts = [], []
    for number in numbers:
        is_tensor = isinstance(number, torch.Tensor)
        parts.append(number if is_tensor else torch.zeros((), dtype=torch.int64, device="cpu"))
        rest = 0 if is_tensor else number
        digits += [rest // _BASE // _BASE, rest // _BASE % _BASE, rest % _BASE]
    return ops.key(parts, digits, alone)


@operator("Tensor[] parts, SymInt[] digits, bool alone")
def key(parts: list[Any], digits: list[int], alone: bool) -> Any:
    triples = zip(parts, digits[::3], digits[1::3], digits[2::3], strict=True)
    numbers = [(top * _BASE + mid) * _BASE + low or part for part, top, mid, low in triples]
    return as_key(key_for(numbers[0] if alone else numbers))


@key.fake
def _(parts: list[Any], digits: list[int], alone: bool) -> Any:
    return torch.empty((), dtype=torch.int64, device="cpu")


key.batch_by_entry()


@operator("Tensor x, int axis, Tensor key", linear="x")
def permutation(x: Any, axis: int, key: Any) -> Any:
    return shuffle.permutation(x, axis, seed=key_of(key))


@permutation.gradient
def _(gradient: Any, x: Outline, axis: int, key: Any) -> Any:
    order = ops.permutation(layout.numbered([x.shape[axis]], x.device), 0, key)
    return ops.take(gradient, ops.invert_permutation(order, 0), axis, FROM_END)


@permutation.batched(shared="key")
def _(size: int, x: Any, axis: int, key: Any) -> Any:
    return ops.permutation(x, axis + 1, key)


@operator("Tensor x, int? axis, Tensor key", linear="x")
def permuted(x: Any, axis: int | None, key: Any) -> Any:
    return shuffle.permuted(x, axis, seed=key_of(key))


permutation.fake(layout.like_first)
permuted.fake(layout.like_first)


def _orders(shape: Any, axis: int, key: Any, device: Any) -> Any:
    """Return the indices along ``axis`` that `permuted` picks."""
    lane = layout.along(layout.numbered([shape[axis]], device), axis, len(shape))
    return ops.permuted(lane.expand(shape), axis, key)


@permuted.gradient
def _(gradient: Any, x: Outline, axis: int | None, key: Any) -> Any:
    shape, axis = ([math.prod(x.shape)], 0) if axis is None else (list(x.shape), axis)
    orders = _orders(shape, axis, key, x.device)
    return ops.add_along_axis(gradient.reshape(shape), orders, shape, [axis], False).reshape(
        x.shape
    )


@permuted.batched(shared="key")
def _(size: int, x: Any, axis: int | None, key: Any) -> Any:
    if axis is None:
        return ops.permutation(layout.flat_entries(x), 1, key).reshape(x.shape)
    return ops.take_along_axis(x, _orders(x.shape[1:], axis, key, x.device)[None], [axis + 1], None)


@operator("SymInt n, SymInt[] shape, bool replace, Tensor? p, Tensor key")
def choice(n: int, shape: list[int], replace: bool, p: Any, key: Any) -> Any:
    return torch.as_tensor(sample.choice(n, shape, replace, p, seed=key_of(key)), device="cpu")


@choice.fake
def _(n: int, shape: list[int], replace: bool, p: Any, key: Any) -> Any:
    return key.new_empty(shape)


choice.batch_by_entry()
