"""Where an array is nonzero, and how often."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .._dispatch import engine_for
from .._types import Axes


def nonzero(a: Any, *, limit: int | None = None, dtype: DTypeLike = np.intp) -> Any:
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
    return engine_for(a).nonzero(a, limit, dtype)


def flatnonzero(a: Any, *, limit: int | None = None, dtype: DTypeLike = np.intp) -> Any:
    """Return the flat C-order positions of the nonzero items. The options are `nonzero`'s.

    Examples
    --------
    >>> ndsift.flatnonzero([[3, 0, 0], [0, 4, 5]])
    array([0, 4, 5])
    >>> ndsift.flatnonzero([[3, 0, 0], [0, 4, 5]], limit=2)
    array([0, 4])
    """
    return engine_for(a).flatnonzero(a, limit, dtype)


def argwhere(a: Any, *, limit: int | None = None, dtype: DTypeLike = np.intp) -> Any:
    """Return the coordinates of the nonzero items as a C-contiguous ``(count, ndim)`` array.

    The options are `nonzero`'s.

    Examples
    --------
    >>> ndsift.argwhere([[3, 0, 0], [0, 4, 5]])
    array([[0, 0],
           [1, 1],
           [1, 2]])
    """
    return engine_for(a).argwhere(a, limit, dtype)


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
    return engine_for(a).count_nonzero(a, axis, keepdims)
