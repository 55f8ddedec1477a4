"""The engine that calls the operators. Dynamo traces it, so it leaves NumPy to `operands`."""

from collections.abc import Callable
from typing import Any, ClassVar

import torch

from .._backend.base import Engine
from .._checks import targets
from .._checks.dtypes import PYTHON_SCALARS
from .._checks.groups import Grouping, Keys
from .._checks.options import FROM_END, Mode, exceeds
from .._checks.seed import is_stateful, refuse_capture
from .._interop import tensors
from .._interop.roles import Role
from .._types import SEQUENCES, DType, Search, Seed, Shape

# Importing these registers their operators.
from . import draws, gathers, groups, layout, masked, operands, positions, writes  # noqa: F401
from .library import ops
from .take_reduce import require_gradient

_PYTHON_VALUES = (*PYTHON_SCALARS, *operands.SYMBOLS, list, tuple)


class Operand:
    """A tensor, with the shape and dtype that the checks expect."""

    def __init__(self, tensor: Any) -> None:
        self.tensor, self.shape, self.ndim = tensor, layout.known_shape(tensor), tensor.ndim
        self.size = tensor.numel()

    def reshape(self, shape: Shape) -> "Operand":
        return Operand(self.tensor.reshape(shape))

    @property
    def dtype(self) -> DType:
        return tensors.numpy_dtype(self.tensor.dtype)

    def axes(self, axes: Shape | None) -> list[int]:
        return list(range(self.ndim) if axes is None else axes)


def _index_dtype(dtype: DType) -> Any:
    return torch.int32 if dtype.itemsize == 4 else torch.int64


def _for_kernel(values: Any, wanted: Any) -> Any:
    """Real values cannot take a complex gradient, so they first become complex, without loss."""
    return values.to(torch.complex128) if wanted.is_complex and not values.is_complex() else values


def _options(search: Search) -> tuple[Any, ...]:
    keepdims, maximum, skipnan, empty = search
    return bool(keepdims), maximum, bool(skipnan), empty


class Key:
    """A key in a tensor, as the operators take it. Any other engine reads it as an integer."""

    def __init__(self, tensor: Any) -> None:
        self.tensor = tensor

    def __index__(self) -> int:
        return tensors.key_of(self.tensor)


class TorchEngine(Engine):
    arrays = "tensors that need a gradient, or that torch is tracing or transforming"
    advice = "detach them, or make the call outside"
    variants = ("reduce='sum'",)
    instead: ClassVar = {
        "bincount": "use torch.bincount, or Tensor.index_add for a gradient",
        "scatter": "use Tensor.scatter_reduce",
        "put_along_axis": "use Tensor.scatter_reduce_",
        "unique": "use torch.unique",
        "repeat": "use torch.repeat_interleave",
        "choice_along_axis": "use torch.multinomial, and then take_along_axis",
    }

    def __init__(self, given: list[Any], plain: bool) -> None:
        self._device, self.plain = layout.device_of(*given), plain

    def convert(self, function: Callable[..., Any], value: Any, *options: Any) -> Any:
        """Call a function that Dynamo cannot trace."""
        return function(value, *options)

    def _deliver(self, result: Any, out: Any) -> Any:
        if out is None:
            return result
        out = self.target(out, "out")
        if result.dtype != out.tensor.dtype or result.shape != out.tensor.shape:
            targets.require_like_result(out, tuple(result.shape), Operand(result).dtype)
        return out.tensor.copy_(result)

    def read(self, value: Any, name: str, role: Role | None = None, /) -> Operand:
        if not isinstance(value, torch.Tensor):
            return Operand(self.convert(operands.as_operand, value, name, self._device, role))
        tensors.require_dense(value, name)
        is_inexact = value.is_floating_point() or value.is_complex()
        code = "?" if value.dtype == torch.bool else "f" if is_inexact else "l"
        # Only masks, indices and keys refuse some dtypes, and they all refuse floats.
        if role is not None and "f" not in role.ready and code not in role.ready:
            self.convert(operands.require_role, value, name, role)
        if self._device.type == "cuda" and value.is_cpu and not value.ndim:
            # A rule may give it axes, which the kernels would refuse. `to` would wait.
            value = value.new_empty((), device=self._device).fill_(value)
        return Operand(value)

    def target(self, value: Any, name: str) -> Operand:
        if not isinstance(value, torch.Tensor):
            raise TypeError(
                f"{name} must be a tensor, or a gradient would be lost or a graph would miss the "
                "write"
            )
        tensors.require_dense(value, name)
        if not value.is_contiguous() and targets.may_overlap_itself(value.shape, value.stride(), 1):
            self.convert(tensors.require_writable, value, name)
        return Operand(value)

    def assigned(self, values: Any, target: Operand, name: str) -> Operand:
        """What might not fit the target is left for the kernel to convert and check."""
        wanted = target.tensor.dtype
        if isinstance(values, _PYTHON_VALUES):
            return Operand(self._cast(values, wanted, name))
        return Operand(_for_kernel(self.read(values, name).tensor, wanted))

    def addends(self, values: Any, target: Operand, name: str) -> Operand:
        own = target.tensor.dtype
        if isinstance(values, _PYTHON_VALUES) and (own.is_floating_point or own.is_complex):
            wide = torch.complex128 if own.is_complex else torch.float64
            return Operand(self._cast(values, wide, name))
        return self.assigned(values, target, name)

    def item(self, value: Any, dtype: DType, name: str) -> Any:
        """This waits for `_fill`, which knows torch's dtype."""
        return value

    def _fill(self, value: Any, dtype: Any, name: str = "fill_value") -> Any:
        if not isinstance(value, torch.Tensor):
            return self.convert(operands.as_fill, value, dtype, name, self._device)
        return _for_kernel(value, dtype)

    def _cast(self, value: Any, dtype: Any, name: str) -> Any:
        if isinstance(value, _PYTHON_VALUES):
            self.read(value, name)  # which refuses what a conversion would lose
            return self.convert(operands.as_dtype, value, dtype, name, self._device)
        tensor = self.read(value, name).tensor
        if tensor.dtype != dtype:
            layout.check_memory(tensor.numel(), dtype, tensor.device)
        return tensor.to(dtype)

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
        return Operand(self._cast(x, dtype, "x")), Operand(self._cast(y, dtype, "y")), dtype

    def key(self, seed: Any) -> Any:
        may_capture = self._device.type == "cuda" and not torch.compiler.is_compiling()
        if (
            may_capture
            and is_stateful(seed)
            and torch.cuda.is_initialized()
            and torch.cuda.is_current_stream_capturing()
        ):
            refuse_capture()
        return seed if isinstance(seed, Key) else Key(self.convert(operands.as_key, seed))

    def unravel_index(
        self, indices: Operand, shape: Shape, fortran: bool, dtype: DType, out: Any
    ) -> Any:
        block = ops.unravel_index(indices.tensor, shape, fortran, _index_dtype(dtype))
        return self._deliver(block, out)

    def ravel_multi_index(
        self,
        coords: list[Operand],
        dims: Shape,
        modes: list[Mode],
        fortran: bool,
        result: Shape,
        dtype: DType,
        out: Any,
    ) -> Any:
        parts, numbers = [each.tensor for each in coords], [mode.value for mode in modes]
        flat = ops.ravel_multi_index(parts, dims, numbers, fortran, _index_dtype(dtype))
        return self._deliver(flat, out)

    def flatnonzero(self, a: Operand, limit: int, dtype: DType) -> Any:
        return ops.hits(a.tensor, limit, _index_dtype(dtype), True)

    def argwhere(self, a: Operand, limit: int, dtype: DType) -> Any:
        return ops.hits(a.tensor, limit, _index_dtype(dtype), False)

    def nonzero(self, a: Operand, limit: int, dtype: DType) -> tuple[Any, ...]:
        found = self.argwhere(a, limit, dtype)
        # Not views, since a compiler may misread a column of unknown length.
        axes = [found.new_full((), axis) for axis in range(a.ndim)]
        return tuple([ops.take(found, axis, 1, FROM_END.value) for axis in axes])

    def count_nonzero(self, a: Operand, axes: Shape | None, keepdims: bool) -> Any:
        return ops.count_nonzero(a.tensor, a.axes(axes), bool(keepdims))

    def arg_extremum(self, a: Operand, axes: Shape | None, search: Search, out: Any) -> Any:
        return self._deliver(
            ops.arg_extremum(a.tensor, a.axes(axes), False, *_options(search)), out
        )

    def arg_extremum_coords(self, a: Operand, axes: Shape | None, search: Search) -> Any:
        return ops.arg_extremum(a.tensor, a.axes(axes), True, *_options(search))

    def top_k(self, a: Operand, k: int, axes: Shape | None, largest: bool, given: Any) -> Any:
        searched = a.axes(axes)
        indices = places = ops.top_k_indices(a.tensor, k, searched, largest)
        for axis in searched[1:]:
            places = places.unsqueeze(axis)
        return ops.take_along_axis(a.tensor, places, searched, None).reshape(indices.shape), indices

    def boolean_mask(self, a: Operand, mask: Operand, axis: int, out: Any) -> Any:
        result = layout.laid_out_as(a.tensor, ops.boolean_mask(a.tensor, mask.tensor, axis, None))
        if isinstance(out, torch.Tensor):
            out = out[targets.filled_part(tuple(out.shape), tuple(result.shape), axis)]
        return self._deliver(result, out)

    def take(self, a: Operand, indices: Operand, axis: int | None, mode: Mode, out: Any) -> Any:
        return self._deliver(ops.take(a.tensor, indices.tensor, axis, mode.value), out)

    def take_along_axis(
        self, arr: Operand, indices: Operand, axes: Shape | None, fill: Any, result: Shape
    ) -> Any:
        fill = None if fill is None else self._fill(fill, arr.tensor.dtype)
        return ops.take_along_axis(arr.tensor, indices.tensor, axes, fill)

    def put_along_axis(
        self,
        arr: Operand,
        indices: Operand,
        values: Operand,
        axes: Shape | None,
        reduce: Any,
        written: Shape,
    ) -> None:
        arr.tensor.copy_(
            ops.put_along_axis(arr.tensor, indices.tensor, values.tensor, axes, bool(reduce))
        )

    def put_masked(self, a: Operand, mask: Operand, values: Operand, axis: int) -> None:
        a.tensor.copy_(ops.put_masked(a.tensor, mask.tensor, values.tensor, axis))

    def scatter(
        self,
        indices: Operand,
        values: Operand,
        shape: Shape,
        batch: int,
        fill: Any,
        reduce: Any,
        out: Any,
    ) -> Any:
        fill = self._fill(fill, values.tensor.dtype)
        return self._deliver(
            ops.scatter(indices.tensor, values.tensor, shape, batch, fill, bool(reduce)), out
        )

    def group_reduce(self, values: Operand, keys: Keys, weights: Any, how: Grouping) -> list[Any]:
        names, fills = " ".join(how.ops), [each for each in how.fills if each is not None]
        items = values.tensor[(None,) * (len(how.shape) + len(how.further) - values.ndim)]
        empty = self.read(fills[0], "empty").tensor if fills else None
        groups.require_gradient(items, empty, names)
        # No key equals an integer that the operator cannot take.
        is_far = how.ignore is not None and (
            exceeds(how.ignore, 2**64 - 1) or exceeds(-(2**63), how.ignore)
        )
        return list(
            ops.group_reduce(
                items,
                None if weights is None else weights.tensor,
                empty,
                [each.tensor for each in keys.values()],
                names,
                how.groups,
                None if is_far else how.ignore,
                how.skipnan,
                None if how.dtype is None else operands.as_sum_dtype(how.dtype),
            )
        )

    def take_reduce(
        self,
        a: Operand,
        indices: Operand,
        offsets: Any,
        weights: Any,
        op: str,
        dtype: DType,
        fill: Any,
    ) -> Any:
        if self._device.type == "cuda":
            raise TypeError("take_reduce does not take arrays on a GPU; move them to the host")
        empty = None if fill is None else self.read(fill, "empty").tensor
        require_gradient(a.tensor, empty, op)
        factors = None if weights is None else weights.tensor
        starts = None if offsets is None else self.read(offsets, "offsets").tensor
        return ops.take_reduce(a.tensor, factors, empty, indices.tensor, starts, op)

    def where(
        self, condition: Operand, x: Operand, y: Operand, result: Shape, dtype: DType, out: Any
    ) -> Any:
        flags = condition.tensor.detach()
        if torch.compiler.is_compiling() and x.tensor.dtype in tensors.COMPUTABLE:
            # A compiler can fuse its own operator with the ones around it.
            return self._deliver(torch.where(flags.bool(), x.tensor, y.tensor), out)
        parts = flags, x.tensor, y.tensor
        ndim = max(each.ndim for each in parts)
        if (order := layout.memory_order(ndim, x.tensor, y.tensor, flags)) is None:
            return self._deliver(ops.where(*parts), out)
        # An operator gives C order, so it gets the axes as they lie in memory.
        moved = [each[(None,) * (ndim - each.ndim)].permute(order) for each in parts]
        return self._deliver(layout.unpermuted(ops.where(*moved), order), out)

    def where_rows(self, condition: Operand, x: Operand, y: Operand, dtype: DType) -> Any:
        column = condition.tensor[(slice(None), *[None] * (max(x.ndim, y.ndim) - 1))]
        return self.where(Operand(column), x, y, (), dtype, None)

    def permutation(self, x: Operand, axis: int, seed: Seed, out: Any) -> Any:
        result = ops.permutation(x.tensor, axis, self.key(seed).tensor)
        return self._deliver(layout.laid_out_as(x.tensor, result), out)

    def shuffle(self, x: Operand, axis: int, seed: Seed) -> None:
        x.tensor.copy_(ops.permutation(x.tensor, axis, self.key(seed).tensor))

    def permuted(self, x: Operand, axis: int | None, seed: Seed, out: Any) -> Any:
        result = ops.permuted(x.tensor, axis, self.key(seed).tensor)
        return self._deliver(result if axis is None else layout.laid_out_as(x.tensor, result), out)

    def invert_permutation(self, p: Operand, axis: int) -> Any:
        return ops.invert_permutation(p.tensor, axis)

    def choice(
        self, a: Any, n: int, axis: int, size: Shape | None, replace: bool, p: Any, seed: Seed
    ) -> Any:
        if self._device.type == "cuda":
            raise TypeError("choice does not take arrays on a GPU; move them to the host")
        n, weights = n if a is None else a.tensor.shape[axis], None if p is None else p.tensor
        drawn = ops.choice(n, size or (), replace, weights, self.key(seed).tensor)
        return drawn if a is None else ops.take(a.tensor, drawn, axis, FROM_END.value)
