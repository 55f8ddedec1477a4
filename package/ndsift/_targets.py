"""Arrays that a call writes: ``out``, and the argument of an in-place shuffle."""

from typing import Any

import numpy as np
from numpy import ndarray
from numpy.exceptions import TooHardError

from . import _inputs
from ._types import Array, DType, Shape

# Deciding overlap exactly is NP-hard. Layouts made by slicing need a few steps at most.
_OVERLAP_EFFORT = 100_000


def overlap(a: Array, b: Array) -> bool:
    try:
        return bool(np.shares_memory(a, b, _OVERLAP_EFFORT))  # type: ignore[arg-type]
    except TooHardError:
        return True


def _overlaps_itself(array: Array) -> bool:
    # Two positions first differ on some axis, and shifting both keeps them as far apart.
    while array.ndim and array.size:
        if overlap(array[:1], array[1:]):
            return True
        array = array[0, ...]
    return False


def as_target(value: Any, name: str) -> Array:
    """Return a plain view through which ``value`` can be written."""
    if type(value) is not ndarray:
        _inputs.refuse_lossy(value, name)
        if not isinstance(value, ndarray):
            raise TypeError(
                f"{name} must be a writable NumPy array, not {type(value).__name__}, "
                "which would be copied and left unchanged"
            )
        value = np.asarray(value)
    target: Array = value
    flags = target.flags
    if not flags.forc and _overlaps_itself(target):
        raise ValueError(f"{name} overlaps itself (strides {target.strides}); pass a copy")
    if not flags.writeable:
        raise ValueError(f"{name} is read-only")
    return target


def as_out(out: Any, shape: Shape | None, dtype: DType) -> Array:
    target = as_target(out, "out")
    if target.dtype != dtype:
        raise TypeError(f"out has dtype {target.dtype}, but the result has dtype {dtype}")
    if shape is not None and target.shape != shape:
        raise ValueError(f"out has shape {target.shape}, but the result has shape {shape}")
    return target


def prepare(out: Any, shape: Shape, dtype: DType, *inputs: Array) -> Array:
    """Return the array for a kernel to fill. `deliver` then gives the result."""
    if out is not None:
        target = as_out(out, shape, dtype)
        if not any(overlap(target, each) for each in inputs):
            return target
    return ndarray(shape, dtype)


def deliver(filled: Array, out: Any) -> Any:
    if out is None:
        return filled
    if filled is not out and filled.base is None:  # a temporary, not a view of a subclass
        np.asarray(out)[...] = filled
    return out


def deliver_or_scalar(filled: Array, out: Any) -> Any:
    """As `deliver`, but a fresh 0-d result becomes a scalar, as in NumPy."""
    if out is None:
        return filled if filled.ndim else filled[()]
    return deliver(filled, out)


def same_view(a: Array, b: Array) -> bool:
    """Whether two arrays are the same items in the same order."""
    return a is b or (
        (a.shape, a.strides, a.dtype) == (b.shape, b.strides, b.dtype)
        and a.ctypes.data == b.ctypes.data
    )
