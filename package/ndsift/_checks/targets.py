"""Arrays that a call writes: ``out``, and the argument of an in-place shuffle."""

from typing import Any

import numpy as np
from numpy.exceptions import TooHardError
from numpy.lib.stride_tricks import as_strided

from .._types import Array, Shape

# Deciding overlap exactly is NP-hard. Layouts made by slicing need a few steps at most.
_OVERLAP_EFFORT = 100_000


def overlap(a: Array, b: Array) -> bool:
    try:
        return bool(np.shares_memory(a, b, _OVERLAP_EFFORT))  # type: ignore[arg-type]
    except TooHardError:
        return True


def require_writable(name: str, array: Any, is_writeable: bool) -> None:
    # Only the layout is looked at, so this need not be the memory in question.
    layout = as_strided(np.empty(1, f"V{array.itemsize}"), array.shape, array.strides)
    # Two positions first differ on some axis, and shifting both keeps them as far apart.
    while layout.ndim and layout.size:
        if overlap(layout[:1], layout[1:]):
            raise ValueError(f"{name} overlaps itself (strides {array.strides}); pass a copy")
        layout = layout[0, ...]
    if not is_writeable:
        raise ValueError(f"{name} is read-only")


def require_like_result(out: Any, shape: Shape, dtype: Any) -> None:
    if out.dtype != dtype:
        raise TypeError(f"out has dtype {out.dtype}, but the result has dtype {dtype}")
    if out.shape != shape:
        raise ValueError(f"out has shape {tuple(out.shape)}, but the result has shape {shape}")


def filled_part(room: Shape, shape: Shape, axis: int) -> tuple[slice, ...]:
    """Return the subscript of a result within an ``out`` that may be longer on one axis."""
    fits = len(room) == len(shape) and room[axis] >= shape[axis]
    if not fits or (*room[:axis], shape[axis], *room[axis + 1 :]) != shape:
        raise ValueError(
            f"out has shape {room}, but the result has shape {shape}; "
            f"only axis {axis} may be longer"
        )
    return (slice(None),) * axis + (slice(shape[axis]),)


def same_view(a: Array, b: Array) -> bool:
    """Whether two arrays are the same items in the same order."""
    return a is b or (
        (a.shape, a.strides, a.dtype) == (b.shape, b.strides, b.dtype)
        and a.ctypes.data == b.ctypes.data
    )
