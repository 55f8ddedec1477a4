"""Grouping positions by label."""

from typing import Any, SupportsIndex

from .. import _core
from .._checks import options
from .._checks.faults import quote
from .._interop.roles import INDICES
from .._ops.dispatch import cpu_for
from .._ops.extremum import argmax
from .._ragged_layout import Layout
from .._types import INT64
from .array import Ragged, wrap

__all__ = ["group_indices"]

_MOST_GROUPS = 2**40


def group_indices(keys: Any, ngroups: SupportsIndex | None = None) -> Ragged:
    """Return a row for each label ``g``, of the ascending flat positions where ``keys == g``.

    This is `flatnonzero` for every label at once. ``take(values, groups)`` then gives each group's
    values.

    Parameters
    ----------
    keys
        Integers in any order and of any shape. A negative one is a ValueError.
    ngroups
        The number of rows, which every key must be below. By default, the largest key plus one.

    Examples
    --------
    >>> groups = ndsift.group_indices([2, 0, 2, 0, 0])
    >>> groups
    Ragged([[1, 3, 4], [], [0, 2]], dtype=int64)
    >>> ndsift.take([10, 20, 30, 40, 50], groups).sum(axis=1)
    array([110,   0,  40])
    """
    labels = cpu_for("group_indices", keys).read(keys, "keys", INDICES)
    if ngroups is not None:
        count = options.integer(ngroups, "ngroups")
        if not 0 <= count <= _MOST_GROUPS:
            raise ValueError(f"ngroups = {count} is negative, or above 2**40")
    elif labels.size:
        largest = int(argmax(labels))
        count = max(int(labels.flat[largest]) + 1, 0)
        if count > _MOST_GROUPS:
            raise ValueError(
                f"{quote('keys', labels, largest)} would make over 2**40 rows; "
                "number the labels first, as np.unique(keys, return_inverse=True) does"
            )
    else:
        count = 0
    offsets, positions = _core.empty((count + 1,), INT64), _core.empty((labels.size,), INT64)
    try:
        _core.group_indices(labels, offsets, positions)
    except _core.OutOfBounds as fault:
        flaw = "negative" if labels.flat[fault.position] < 0 else f"not below ngroups = {count}"
        raise ValueError(f"{quote('keys', labels, fault.position)} is {flaw}") from None
    groups: Ragged = wrap(Layout((offsets,), positions))
    return groups
