"""The kernel of `group_reduce`, and the number of groups that keys make."""

from typing import Any

import numpy as np

from .. import _core
from .._checks.dtypes import native
from .._checks.groups import Grouping, Keys, are_sparse, out_of_range, require_filled, sparse_key
from .._types import Array, Shape


def count_groups(keys: Keys, size: int, ignore: int | None) -> Shape:
    """Return the default ``ngroups`` for ``size`` keys."""
    groups: Shape = ()
    for each in keys.values():
        groups += (_core.largest_key(each, ignore) + 1,)
    if are_sparse(groups, size):
        name, widest = list(keys.items())[groups.index(max(groups))]
        flat = native(widest.flatten())  # NumPy 2.0 crashes if it must buffer such comparisons
        position = int(np.argmax((flat >= max(groups) - 1) & (flat != ignore)))
        raise sparse_key(name, widest, position, groups, size)
    return groups


def coordinates(keys: Keys, shape: Shape) -> list[Array]:
    """The binding broadcasts the other coordinates to the first."""
    places = [*keys.values()]
    if places[0].shape != shape:
        places[0] = _core.broadcast_to(places[0], shape)
    return places


def reduce_in_kernel(
    values: Any, valid: Any, keys: Keys, weights: Any, groups: Shape, how: Grouping
) -> list[Array]:
    ops, dtypes, fills, shape, further, _, ignore, skipnan, _ = how
    results = []
    for dtype in dtypes:  # a comprehension would cost a tenth of a small call
        results.append(_core.empty(groups + further, dtype))
    places = coordinates(keys, shape)
    try:
        first_empty = _core.group_reduce(
            values, places, ignore, ops, fills, results, weights, valid, skipnan
        )
    except _core.OutOfBounds as fault:
        raise out_of_range(fault, keys, shape, groups) from None
    if first_empty >= 0:
        require_filled(first_empty, groups, how)
    return results
