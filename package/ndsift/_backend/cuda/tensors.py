"""The backend for tensors on a GPU that torch need not see in use."""

from typing import Any, ClassVar

import torch

from ... import _cuda
from ..._cuda import View
from ..._interop import tensors
from ..._interop.roles import ARRAY, Role
from ..._types import DType
from ..tensors import TensorRules
from .base import is_number
from .engine import Cuda


class OutOfMemoryError(torch.OutOfMemoryError, MemoryError):  # type: ignore[misc]
    """Code that retries with a smaller batch may catch either."""


class TensorCuda(TensorRules, Cuda, _cuda.TorchCall):
    library = "torch tensor"
    memory_error = OutOfMemoryError
    numpy_dtypes: ClassVar = {
        x: tensors.numpy_dtype(x) for x in vars(torch).values() if type(x) is torch.dtype
    }
    torch_dtype = staticmethod(tensors.torch_dtype)

    def convert(self, value: Any, name: str, role: Role = ARRAY, /) -> View:
        """NumPy could not read every single number that torch keeps on the host."""
        if isinstance(value, torch.Tensor) and not value.is_cuda:
            value = tensors.unwrapped(value, name, role)
        return super().convert(value, name, role)

    def own_view(self, array: Any, name: str, role: Role) -> View:
        if (view := self.view(tensors.resolved(array, name, role))) is None:
            raise TypeError(f"{name} has dtype {array.dtype}; on a GPU, view it as integers")
        return view

    def cast(self, operand: Any, dtype: DType, name: str) -> View:
        is_cast = type(operand) is View and operand.dtype != dtype
        if not is_cast or (is_number(dtype) and is_number(operand.dtype)):
            return super().cast(operand, dtype, name)
        if operand.on_host:
            return self.upload(tensors.converted(operand.owner, dtype), name)
        return self.read(operand.owner.detach().to(tensors.torch_dtype(dtype)), name)

    def target(self, value: Any, name: str) -> View:
        tensors.begin_write(value, name)
        return super().target(value, name)

    def deliver(self, filled: View, out: Any = None, scalar: bool = False, /) -> Any:
        if out is None:
            return tensors.in_class_of(self._given, filled.owner)
        return super().deliver(filled, out)

    def key(self, seed: Any) -> int:
        self.require_replayable(seed)
        return super().key(seed)
