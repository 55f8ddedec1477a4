"""The backend for torch CPU tensors that need no gradient: NumPy views in, and tensors out."""

from typing import Any

import numpy as np

from .._checks.dtypes import stands_for
from .._interop import tensors
from .._interop.roles import ARRAY, Role
from .._types import Array, DType
from .cpu import Cpu
from .tensor_rules import TensorRules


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

    @staticmethod
    def deliver(filled: Array, out: Any = None, scalar: bool = False) -> Any:
        # What torch has no dtype for, such as strings picked by a tensor, stays with NumPy.
        if out is None and tensors.torch_dtype(filled.dtype):
            return tensors.from_numpy(filled)
        result = Cpu.deliver(filled, tensors.unwrapped(out, "out"), scalar)
        return result if out is None else out
