"""The backends for tensors that torch need not see in use: views go in, and tensors come out."""

from typing import Any

import numpy as np
import torch

from .._checks.dtypes import PYTHON_SCALARS, promoted, stands_for, type_of
from .._checks.seed import key_for
from .._interop import tensors
from .._interop.roles import ARRAY, Role
from .._types import SEQUENCES, Array, DType
from .base import Engine
from .cpu import Cpu
from .cuda import Cuda


def _kind(given: Any, read: Any) -> Any:
    """Return None for a dtype that torch lacks."""
    if type(given) in PYTHON_SCALARS:
        return type(given)
    dtype = tensors.torch_dtype(read.dtype)
    return dtype and (dtype, read.ndim == 0, isinstance(given, SEQUENCES))


class TensorRules(Engine):
    """What a backend does differently for tensors, on any device."""

    def __init__(self, given: list[Any], *settings: Any) -> None:
        super().__init__(*settings)
        self._given = given

    def alternatives(self, x: Any, y: Any) -> tuple[Any, Any, DType]:
        first, second = self.read_both(x, y)
        kinds = _kind(x, first), _kind(y, second)
        if None in kinds:
            dtype = promoted(type_of(first), type_of(second))
        else:
            dtype = tensors.numpy_dtype(tensors.promoted(*kinds, torch.get_default_dtype()))
        return self.cast(first, dtype, "x"), self.cast(second, dtype, "y"), dtype

    def key(self, seed: Any) -> int:
        return tensors.key_of(tensors.random_key()) if seed is None else key_for(seed)


class TensorCuda(TensorRules, Cuda):
    def deliver(self, filled: Any, out: Any = None, scalar: bool = False, /) -> Any:
        result = super().deliver(filled, out)
        return tensors.in_class_of(self._given, result) if out is None else result


class TensorCpu(TensorRules, Cpu):
    def read(self, value: Any, name: str, role: Role = ARRAY, /) -> Any:
        return super().read(tensors.unwrapped(value, name, role), name, role)

    def cast(self, operand: Any, dtype: DType, name: str) -> Array:
        is_array = type(operand) is np.ndarray and operand.dtype != dtype
        if is_array and (stands_for(dtype) or stands_for(operand.dtype)):
            return tensors.converted(operand, dtype)
        return super().cast(operand, dtype, name)

    def target(self, value: Any, name: str) -> Array:
        tensors.begin_write(value, name)
        return super().target(tensors.unwrapped(value, name), name)

    def deliver(self, filled: Array, out: Any = None, scalar: bool = False) -> Any:
        # What torch has no dtype for, such as strings picked by a tensor, stays with NumPy.
        if out is None and tensors.torch_dtype(filled.dtype):
            return tensors.in_class_of(self._given, tensors.from_numpy(filled))
        result = Cpu.deliver(filled, tensors.unwrapped(out, "out"), scalar)
        return result if out is None else out
