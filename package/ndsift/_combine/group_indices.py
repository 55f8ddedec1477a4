"""Grouping positions by key."""

import math
from typing import Any, SupportsIndex

import numpy as np

from .._checks import options
from .._interop import labels
from .._ops.dispatch import pick_engine
from .._ragged.array import Ragged
from .._types import INT64, ShapeLike
from .keys import group_shape, ignored_key, named, placed, read_keys

__all__ = ["group_indices"]


def group_indices(
    keys: Any,
    ngroups: ShapeLike | None = None,
    *,
    ignore: SupportsIndex | None = None,
    dtype: Any = np.intp,
) -> Ragged:
    """Return a row for each group ``g``, of the ascending flat positions where ``keys == g``.

    This is `flatnonzero` for every key at once. ``take(values, groups, axis=0)`` then gives each
    group's values, or its rows of a table. For sums and extremes alone, `group_reduce` is quicker.

    Parameters
    ----------
    keys
        Integers or bools, in any order and of any shape. A negative one is a ValueError. A tuple of
        such arrays, which broadcast together, gives coordinates. Each cell has a row, in C order.
    ngroups
        The number of groups, or their shape for a tuple of keys. By default it is the largest key
        plus one, and a key over both 2**24 and 16 times the number of keys is a ValueError.
    ignore
        One key to leave out, such as -1 for "no label" or 0 for the background.
    dtype
        int64 or int32, for the positions.

    Examples
    --------
    >>> groups = ndsift.group_indices([2, 0, -1, 2, 0], ignore=-1)
    >>> groups
    Ragged([[1, 4], [], [0, 3]], dtype=int64)
    >>> table = np.arange(10).reshape(5, 2)
    >>> ndsift.take(table, groups, axis=0)[2]
    array([[0, 1],
           [6, 7]])
    """
    given = named(keys)
    on = pick_engine("group_indices", *given.values())
    read, shape = read_keys(on, given)
    if not on.plain:
        labels.require_lined_up(placed(given, read, len(shape)))
    groups = None if ngroups is None else group_shape(ngroups, read)
    ignore = None if ignore is None else ignored_key(ignore)
    wanted = INT64 if dtype is np.intp else options.index_dtype(dtype, math.prod(shape))
    offsets, positions = on.group_indices(read, shape, groups, ignore, wanted)
    return Ragged._wrap_rows(offsets, positions)
