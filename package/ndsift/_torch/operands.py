"""Turning the operands that are not tensors into tensors. A number may be a symbol."""

from typing import Any

import numpy as np
import torch

from .. import _core
from .._checks.dtypes import stands_for
from .._checks.groups import sum_dtype
from .._checks.seed import is_stateful, key_for
from .._interop import devices, tensors
from .._interop.items import as_item, as_items
from .._interop.roles import ARRAY, Role
from .._interop.torch_private import tree_leaves
from . import draws

SYMBOLS = {torch.SymBool: torch.bool, torch.SymInt: torch.int64, torch.SymFloat: torch.float64}


def _constant(array: Any, name: str, device: Any) -> Any:
    """It is a copy, so that no later write changes a gradient or a graph."""
    if device.type == "cuda" and not array.ndim:  # a copy from the host would wait
        dtype = tensors.torch_dtype(array.dtype)
        if (
            dtype in (*tensors.COMPUTABLE, torch.complex64, torch.complex128)
            and array.dtype.kind != "V"
        ):
            return torch.full((), array.item(), dtype=dtype, device=device)
    _core.check_memory(array.nbytes)
    return tensors.as_tensor(np.array(array), name, device)


def _symbol(value: Any, device: Any) -> Any:
    return torch.scalar_tensor(value, dtype=SYMBOLS[type(value)], device=device)


def as_operand(value: Any, name: str, device: Any, role: Role | None = None) -> Any:
    if type(value) in SYMBOLS:
        return _symbol(value, device)
    if device.type == "cuda":
        devices.require_small(value, name, devices.Place("torch tensor", device.index))
    return _constant((role or ARRAY).convert(value, name), name, device)


def require_role(tensor: Any, name: str, role: Role) -> None:
    role.convert(np.empty(0, tensors.numpy_dtype(tensor.dtype)), name)


def as_fill(value: Any, dtype: Any, name: str, device: Any) -> Any:
    """Whether a symbol fits ``dtype`` is left for the kernel to check."""
    if type(value) in SYMBOLS:
        return _symbol(value, device)
    wanted = tensors.numpy_dtype(dtype)
    if stands_for(wanted):  # the kernel will round it
        wanted = np.dtype(np.complex64 if dtype.is_complex else np.float32)
    return _constant(as_item(value, wanted, name), name, device)


def as_dtype(value: Any, dtype: Any, name: str, device: Any) -> Any:
    """Convert Python's numbers, or lists of them, as an assignment would."""
    if type(value) in SYMBOLS:
        return _symbol(value, device).to(dtype)
    wanted = tensors.numpy_dtype(dtype)
    if stands_for(wanted):
        return _constant(np.asarray(value), name, device).to(dtype)
    return _constant(as_items(value, wanted, name), name, device)


def as_sum_dtype(dtype: Any) -> Any:
    if (found := tensors.torch_dtype(sum_dtype(dtype))) is None:
        raise TypeError(f"dtype = {dtype} is one that torch lacks; pass float64")
    return found


def as_key(seed: Any) -> Any:
    if seed is None:
        return tensors.random_key()
    is_sequence = isinstance(seed, list | tuple)
    numbers = tree_leaves(seed) if is_sequence else [seed]
    if any(isinstance(each, torch.Tensor | torch.SymInt) for each in numbers):
        return draws.traced_key(numbers, not is_sequence)
    if is_stateful(seed) and torch.compiler.is_compiling():
        raise TypeError(
            "a graph would keep one draw of this generator for ever; pass seed=None, or make the "
            "seed an input"
        )
    return draws.as_key(key_for(seed))
