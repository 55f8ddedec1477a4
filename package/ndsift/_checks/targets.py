"""Arrays that a call writes: ``out``, and the first argument of a function in place."""

from typing import Any

import numpy as np
from numpy.exceptions import TooHardError
from numpy.lib.stride_tricks import as_strided

from .. import _core
from .._types import Array, Shape

# Deciding overlap exactly is NP-hard. Layouts made by slicing need a few steps at most.
_OVERLAP_EFFORT = 100_000


def overlap(a: Array, b: Array) -> bool:
    if not _core.may_overlap(a, b):
        return False
    try:
        return bool(np.shares_memory(a, b, _OVERLAP_EFFORT))  # type: ignore[arg-type]
    except TooHardError:
        return True


def apart_from(target: Array, operand: Array) -> Array:
    """Return the operand, or a copy if writing to ``target`` could change it."""
    return operand.copy() if overlap(operand, target) else operand


def may_overlap_itself(shape: Shape, strides: Shape, itemsize: int) -> bool:
    """It cannot if each axis steps over all the axes whose strides are no larger."""
    axes = [(abs(step), n) for step, n in zip(strides, shape, strict=True) if n > 1]
    for step, n in axes:
        reach = sum([other * (m - 1) for other, m in axes if other <= step])
        if reach - step * (n - 1) + itemsize > step:
            return True
    return False


def overlaps_itself(array: Any) -> bool:
    if may_overlap_itself(array.shape, array.strides, array.itemsize):
        # Only the layout is looked at, so this need not be the memory in question.
        layout = as_strided(np.empty(1, f"V{array.itemsize}"), array.shape, array.strides)
        # Two positions first differ on some axis, and shifting both keeps them as far apart.
        while layout.ndim and layout.size:
            if overlap(layout[:1], layout[1:]):
                return True
            layout = layout[0, ...]
    return False


def require_writable(name: str, array: Any, is_writeable: bool) -> None:
    if overlaps_itself(array):
        raise ValueError(f"{name} overlaps itself (strides {array.strides}); pass a copy")
    if not is_writeable:
        raise ValueError(f"{name} is read-only")


def field_parts(target: Array, values: Array) -> list[tuple[Array, Array]]:
    """Split a write into those that a kernel may make. Both arrays have one dtype.

    The kernels move whole items, and a view such as ``table[["a", "c"]]`` has other fields in the
    gaps of its items. It takes one write for each run of its own bytes.
    """
    if (own := _core.own_bytes(target)) is None or target.dtype.hasobject:
        return [(target, values)]
    runs = [(np.dtype(f"V{end - start}"), start) for start, end in own]
    return [(target.getfield(*run), values.getfield(*run)) for run in runs]


def require_like_result(out: Any, shape: Shape, dtype: Any) -> None:
    """Records may have their fields elsewhere than the result's, as a view of some fields has."""
    if out.dtype != dtype and not (dtype.names and np.can_cast(dtype, out.dtype, "equiv")):
        raise TypeError(f"out has dtype {out.dtype}, but the result has dtype {dtype}")
    if out.shape != shape:
        raise ValueError(f"out has shape {tuple(out.shape)}, but the result has shape {shape}")


def filled_part(given: Shape, shape: Shape, axis: int) -> tuple[slice, ...]:
    """Return the subscript of a result within an ``out`` that may be longer on one axis."""
    fits = len(given) == len(shape) and given[axis] >= shape[axis]
    if not fits or (*given[:axis], shape[axis], *given[axis + 1 :]) != shape:
        raise ValueError(
            f"out has shape {given}, but the result has shape {shape}; "
            f"only axis {axis} may be longer"
        )
    return (slice(None),) * axis + (slice(shape[axis]),)
