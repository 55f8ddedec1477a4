"""The engine that calls the operators. Dynamo traces it, so it leaves NumPy to `operands`."""

from collections.abc import Callable
from typing import Any

import torch

from .._backend.base import Composite, Search
from .._checks import shapes, targets
from .._checks.dtypes import PYTHON_SCALARS
from .._checks.options import FROM_END, Mode
from .._interop import tensors
from .._interop.roles import Role
from .._types import SEQUENCES, DType, Shape
from . import draws, gathers, layout, operands, positions, writes  # noqa: F401 (they register)
from .library import ops


class Held:
    """A tensor, with the shape and dtype that the checks expect."""

    def __init__(self, tensor: Any, is_given: bool = True) -> None:
        self.tensor, self.shape, self.ndim = tensor, tuple(tensor.shape), tensor.ndim
        self.size = tensor.numel()
        self.is_given = is_given  # false for the copy of an operand that was no tensor

    @property
    def dtype(self) -> DType:
        return tensors.numpy_dtype(self.tensor.dtype)

    def axes(self, axes: Shape | None) -> list[int]:
        return list(range(self.ndim) if axes is None else axes)


def _index_dtype(dtype: DType) -> Any:
    return torch.int32 if dtype.itemsize == 4 else torch.int64


def _options(search: Search) -> tuple[Any, ...]:
    return bool(search.keepdims), search.maximum, bool(search.skipnan), search.empty


def _listed(axes: Shape | None) -> list[int] | None:
    return None if axes is None else list(axes)


def _write(result: Any, target: Any, name: str) -> Any:
    if not isinstance(target, torch.Tensor):
        raise TypeError(
            f"{name} must be a tensor, or a gradient would be lost or a graph would miss the write"
        )
    targets.require_like_result(target, tuple(result.shape), result.dtype)
    if not torch.compiler.is_compiling():
        tensors.require_writable(target, name)
    return target.copy_(result)


class TorchEngine(Composite):
    arrays = "tensors that need a gradient, or that torch is tracing or transforming"
    advice = "detach them, or make the call outside"
    has_operators = True

    def __init__(self, given: list[Any], out: Any, plain: bool) -> None:
        self._device, self._out, self.plain = layout.device_of(*given), out, plain

    def convert(self, function: Callable[..., Any], value: Any, *options: Any) -> Any:
        """Call one of `operands`."""
        return function(value, *options)

    def _deliver(self, result: Any) -> Any:
        return result if self._out is None else _write(result, self._out, "out")

    def _write_back(self, result: Any, target: Held, name: str) -> None:
        _write(result, target.tensor if target.is_given else None, name)

    def read(self, value: Any, name: str, role: Role | None = None, /) -> Held:
        """A tensor's dtype is checked when the kernel runs."""
        if isinstance(value, torch.Tensor):
            tensors.require_dense(value, name)
            return Held(value)
        return Held(self.convert(operands.as_operand, value, name, self._device, role), False)

    def item(self, value: Any, dtype: DType, name: str) -> Any:
        """This waits for `_fill`, which knows torch's dtype."""
        return value

    def _fill(self, value: Any, like: Any) -> Any:
        if not isinstance(value, torch.Tensor):
            return self.convert(operands.as_fill, value, like.dtype, "fill_value", self._device)
        return value.to(like.dtype) if like.is_complex() else value

    def _cast(self, value: Any, dtype: Any, name: str) -> Any:
        if isinstance(value, (*PYTHON_SCALARS, *operands.SYMBOLS, list, tuple)):
            self.read(value, name)  # which refuses what a conversion would lose
            return self.convert(operands.as_dtype, value, dtype, name, self._device)
        return self.read(value, name).tensor.to(dtype)

    def _kind(self, value: Any, name: str) -> Any:
        for scalar, symbol in (bool, torch.SymBool), (int, torch.SymInt), (float, torch.SymFloat):
            if type(value) in (scalar, symbol):
                return scalar
        if type(value) is complex:
            return complex
        tensor = self.read(value, name).tensor
        return tensor.dtype, tensor.ndim == 0, isinstance(value, SEQUENCES)

    def alternatives(self, x: Any, y: Any) -> tuple[Any, Any, Any]:
        dtype = tensors.promoted(self._kind(x, "x"), self._kind(y, "y"), torch.get_default_dtype())
        return Held(self._cast(x, dtype, "x")), Held(self._cast(y, dtype, "y")), dtype

    def key(self, seed: Any) -> Any:
        return self.convert(operands.as_key, seed)

    def unravel_index(self, indices: Held, shape: Shape, fortran: bool, dtype: DType) -> Any:
        return self._deliver(ops.unravel_index(indices.tensor, shape, fortran, _index_dtype(dtype)))

    def ravel_multi_index(
        self, coords: list[Held], dims: Shape, modes: list[Mode], fortran: bool, dtype: DType
    ) -> Any:
        parts, numbers = [each.tensor for each in coords], [mode.value for mode in modes]
        flat = ops.ravel_multi_index(parts, dims, numbers, fortran, _index_dtype(dtype))
        return self._deliver(flat)

    def flatnonzero(self, a: Held, limit: int, dtype: DType) -> Any:
        return ops.flatnonzero(a.tensor, limit, _index_dtype(dtype))

    def coords(self, a: Held, limit: int, dtype: DType, interleaved: bool) -> Any:
        found = ops.argwhere(a.tensor, limit, _index_dtype(dtype))
        if interleaved:
            return found
        # Not views: the compiler of torch 2.6 misreads a column of unknown length.
        axes = [found.new_full((), axis) for axis in range(a.ndim)]
        return [ops.take(found, axis, 1, FROM_END.value) for axis in axes]

    def count_nonzero(self, a: Held, axes: Shape | None, keepdims: bool) -> Any:
        return ops.count_nonzero(a.tensor, a.axes(axes), bool(keepdims))

    def arg_extremum(self, a: Held, axes: Shape | None, search: Search) -> Any:
        return self._deliver(ops.arg_extremum(a.tensor, a.axes(axes), *_options(search)))

    def arg_extremum_coords(self, a: Held, axes: Shape | None, search: Search) -> Any:
        return ops.arg_extremum_coords(a.tensor, a.axes(axes), *_options(search))

    def top_k(self, a: Held, k: int, axes: Shape | None, largest: bool) -> Any:
        searched = a.axes(axes)
        indices = places = ops.top_k_indices(a.tensor, k, searched, largest)
        for axis in searched[1:]:
            places = places.unsqueeze(axis)
        return ops.take_along_axis(a.tensor, places, searched, None).reshape(indices.shape), indices

    def boolean_mask(self, a: Held, mask: Held, axis: int) -> Any:
        result = ops.boolean_mask(a.tensor, mask.tensor, axis)
        if isinstance(self._out, torch.Tensor):
            part = targets.filled_part(tuple(self._out.shape), tuple(result.shape), axis)
            return _write(result, self._out[part], "out")
        return self._deliver(result)

    def take(self, a: Held, indices: Held, axis: int | None, mode: Mode) -> Any:
        return self._deliver(ops.take(a.tensor, indices.tensor, axis, mode.value))

    def take_along_axis(self, arr: Held, indices: Held, axes: Shape | None, fill: Any) -> Any:
        fill = None if fill is None else self._fill(fill, arr.tensor)
        return ops.take_along_axis(arr.tensor, indices.tensor, _listed(axes), fill)

    def put_along_axis(self, arr: Held, indices: Held, values: Any, axes: Shape | None) -> None:
        items = self._cast(values, arr.tensor.dtype, "values")
        while items.ndim > indices.ndim and items.shape[0] == 1:
            items = items[0]
        changed = ops.put_along_axis(arr.tensor, indices.tensor, items, _listed(axes))
        self._write_back(changed, arr, "arr")

    def scatter(self, indices: Held, values: Held, shape: Shape, batch: int, fill: Any) -> Any:
        fill = self._fill(fill, values.tensor)
        return self._deliver(ops.scatter(indices.tensor, values.tensor, shape, batch, fill))

    def where(self, condition: Held, x: Held, y: Held, dtype: DType) -> Any:
        flags = condition.tensor.detach()
        if torch.compiler.is_compiling() and x.tensor.dtype in tensors.COMPUTABLE:
            # A compiler can fuse its own operator with the ones around it.
            return self._deliver(torch.where(flags.bool(), x.tensor, y.tensor))
        return self._deliver(ops.where(flags, x.tensor, y.tensor))

    def where_rows(self, condition: Held, x: Held, y: Held, dtype: DType) -> Any:
        shape = shapes.flag_per_row(condition.shape, x.shape, y.shape)
        return self.where(Held(condition.tensor.reshape(shape)), x, y, dtype)

    def permutation(self, x: Held, axis: int, key: Any) -> Any:
        return ops.permutation(x.tensor, axis, key)

    def shuffle(self, x: Held, axis: int, seed: Any) -> None:
        self._write_back(self.permutation(x, axis, self.key(seed)), x, "x")

    def permuted(self, x: Held, axis: int | None, key: Any) -> Any:
        return self._deliver(ops.permuted(x.tensor, axis, key))

    def invert_permutation(self, p: Held, axis: int) -> Any:
        return ops.invert_permutation(p.tensor, axis)

    def choice(self, n: int, shape: Shape, replace: bool, p: Any, seed: Any) -> Any:
        if self._device.type == "cuda":
            raise TypeError("choice does not take arrays on a GPU; move them to the host")
        weights = None if p is None else self.read(p, "p").tensor.detach()
        return ops.choice(n, shape, bool(replace), weights, self.key(seed))
