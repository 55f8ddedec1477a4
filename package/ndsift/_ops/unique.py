"""The distinct items of an array."""

import math
from typing import Any, SupportsIndex

import numpy as np

from .._backend.unique import find_unique, find_unique_by
from .._checks import options
from .._checks.dtypes import stands_for
from .._interop.deferred import encoded
from .._interop.owners import kind_of
from .._interop.roles import ORDERED
from .._types import Array
from .dispatch import cpu_for
from .select import take

__all__ = ["unique"]


def _ranked_categories(a: Any) -> tuple[Array, Array] | None:
    """Return the sorted categories that a column uses, and each item's rank among them."""
    if not (found := encoded(a, "a")):
        return None
    codes, decode = found
    used = find_unique(codes)[0]
    categories, _, ranks, _ = find_unique(decode(used), (False, True, False))
    rank_of_code = np.zeros(int(used.max(initial=0)) + 1, codes.dtype)
    rank_of_code[used] = ranks
    return categories, take(rank_of_code, codes)


def _one_for_each(array: Array, axis: int | None) -> Array:
    """Return the items, or a row for each slice along the axis."""
    if axis is None:
        return array.reshape(-1)
    slices = np.moveaxis(array, axis, 0)
    return slices.reshape(len(slices), math.prod(slices.shape[1:]))


def unique(
    a: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """Return the distinct items of an array, as ``np.unique`` does.

    Bools, integers, floats, times and fixed-width strings run on all threads, and so do rows of
    them and columns of categories. NumPy does any other dtype.

    Parameters
    ----------
    a
        The array. Categories give their values, sorted as values and not in their declared order.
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
    on = cpu_for("unique", a)
    ranked = _ranked_categories(a) if equal_nan and not on.plain else None
    categories, array = ranked or (None, on.read(a, "a"))
    axis = None if axis is None else options.axis_index(axis, array.ndim)
    axis = None if array.ndim == 1 else axis
    items = _one_for_each(array, axis)
    wanted = bool(return_index), bool(return_inverse), bool(return_counts)
    how = wanted, bool(equal_nan), bool(sorted)
    # Only their owner can order objects such as zoned times, and the smallest floats.
    if stands_for(array.dtype) or (
        array.dtype == object and kind_of(a) not in (None, "categories")
    ):
        found = find_unique_by(_one_for_each(on.read(a, "a", ORDERED), axis), items, *how)
    else:
        found = find_unique(items, *how)
    values, index, inverse, counts = found
    if categories is not None:
        values = categories[values]
    if axis is not None:
        values = np.moveaxis(values.reshape(len(values), *np.delete(array.shape, axis)), 0, axis)
    elif return_inverse and array.ndim != 1:
        inverse = inverse.reshape(array.shape)
    if not any(wanted):
        return on.deliver(values)
    others = [each for each, want in zip((index, inverse, counts), wanted, strict=True) if want]
    return tuple(map(on.deliver, (values, *others)))
