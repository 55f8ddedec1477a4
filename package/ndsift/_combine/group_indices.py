"""Grouping positions by key."""

from typing import Any, SupportsIndex

from .. import _core
from .._checks import options
from .._ops.dispatch import cpu_for
from .._ragged.array import Ragged, wrap
from .._ragged_layout import Layout
from .._types import INT64
from .keys import KEYS, count_groups, ignored_key, new_result, out_of_range

__all__ = ["group_indices"]


def group_indices(
    keys: Any, ngroups: SupportsIndex | None = None, *, ignore: SupportsIndex | None = None
) -> Ragged:
    """Return a row for each group ``g``, of the ascending flat positions where ``keys == g``.

    This is `flatnonzero` for every key at once. ``take(values, groups, axis=0)`` then gives each
    group's values, or its rows of a table. For sums and extremes alone, `group_reduce` is quicker.

    Parameters
    ----------
    keys
        Integers or bools, in any order and of any shape. A negative one is a ValueError.
    ngroups
        The number of rows, which every key must be below. By default it is the largest key plus
        one, and a key over both 2**24 and 16 times the number of keys is a ValueError.
    ignore
        One key to leave out, such as -1 for "no label" or 0 for the background.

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
    labels = cpu_for("group_indices", keys).read(keys, "keys", KEYS)
    ignore = ignored_key(ignore)
    if ngroups is None:
        (count,) = count_groups({"keys": labels}, labels.size, ignore)
    elif (count := options.integer(ngroups, "ngroups")) < 0:
        raise ValueError(f"ngroups = {count} is negative")
    offsets, positions = new_result((count + 1,), INT64), _core.empty((labels.size,), INT64)
    try:
        _core.group_indices(labels, offsets, positions, ignore)
    except _core.OutOfBounds as fault:
        raise out_of_range(fault, {"keys": labels}, labels.shape, (count,)) from None
    if ignore is not None:
        positions.resize(offsets[-1], refcheck=False)
    groups: Ragged = wrap(Layout((offsets,), positions))
    return groups
