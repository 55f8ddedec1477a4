"""The distinct items of an array."""

from itertools import compress
from typing import Any, SupportsIndex

import numpy as np

from .._checks import options
from .._checks.groups import Distinct
from .._interop.entries import GROUPED
from .._types import INT64
from .dispatch import pick_engine

__all__ = ["unique"]


def unique(
    a: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
    dtype: Any = np.intp,
) -> Any:
    """Return the distinct items of an array, as ``np.unique`` does.

    Bools, integers, floats, times and fixed-width strings run on all threads, and so do rows of
    them. A column's own library tells its text and objects apart, and NumPy does any other dtype.

    Parameters
    ----------
    a
        The array. Categories give their values, sorted as values and not in their declared order.
        Nulls count as one value, which sorts last and is given as NaN, NaT or None.
    return_index
        Also return the position at which each distinct item first appears.
    return_inverse
        Also return each item's place among the distinct ones. It has the shape of ``a``, or with
        ``axis`` the length of that axis.
    return_counts
        Also return how often each distinct item appears.
    axis
        Compare whole slices along this axis, such as rows for 0. None compares single items.
    equal_nan
        Whether all NaNs, or all NaTs, count as one item. As in NumPy, a slice of an array with
        several dimensions equals no other if it holds one.
    sorted
        If false, the distinct items come in the order of their first appearance.
    dtype
        int64 or int32, for the index and the inverse. Counts are int64.

    Examples
    --------
    >>> ndsift.unique([70, 5, 70, 12], return_inverse=True)
    (array([ 5, 12, 70]), array([2, 0, 2, 1]))
    >>> ndsift.unique([70, 5, 70, 12], return_counts=True, sorted=False)
    (array([70,  5, 12]), array([2, 1, 1]))
    >>> ndsift.unique([[1, 2], [0, 9], [1, 2]], axis=0)
    array([[0, 9],
           [1, 2]])
    """
    on = pick_engine("unique", a)
    items = on.read(a, "a", GROUPED)
    if axis is not None:
        axis = options.axis_index(axis, items.ndim)
    along = None if items.ndim == 1 else axis
    wanted = bool(return_index), bool(return_inverse), bool(return_counts)
    positions = INT64
    if dtype is not np.intp:
        bound = items.size if along is None else items.shape[along]
        positions = options.index_dtype(dtype, bound if wanted[0] or wanted[1] else 0)
    found = on.unique(items, along, Distinct(wanted, bool(equal_nan), bool(sorted), positions))
    return tuple(compress(found, (True, *wanted))) if True in wanted else found[0]
