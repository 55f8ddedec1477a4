"""What a backend does differently for torch tensors, on any device."""

from typing import Any

import torch

from .._checks.dtypes import PYTHON_SCALARS, promoted, type_of
from .._checks.seed import key_for
from .._interop import tensors
from .._interop.roles import ALTERNATIVE
from .._types import SEQUENCES, DType
from .base import Reader
from .cuda import Cuda


def _kind(given: Any, read: Any) -> Any:
    """Return None for a dtype that torch lacks."""
    if type(given) in PYTHON_SCALARS:
        return type(given)
    dtype = tensors.torch_dtype(read.dtype)
    return dtype and (dtype, read.ndim == 0, isinstance(given, SEQUENCES))


class TensorRules(Reader):
    def alternatives(self, x: Any, y: Any) -> tuple[Any, Any, DType]:
        first = x if type(x) in PYTHON_SCALARS else self.read(x, "x", ALTERNATIVE)
        second = y if type(y) in PYTHON_SCALARS else self.read(y, "y", ALTERNATIVE)
        kinds = _kind(x, first), _kind(y, second)
        if None in kinds:
            dtype = promoted(type_of(first), type_of(second))
        else:
            dtype = tensors.numpy_dtype(tensors.promoted(*kinds, torch.get_default_dtype()))
        return self.cast(first, dtype, "x"), self.cast(second, dtype, "y"), dtype

    def key(self, seed: Any) -> int:
        return tensors.key_of(tensors.random_key()) if seed is None else key_for(seed)


class TensorCuda(TensorRules, Cuda):
    pass
