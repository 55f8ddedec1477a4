"""Reducing by key through the rows of a `Ragged`, for what the kernel cannot do by itself."""

import math

import numpy as np

from .. import _core
from .._backend.reductions import require_combinable
from .._ops.extremum import argmax, argmin
from .._ops.select import take
from .._ragged.array import Ragged
from .._types import INT64, Array
from .group_indices import group_indices


def cells_of(keys: list[Array], ignore: int | None, result: Array) -> Array:
    """Return each item's flat place in the result, or -1, with a row for each key."""
    groups, columns = result.shape[: len(keys)], math.prod(result.shape[len(keys) :])
    _core.group_reduce(None, keys, ignore, "sum", None, _core.empty(groups, INT64))  # checks them
    flat, is_ignored = np.zeros((keys[0].size, 1), INT64), np.zeros((keys[0].size, 1), bool)
    for each, extent in zip(keys, groups, strict=True):
        coordinate = each.astype(INT64, "C").reshape(-1, 1)
        flat = flat * extent + coordinate
        # The only key that passes the check and is negative here is the one to ignore.
        is_ignored |= (coordinate < 0) | (coordinate == ignore)
    return np.where(is_ignored, -1, flat * columns + np.arange(columns))


def reduce_cells(
    items: Array, ranks: Array, cells: Array, op: str, fill: Array | None, result: Array
) -> int:
    """Fill the result, and return its first empty cell or -1. A search compares the ``ranks``."""
    members, columns = group_indices(cells, result.size, ignore=-1), cells.shape[1]
    lengths, order = members.lengths, members.flat_values
    filled = lengths > 0
    rows = Ragged.from_lengths(take(ranks, order), lengths[filled])
    if op in ("sum", "mean"):
        require_combinable(items, "sum")
        found = getattr(rows, op)(axis=1)
    else:
        best = order[(argmin if op.endswith("min") else argmax)(rows, axis=1) + rows.offsets[:-1]]
        found = best // columns if op.startswith("arg") else take(items, best)
    if fill is None:
        fill = np.array(np.nan).astype(result.dtype) if op == "mean" else np.zeros((), result.dtype)
    result[...], result.reshape(-1)[filled] = fill, found
    return -1 if filled.all() else int(filled.argmin()) // columns
