"""Repeating each slice a number of times."""

import math
from typing import Any, SupportsIndex

import numpy as np

from .. import _core
from .._backend import objects
from .._checks import faults, options
from .._interop.roles import COUNTS
from .._types import INT64, INT64_MAX
from .dispatch import cpu_for

__all__ = ["repeat"]


def repeat(a: Any, repeats: Any, axis: SupportsIndex | None = None) -> Any:
    """Repeat each slice along an axis, as `numpy.repeat` does.

    Parameters
    ----------
    a
        An array.
    repeats
        How often to repeat: one integer for all slices, or one for each. A negative one is a
        ValueError, and so is a total of 2**63 or more.
    axis
        None repeats the items of the flattened array.

    Examples
    --------
    >>> ndsift.repeat([7, 8, 9], [2, 0, 3])
    array([7, 7, 9, 9, 9])
    >>> ndsift.repeat([[1, 2], [3, 4]], 2, axis=1)
    array([[1, 1, 2, 2],
           [3, 3, 4, 4]])
    """
    on = cpu_for("repeat", a, repeats)
    source, counts = on.read(a, "a"), on.read(repeats, "repeats", COUNTS)
    shape = source.shape
    # As in NumPy, a 0-d array may be repeated along axis 0.
    first = 0 if axis is None else options.axis_index(axis, len(shape) or 1)
    end = len(shape) if axis is None or not shape else first + 1
    length = math.prod(shape[first:end])
    if counts.ndim > 1 or counts.size not in (1, length):
        raise ValueError(
            f"repeats has shape {counts.shape}; pass one count, or one for each of {length} slices"
        )
    try:
        copied = _core.Repeats(counts.astype(np.uint8) if counts.dtype.kind == "b" else counts)
    except _core.OutOfBounds as fault:
        bad = faults.quote("repeats", counts, fault.position)
        raise ValueError(f"{bad} is negative, or makes the total overflow") from None
    total = copied.total * length if counts.size == 1 else copied.total
    if total > INT64_MAX:
        raise ValueError(f"repeats = {copied.total} makes the total overflow for {length} slices")
    result = on.empty((*shape[:first], total, *shape[end:]), source.dtype)
    if not result.size:
        return on.deliver(result)
    if source.dtype.hasobject:
        positions = _core.empty((total,), INT64)
        _core.repeat(np.arange(length), 0, 1, copied, positions)
        objects.gather(source, first, end - first, positions, result)
    else:
        _core.repeat(source, first, end - first, copied, result)
    return on.deliver(result)
