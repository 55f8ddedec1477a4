"""Arrays that a call writes: ``out``, and the argument of an in-place shuffle."""

from typing import Any

import numpy as np
from numpy import ndarray
from numpy.exceptions import TooHardError
from numpy.lib.stride_tricks import as_strided

from .._types import Array, DType, Shape
from . import inputs

# Deciding overlap exactly is NP-hard. Layouts made by slicing need a few steps at most.
_OVERLAP_EFFORT = 100_000


def overlap(a: Array, b: Array) -> bool:
    try:
        return bool(np.shares_memory(a, b, _OVERLAP_EFFORT))  # type: ignore[arg-type]
    except TooHardError:
        return True


def require_no_self_overlap(name: str, shape: Shape, strides: Any, itemsize: int) -> None:
    # Only the layout is looked at, so this need not be the memory in question.
    layout = as_strided(np.empty(1, f"V{itemsize}"), shape, strides)
    # Two positions first differ on some axis, and shifting both keeps them as far apart.
    while layout.ndim and layout.size:
        if overlap(layout[:1], layout[1:]):
            raise ValueError(f"{name} overlaps itself (strides {tuple(strides)}); pass a copy")
        layout = layout[0, ...]


def require_dtype(given: Any, wanted: Any) -> None:
    if given != wanted:
        raise TypeError(f"out has dtype {given}, but the result has dtype {wanted}")


def require_shape(given: Shape, wanted: Shape) -> None:
    if given != wanted:
        raise ValueError(f"out has shape {given}, but the result has shape {wanted}")


def filled_part(room: Shape, shape: Shape, axis: int) -> tuple[slice, ...]:
    """Return the subscript of a result within an ``out`` that may be longer on one axis."""
    fits = len(room) == len(shape) and room[axis] >= shape[axis]
    if not fits or (*room[:axis], shape[axis], *room[axis + 1 :]) != shape:
        raise ValueError(
            f"out has shape {room}, but the result has shape {shape}; "
            f"only axis {axis} may be longer"
        )
    return (slice(None),) * axis + (slice(shape[axis]),)


def as_target(value: Any, name: str) -> Array:
    """Return a plain view through which ``value`` can be written."""
    if type(value) is not ndarray:
        inputs.refuse_lossy(value, name)
        if not isinstance(value, ndarray):
            raise TypeError(
                f"{name} must be a writable NumPy array, not {type(value).__name__}, "
                "which would be copied and left unchanged"
            )
        value = np.asarray(value)
    target: Array = value
    flags = target.flags
    if not flags.forc:
        require_no_self_overlap(name, target.shape, target.strides, target.itemsize)
    if not flags.writeable:
        raise ValueError(f"{name} is read-only")
    return target


def as_out(out: Any, shape: Shape, dtype: DType) -> Array:
    target = as_target(out, "out")
    require_dtype(target.dtype, dtype)
    require_shape(target.shape, shape)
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
