"""Calls through which no gradient flows: tensors are unwrapped for another engine."""

from typing import Any

import numpy as np
import torch

from ..._arguments import tensors
from ..._arguments.inputs import is_instance
from .. import dense


def _unwrap(value: Any, name: str) -> Any:
    if isinstance(value, torch.Tensor):
        tensor = tensors.resolved(value, name)
        return tensor if tensor.is_cuda else tensors.as_numpy(tensor)
    if isinstance(value, torch.dtype):
        return tensors.numpy_dtype(value)
    if name == "multi_index" and isinstance(value, tuple | list):
        return [_unwrap(each, f"{name}[{axis}]") for axis, each in enumerate(value)]
    return value


def _wrap(result: Any) -> Any:
    """What torch has no dtype for, such as strings picked by a tensor, stays with NumPy."""
    if isinstance(result, tuple):
        return tuple(map(_wrap, result))
    if isinstance(result, np.ndarray | np.generic) and tensors.torch_dtype(result.dtype):
        return tensors.from_numpy(np.asarray(result))
    return result


def _engine_for(arguments: dict[str, Any]) -> Any:
    coords = arguments.get("multi_index")
    operands = [*arguments.values(), *(coords if isinstance(coords, list) else ())]
    # Only those on a GPU are still tensors.
    if any(isinstance(x, torch.Tensor) or is_instance(x, "cupy", "ndarray") for x in operands):
        from .. import cuda

        return cuda
    return dense


def call(function: str, written: str = "out", /, **arguments: Any) -> Any:
    """Run an engine's function. ``written`` names the argument, if any, that it writes to."""
    target = arguments.get(written)
    is_tensor = isinstance(target, torch.Tensor)
    if is_tensor and (target.is_conj() or target.is_neg()):  # type: ignore[union-attr]
        raise TypeError(f"{written} is a lazy conjugate or negative view, which would be copied")
    unwrapped = {name: _unwrap(value, name) for name, value in arguments.items()}
    try:
        result = getattr(_engine_for(unwrapped), function)(**unwrapped)
    finally:
        if is_tensor:
            # So that a backward pass that saved the old values raises.
            torch.autograd.graph.increment_version(target)
    if target is None:
        return _wrap(result)
    return target if result is unwrapped[written] else _wrap(result) if is_tensor else result


def comparable(value: Any) -> Any:
    """Widen the small floats that the kernels can move but not compare."""
    if not isinstance(value, torch.Tensor) or value.dtype == torch.bfloat16:
        return value
    if tensors.numpy_dtype(value.dtype).names is None:
        return value
    return value.detach().to(torch.complex64 if value.is_complex() else torch.float32)
