"""The backends for tensors that torch need not see in use: views go in, and tensors come out."""

from typing import Any

import numpy as np
import torch

from .. import _core
from .._checks.dtypes import PYTHON_SCALARS, promoted, stands_for, type_of
from .._checks.seed import key_for
from .._interop import tensors
from .._interop.fitting import surely_fits
from .._interop.roles import ALTERNATIVE, ARRAY, Role
from .._interop.torch_private import increment_versions
from .._types import SEQUENCES, Array, DType
from .base import Engine
from .cpu import Cpu, shortcuts


def _kind(given: Any, read: Any) -> Any:
    """Return None for a dtype that torch lacks."""
    if type(given) in PYTHON_SCALARS:
        return type(given)
    dtype = tensors.torch_dtype(read.dtype)
    return dtype and (dtype, read.ndim == 0, isinstance(given, SEQUENCES))


class TensorRules(Engine):
    """What a backend does differently for tensors, on any device."""

    def __init__(self, given: list[Any], *settings: Any) -> None:
        """``given`` are the tensors that have a say in the class of a result."""
        super().__init__(*settings)
        self._given = given

    def alternatives(self, x: Any, y: Any) -> tuple[Any, Any, DType]:
        if type(x) is type(y) is torch.Tensor:
            first, second = self.read(x, "x", ALTERNATIVE), self.read(y, "y", ALTERNATIVE)
            if first.dtype is second.dtype:
                return first, second, first.dtype
        else:
            first, second = self.read_both(x, y)
        kinds = _kind(x, first), _kind(y, second)
        if None in kinds:
            dtype = promoted(type_of(first), type_of(second))
        else:
            dtype = tensors.numpy_dtype(tensors.promoted(*kinds, torch.get_default_dtype()))
        return self.cast(first, dtype, "x"), self.cast(second, dtype, "y"), dtype

    def key(self, seed: Any) -> int:
        return tensors.key_of(tensors.random_key()) if seed is None else key_for(seed)


class TensorCpu(TensorRules, _core.TensorReader, Cpu):
    def __init__(self, given: list[Any], plain: bool) -> None:
        super().__init__(given, tensors.PLAIN_TENSORS, not given)
        self.plain = plain

    def convert(self, value: Any, name: str, role: Role = ARRAY, /) -> Any:
        return Cpu.convert(self, tensors.unwrapped(value, name, role), name, role)

    def cast(self, operand: Any, dtype: DType, name: str) -> Array:
        if type(operand) is np.ndarray:
            if operand.dtype is dtype:
                return operand
            if operand.dtype != dtype and (stands_for(dtype) or stands_for(operand.dtype)):
                return tensors.converted(operand, dtype)
        return Cpu.cast(self, operand, dtype, name)

    def target(self, value: Any, name: str) -> Array:
        if (array := self.view(value)) is not None and not value.is_inference():
            increment_versions((value,))
        else:
            tensors.begin_write(value, name)
            array = tensors.unwrapped(value, name)
        return Cpu.target(self, array, name)

    def assigned(self, values: Any, target: Array, name: str) -> Array:
        if (array := self.view(values)) is not None:
            return array if array.dtype is target.dtype else Cpu.assigned(self, array, target, name)
        if surely_fits(values, target.dtype):
            return np.array(values, target.dtype)
        return Cpu.assigned(self, values, target, name)

    def compare(self, a: Any, comparison: int, b: Any) -> _core.Bits:
        if type(a) is torch.Tensor and a.dtype in tensors.NUMPY_DTYPES:
            a = self.read(a, "a")
            if type(b) is torch.Tensor and b.dtype in tensors.NUMPY_DTYPES:
                b = self.read(b, "b")
            elif (bits := shortcuts.compare(a, comparison, b)) is not None:
                return bits
        return Cpu.compare(self, a, comparison, b)

    def bincount(self, x: Array, weights: Array | None, minlength: int, axis: int) -> Any:
        if (counts := shortcuts.bincount(x, weights, minlength)) is not None:
            return self.deliver(counts)
        return Cpu.bincount(self, x, weights, minlength, axis)

    def put_masked(self, a: Array, mask: Array, values: Array, axis: int) -> None:
        if not shortcuts.put_masked(a, mask, values, axis):
            Cpu.put_masked(self, a, mask, values, axis)

    def has_stand_ins(self, given: Any) -> bool:
        is_widened = isinstance(given, torch.Tensor) and given.dtype not in tensors.KERNEL_DTYPES
        return is_widened or Cpu.has_stand_ins(self, given)

    def deliver_any(self, filled: Array, out: Any, scalar: bool) -> Any:
        if out is not None:
            Cpu.deliver(filled, tensors.unwrapped(out, "out"))
            return out
        # What torch has no dtype for, such as strings picked by a tensor, stays with NumPy.
        if tensors.torch_dtype(filled.dtype) is None:
            return Cpu.deliver(filled, None, scalar)
        return tensors.in_class_of(self._given, tensors.from_numpy(filled))


TENSOR_CPU = TensorCpu([], plain=True)
leading = tensors.PLAIN_TENSORS.leading
