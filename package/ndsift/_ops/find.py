"""Where an array is nonzero, and how often."""

from typing import Any, SupportsIndex

import numpy as np
from numpy import intp, ndarray
from numpy.typing import DTypeLike

from .._backend.cpu import shortcuts
from .._checks import options
from .._interop.roles import TESTABLE
from .._types import INT64, INT64_MAX, Axes
from .dispatch import pick_index_engine

__all__ = ["argwhere", "count_nonzero", "flatnonzero", "nonzero"]


def nonzero(
    a: Any, *, limit: SupportsIndex | None = None, dtype: DTypeLike = np.intp
) -> tuple[Any, ...]:
    """Return the coordinates of the nonzero items in C order, one array per dimension.

    Parameters
    ----------
    a
        An array of at least one dimension. NaN is nonzero, and -0.0 is not.
    limit
        Return only the first so many, and stop reading soon after the last of them.
    dtype
        int32 or int64.

    Examples
    --------
    >>> ndsift.nonzero([[3, 0, 0], [0, 4, 5]])
    (array([0, 1, 1]), array([0, 1, 2]))
    """
    on = pick_index_engine("nonzero", a)
    most = INT64_MAX if limit is None else options.hit_limit(limit)
    a = on.read(a, "a", TESTABLE) if limit is None else on.read_first_hits(a, most)
    if not a.ndim:
        raise ValueError("a is 0-d, so it has no coordinates; pass np.atleast_1d(a)")
    return on.nonzero(a, most, INT64 if dtype is intp else options.index_dtype(dtype, *a.shape))


def flatnonzero(a: Any, *, limit: SupportsIndex | None = None, dtype: DTypeLike = np.intp) -> Any:
    """Return the flat C-order positions of the nonzero items. The options are `nonzero`'s.

    Examples
    --------
    >>> ndsift.flatnonzero([[3, 0, 0], [0, 4, 5]])
    array([0, 4, 5])
    >>> ndsift.flatnonzero([[3, 0, 0], [0, 4, 5]], limit=2)
    array([0, 4])
    """
    on = pick_index_engine("flatnonzero", a)
    most = INT64_MAX if limit is None else options.hit_limit(limit)
    a = on.read(a, "a", TESTABLE) if limit is None else on.read_first_hits(a, most)
    return on.flatnonzero(a, most, INT64 if dtype is intp else options.index_dtype(dtype, a.size))


def argwhere(a: Any, *, limit: SupportsIndex | None = None, dtype: DTypeLike = np.intp) -> Any:
    """Return the coordinates of the nonzero items as a C-contiguous ``(count, ndim)`` array.

    The options are `nonzero`'s.

    Examples
    --------
    >>> ndsift.argwhere([[3, 0, 0], [0, 4, 5]])
    array([[0, 0],
           [1, 1],
           [1, 2]])
    """
    on = pick_index_engine("argwhere", a)
    most = INT64_MAX if limit is None else options.hit_limit(limit)
    a = on.read(a, "a", TESTABLE) if limit is None else on.read_first_hits(a, most)
    return on.argwhere(a, most, INT64 if dtype is intp else options.index_dtype(dtype, *a.shape))


def count_nonzero(a: Any, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """Count the nonzero items, as `numpy.count_nonzero` does.

    Parameters
    ----------
    a
        An array.
    axis
        The axis or axes to count over. None means all.
    keepdims
        Keep those axes, with length 1.

    Examples
    --------
    >>> ndsift.count_nonzero([[3, 0, 0], [0, 4, 5]], axis=1)
    array([1, 2])
    """
    if type(a) is ndarray and not keepdims:
        found = shortcuts.count_nonzero(a, axis)
        if found is not None:
            return found
    on = pick_index_engine("count_nonzero", a)
    a = on.read(a, "a", TESTABLE)
    return on.count_nonzero(a, options.sorted_axes(axis, a.ndim), keepdims)
