"""Offsets from each way in which a user may describe rows."""

from typing import Any

import numpy as np

from .. import _core
from .._checks import options, shapes
from .._checks.faults import quote
from .._interop.roles import as_indices
from .._ops.extremum import argmax
from .._ragged_layout import trusted_offsets
from .._types import INT32, INT64, Array


def _vector(value: Any, name: str) -> Array:
    vector = as_indices(value, name)
    shapes.require_vector(vector.shape, name)
    return vector


def as_given(offsets: Any, items: int) -> Array:
    """Return the user's own array, if its dtype allows."""
    given = _vector(offsets, "offsets")
    if len(given) == 0:
        raise ValueError("offsets is empty; it needs one more entry than there are rows")
    trusted_offsets(given, items, 0, len(given) - 1)
    return np.asarray(given, given.dtype if given.dtype == INT32 else INT64)


def of_lengths(lengths: Any, items: int) -> Array:
    lengths = _vector(lengths, "lengths")
    try:
        offsets = _core.offsets_of_lengths(lengths)
    except _core.OutOfBounds as fault:
        bad = quote("lengths", lengths, fault.position)
        raise ValueError(f"{bad} is negative or too large") from None
    if offsets[-1] != items:
        raise ValueError(f"lengths add up to {offsets[-1]}, but there are {items} values")
    return offsets


def of_row_ids(row_ids: Any, nrows: Any, items: int) -> Array:
    ids = _vector(row_ids, "row_ids")
    if len(ids) != items:
        raise ValueError(f"there are {len(ids)} row_ids, but {items} values")
    rows = max(int(ids[argmax(ids)]) + 1, 0) if len(ids) else 0
    rows = rows if nrows is None else options.integer(nrows, "nrows")
    if not 0 <= rows < 2**60:
        raise ValueError(f"nrows = {rows} is negative or too large")
    try:
        return _core.offsets_of_row_ids(ids, rows)
    except _core.OutOfBounds as fault:
        bad = quote("row_ids", ids, fault.position)
        raise ValueError(
            f"{bad} is less than the one before it, or not in range({rows}); "
            "for ids in any order, use take(values, group_indices(row_ids), axis=0)"
        ) from None
