"""Repeating each slice a number of times."""

import math
from typing import Any, SupportsIndex

from numpy import ndarray

from .._backend.cpu import shortcuts
from .._checks import options
from .._interop.roles import COUNTS
from .dispatch import pick_engine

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
    if type(a) is ndarray and (repeated := shortcuts.repeat(a, repeats, axis)) is not None:
        return repeated
    on = pick_engine("repeat", a, repeats)
    source, counts = on.read(a, "a"), on.read(repeats, "repeats", COUNTS)
    shape = source.shape
    # As in NumPy, a 0-d array may be repeated along axis 0.
    first = 0 if axis is None else options.axis_index(axis, len(shape) or 1)
    end = len(shape) if axis is None or not shape else first + 1
    if counts.ndim > 1 or (counts.size != 1 and counts.size != math.prod(shape[first:end])):
        length = math.prod(shape[first:end])
        raise ValueError(
            f"repeats has shape {counts.shape}; pass one count, or one for each of {length} slices"
        )
    return on.repeat(source, counts, first, end - first)
