"""torch tensors as NumPy sees them, and back. Importing this module imports torch."""

import functools
from typing import Any

import numpy as np
import torch

from .._checks.dtypes import stand_in, stands_for
from .._types import Array, DType
from .read import as_array
from .roles import ARRAY, ORDERED, TESTABLE, Role

_SHARED = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64"
_NUMPY_DTYPES = {
    getattr(torch, name): np.dtype(name) for name in [*_SHARED.split(), "complex64", "complex128"]
}


@functools.cache
def numpy_dtype(dtype: Any) -> DType:
    if dtype in _NUMPY_DTYPES:
        return _NUMPY_DTYPES[dtype]
    return stand_in(str(dtype).removeprefix("torch."), dtype.itemsize)


def torch_dtype(dtype: DType) -> Any:
    """Return None if torch has no such dtype."""
    found = getattr(torch, stands_for(dtype) or dtype.name, None)
    return found if isinstance(found, torch.dtype) else None


def require_plain(tensor: Any, name: str) -> None:
    if tensor.layout != torch.strided or tensor.is_nested or tensor.is_quantized:
        raise TypeError(f"{name} is a sparse, nested or quantized tensor; pass a plain one")
    if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise TypeError(f"{name} is a {type(tensor).__name__}; pass a plain tensor")
    if not (tensor.is_cpu or tensor.is_cuda):
        raise TypeError(f"{name} is on the device {tensor.device}; pass {name}.cpu()")


def resolved(tensor: Any, name: str, role: Role = ARRAY) -> Any:
    """Return a tensor whose memory holds its values, without its history."""
    require_plain(tensor, name)
    dtype = tensor.dtype
    # The kernels can move the smallest floats, but not compare them.
    if dtype not in _NUMPY_DTYPES and dtype != torch.bfloat16 and role in (TESTABLE, ORDERED):
        tensor = tensor.detach().to(torch.complex64 if dtype.is_complex else torch.float32)
    return tensor.detach().resolve_conj().resolve_neg()


def as_numpy(tensor: Any) -> Array:
    """Return a view of a resolved CPU tensor."""
    shared = tensor.dtype in _NUMPY_DTYPES
    bits = tensor if shared else tensor.view(getattr(torch, f"uint{8 * tensor.itemsize}"))
    try:
        array: Array = bits.numpy()
    except RuntimeError as error:
        raise TypeError(
            "a tensor has no memory of its own, as inside a torch.func transform; "
            "use torch.autograd, or call ndsift outside the transform"
        ) from error
    return array if shared else array.view(numpy_dtype(tensor.dtype))


def from_numpy(array: Array) -> Any:
    """Return a view of an array that has a torch dtype, or if torch cannot share it, a copy."""
    dtype = torch_dtype(array.dtype)
    odd_strides = any(stride < 0 or stride % array.itemsize for stride in array.strides)
    flags = array.flags
    if odd_strides or not (array.dtype.isnative and flags.writeable and flags.aligned):
        array = array.astype(array.dtype.newbyteorder("="), "C")
    if dtype in _NUMPY_DTYPES:
        return torch.from_numpy(array.view(_NUMPY_DTYPES[dtype]))
    return torch.from_numpy(array.view(f"u{array.itemsize}")).view(dtype)


def as_tensor(value: Any, name: str, device: Any) -> Any:
    """Return a tensor as it is, and anything else as a tensor on ``device``."""
    if isinstance(value, torch.Tensor):
        require_plain(value, name)
        return value
    array = as_array(value, name)
    if torch_dtype(array.dtype) is None:
        raise TypeError(f"{name} has dtype {array.dtype}, which torch lacks")
    return from_numpy(array).to(device)


def converted(array: Array, dtype: DType) -> Array:
    """Cast to or from a stand-in dtype, which only torch can do."""
    if torch_dtype(dtype) is None or torch_dtype(array.dtype) is None:
        raise TypeError(f"torch cannot convert dtype {array.dtype} to {dtype}")
    return as_numpy(from_numpy(array).to(torch_dtype(dtype)))


def unwrapped(value: Any, name: str, role: Role = ARRAY) -> Any:
    return as_numpy(resolved(value, name, role)) if isinstance(value, torch.Tensor) else value


def begin_write(value: Any, name: str) -> None:
    if isinstance(value, torch.Tensor):
        if value.is_conj() or value.is_neg():
            raise TypeError(f"{name} is a lazy conjugate or negative view, which would be copied")
        # So that a backward pass that saved the old values raises.
        torch.autograd.graph.increment_version(value)
