"""Arrays that a call writes: ``out``, and the first argument of a function in place."""

import functools
from typing import Any

import numpy as np
from numpy.exceptions import TooHardError
from numpy.lib.stride_tricks import as_strided

from .._types import Array, DType, Shape

# Deciding overlap exactly is NP-hard. Layouts made by slicing need a few steps at most.
_OVERLAP_EFFORT = 100_000


def overlap(a: Array, b: Array) -> bool:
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


@functools.lru_cache
def _field_runs(dtype: DType) -> list[tuple[int, int]]:
    """Return the start and end of each run of bytes that the fields of a record cover."""
    if dtype.base.names is None:
        return [(0, dtype.itemsize)]
    if dtype.subdtype:
        parts = [(dtype.base, at) for at in range(0, dtype.itemsize, dtype.base.itemsize or 1)]
    else:
        parts = [dtype.fields[name][:2] for name in dtype.names]  # type: ignore[index, union-attr]
    runs: list[tuple[int, int]] = []
    for start, end in sorted((at + i, at + j) for own, at in parts for i, j in _field_runs(own)):
        if runs and start <= runs[-1][1]:
            start, end = runs[-1][0], max(runs.pop()[1], end)
        runs.append((start, end))
    return runs


def hides_fields(target: Array) -> bool:
    """Whether records have gaps that may hold other data, as those of ``table[["a", "c"]]`` do.

    The kernels move whole records, so they must not write to such an array. The padding of an
    aligned dtype holds nothing, unless the array is a view of one with another dtype.
    """
    dtype = target.dtype
    if dtype.names is None or _field_runs(dtype) == [(0, dtype.itemsize)]:
        return False
    base: Any = target
    while base is not None and getattr(base, "dtype", dtype) == dtype:
        base = getattr(base, "base", None)
    return base is not None or not dtype.isalignedstruct


def field_parts(target: Array, values: Array) -> list[tuple[Array, Array]]:
    """Split a write into those that a kernel may make. Both arrays have one dtype.

    That is one write, unless the target hides fields. Then it is one for each run of its own.
    """
    if target.dtype.names is None or target.dtype.hasobject or not hides_fields(target):
        return [(target, values)]
    runs = [(np.dtype(f"V{end - start}"), start) for start, end in _field_runs(target.dtype)]
    return [(target.getfield(*run), values.getfield(*run)) for run in runs]


def require_like_result(out: Any, shape: Shape, dtype: Any) -> None:
    if out.dtype != dtype:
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


def same_view(a: Array, b: Array) -> bool:
    """Whether two arrays are the same items in the same order."""
    return a is b or (
        (a.shape, a.strides, a.dtype) == (b.shape, b.strides, b.dtype)
        and a.ctypes.data == b.ctypes.data
    )
