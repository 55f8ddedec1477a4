"""Shapes and views that the operators' rules share. Any extent may be a symbol."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from .. import _core
from .._interop import torch_private as private


def device_of(*operands: Any) -> Any:
    """A 0-d tensor on the CPU may stand beside tensors elsewhere."""
    return ([each for each in operands if not each.is_cpu] or operands)[0].device


def result(shape: Sequence[int], dtype: Any, *operands: Any) -> Any:
    return torch.empty(shape, dtype=dtype, device=device_of(*operands))


def like_first(tensor: Any, *_: Any) -> Any:
    """The fake kernel of an operator whose result has the shape and dtype of its first argument."""
    return tensor.new_empty(tensor.shape)


def check_memory(count: Any, dtype: Any, device: Any) -> None:
    """Refuse a tensor that torch would make and fill. While it traces, it makes none."""
    if not torch.compiler.is_compiling() and device.type == "cpu" and not private.count_modes():
        _core.check_memory(count * dtype.itemsize)


def copied(tensor: Any) -> Any:
    check_memory(tensor.numel(), tensor.dtype, tensor.device)
    return tensor.detach().clone(memory_format=torch.contiguous_format)


def unknown_count() -> Any:
    """Return the symbol for an extent that depends on values."""
    return torch.library.get_ctx().new_dynamic_size()


def known_shape(tensor: Any) -> tuple[Any, ...]:
    """Return its shape, with NaN for each count that depends on values, as the checks expect."""
    if type(tensor.numel()) is int and not torch.compiler.is_compiling():
        return tuple(tensor.shape)
    from torch.fx.experimental.symbolic_shapes import statically_known_true as is_true

    # Of any other extent, torch knows whether it is 1.
    return tuple([n if is_true(n == 1) or is_true(n != 1) else math.nan for n in tensor.shape])


def memory_order(ndim: int, *models: Any) -> list[int] | None:
    """Return the axes from the outermost in, as a plain call would lay out a result.

    None stands for C order. A compiler chooses its own layouts.
    """
    if torch.compiler.is_compiling() or any(type(each.numel()) is not int for each in models):
        return None
    most = max(each.numel() for each in models)
    whole = [x for x in models if (x.ndim, x.numel()) == (ndim, most) and 0 not in x.stride()]
    if not whole or any(each.is_contiguous() for each in whole):
        return None
    return sorted(range(ndim), key=lambda axis: -whole[0].stride(axis))


def unpermuted(tensor: Any, order: list[int]) -> Any:
    return tensor.movedim(tuple(range(tensor.ndim)), order)


def laid_out_as(model: Any, result: Any) -> Any:
    order = memory_order(result.ndim, model)
    return result if order is None else unpermuted(result.permute(order).contiguous(), order)


def same_or_one(shape: Sequence[int], other: Sequence[int]) -> tuple[int, ...]:
    """Put 1 where ``other`` is known to have the same extent, counting from the last axis.

    It broadcasts as before, and with no need to ask whether an unknown count is 1.
    """
    from torch.fx.experimental.symbolic_shapes import statically_known_true

    beside = [*[1] * len(shape), *other][len(other) :]
    return tuple(
        [1 if statically_known_true(n == m) else n for n, m in zip(shape, beside, strict=True)]
    )


def shifted(axes: Sequence[int]) -> list[int]:
    """Return the axes of an entry, as axes of the batch."""
    return [axis + 1 for axis in axes]


def for_all(batch: Any, size: int) -> Any:
    """Repeat an entry that the whole batch shares, without a copy."""
    return batch.expand(size, *batch.shape[1:])


def flat_entries(batch: Any) -> Any:
    return batch.reshape(batch.shape[0], math.prod(batch.shape[1:]))


def with_ndim(batch: Any, ndim: int) -> Any:
    """Add axes after the first, so that entries broadcast as they would alone."""
    return batch[(slice(None), *[None] * (ndim - batch.ndim))]


def broadcastable(batches: Sequence[Any]) -> list[Any]:
    return [with_ndim(each, max(other.ndim for other in batches)) for each in batches]


def along(indices: Any, axis: int, ndim: int) -> Any:
    """Lay all the indices along one axis, where they serve every lane."""
    return indices.reshape([indices.numel() if each == axis else 1 for each in range(ndim)])


def numbered(shape: Sequence[int], device: Any) -> Any:
    check_memory(math.prod(shape), torch.int64, device)
    return torch.arange(math.prod(shape), device=device).reshape(shape)


def uneven_batch(call: str) -> RuntimeError:
    return RuntimeError(f"vmap cannot batch {call}, since the results would differ in length")
