"""The kernels work out positions, and torch moves the values.

Autograd then saves only those positions, which are private, so no later write changes a gradient.
"""

import math
from typing import Any

import numpy as np
import torch

from .._backend.base import Composite
from .._checks import shapes, targets
from .._checks.options import Mode
from .._interop import tensors
from .._interop.items import as_item
from .._interop.read import is_tracked
from .._interop.roles import ARRAY, Role
from .._ops import along, find, select, shuffle, where
from .._types import DType, Shape


class Held:
    """A tensor, with the shape and dtype that the checks expect."""

    def __init__(self, tensor: Any) -> None:
        self.tensor, self.shape, self.ndim = tensor, tuple(tensor.shape), tensor.ndim
        self.dtype, self.size = tensors.numpy_dtype(tensor.dtype), tensor.numel()
        self.itemsize, self.strides = (
            tensor.itemsize,
            tuple(n * tensor.itemsize for n in tensor.stride()),
        )


def _pick(values: Any, positions: Any, fill: Any = None) -> Any:
    """Return the items at flat positions, where -1 stands for ``fill``."""
    items = values.reshape(-1) if fill is None else torch.cat([values.reshape(-1), fill.reshape(1)])
    return items[positions.reshape(-1)].reshape(positions.shape)


def _deliver(result: Any, out: Any) -> Any:
    if out is None:
        return result
    if not isinstance(out, torch.Tensor):
        raise TypeError("out must be a tensor, or the gradient would be lost; or detach the inputs")
    targets.require_like_result(Held(out), tuple(result.shape), tensors.numpy_dtype(result.dtype))
    targets.require_writable("out", Held(out), True)
    return out.copy_(result)


class GradientEngine(Composite):
    arrays, advice = "tensors that need a gradient", "detach them"

    def __init__(self, operands: Any, out: Any) -> None:
        self._device, self._out = next(filter(is_tracked, operands)).device, out

    def _numbered(self, shape: Shape) -> Any:
        return torch.arange(math.prod(shape), device=self._device).reshape(shape)

    def read(self, value: Any, name: str, role: Role = ARRAY, /) -> Held:
        is_tensor = isinstance(value, torch.Tensor)
        array = role.convert(
            np.empty(0, tensors.numpy_dtype(value.dtype)) if is_tensor else value, name
        )
        return Held(tensors.as_tensor(value if is_tensor else array, name, self._device))

    def item(self, value: Any, dtype: DType, name: str) -> Any:
        item = self.read(as_item(value, dtype, name), name).tensor
        return value.to(item) if isinstance(value, torch.Tensor) else item

    def cast(self, operand: Any, dtype: DType, name: str) -> Held:
        if tensors.torch_dtype(dtype) is None:
            raise TypeError(f"x and y promote to dtype {dtype}, which torch lacks")
        return Held(super().cast(operand, dtype, name).tensor.to(tensors.torch_dtype(dtype)))

    def boolean_mask(self, a: Held, mask: Held, axis: int) -> Any:
        shapes.require_mask_fits(a.shape, mask.shape, axis)
        positions, out = find.flatnonzero(mask.tensor).to(self._device), self._out
        result = a.tensor.flatten(axis, axis + mask.ndim - 1).index_select(axis, positions)
        if isinstance(out, torch.Tensor):
            out = out[targets.filled_part(tuple(out.shape), tuple(result.shape), axis)]
        return _deliver(result, out)

    def take(self, a: Held, indices: Any, axis: int | None, mode: Mode) -> Any:
        source, first = (a.tensor.reshape(-1), 0) if axis is None else (a.tensor, axis)
        numbers = self._numbered((*(1,) * first, source.shape[first]))
        positions = select.take(numbers, indices.tensor, axis, None, mode)
        shape = (*source.shape[:first], *indices.shape, *source.shape[first + 1 :])
        return _deliver(source.index_select(first, positions.reshape(-1)).reshape(shape), self._out)

    def take_along_axis(self, arr: Held, indices: Any, axes: Shape | None, fill: Any) -> Any:
        axis, none = axes[0] if axes and len(axes) == 1 else axes, None if fill is None else -1
        positions = along.take_along_axis(
            self._numbered(arr.shape), indices.tensor, axis, fill_value=none
        )
        return _pick(arr.tensor, positions, fill)

    def scatter(self, indices: Any, values: Held, shape: Shape, batch: int, fill: Any) -> Any:
        numbers = self._numbered(values.shape)
        positions = along.scatter(indices.tensor, numbers, shape, batch_dims=batch, fill_value=-1)
        return _deliver(_pick(values.tensor, positions, fill), self._out)

    def where(self, condition: Held, x: Held, y: Held, dtype: DType) -> Any:
        shapes.broadcast([condition, x, y], "condition, x and y")
        flags = where.where(condition.tensor.detach(), True, False).to(self._device)
        return _deliver(torch.where(flags, x.tensor, y.tensor), self._out)

    def where_rows(self, condition: Held, x: Held, y: Held, dtype: DType) -> Any:
        shape = shapes.flag_per_row(condition.shape, x.shape, y.shape)
        return self.where(Held(condition.tensor.reshape(shape)), x, y, dtype)

    def permutation(self, x: Held, axis: int, key: int) -> Any:
        return x.tensor.index_select(
            axis, shuffle.permutation(self._numbered((x.shape[axis],)), seed=key)
        )

    def shuffle(self, x: Held, axis: int, seed: Any) -> None:
        _deliver(self.permutation(x, axis, self.key(seed)), x.tensor)

    def permuted(self, x: Held, axis: int | None, key: int) -> Any:
        return _deliver(
            _pick(x.tensor, shuffle.permuted(self._numbered(x.shape), axis, seed=key)), self._out
        )
