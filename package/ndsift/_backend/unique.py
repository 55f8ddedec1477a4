"""The distinct items of a 1-D array, or the distinct rows of a 2-D one."""

from itertools import repeat
from typing import Any

import numpy as np

from .. import _core
from .._types import Array

_Wanted = tuple[bool, bool, bool]


def _ranks_of_strings(items: Array) -> Array:
    """A missing one is NaN. NumPy's sort has no place for it, and stops at a NUL in a string."""
    texts = items.ravel().tolist()
    distinct = sorted(each for each in set(texts) if type(each) is str)
    rank_of = {text: rank for rank, text in enumerate(distinct)}
    return np.fromiter(map(rank_of.get, texts, repeat(np.nan)), float).reshape(items.shape)


def find_unique_by(keys: Array, items: Array, wanted: _Wanted, *options: bool) -> tuple[Any, ...]:
    """Do as `find_unique` does, for items that are equal and ordered as their keys are."""
    _, index, inverse, counts = find_unique(keys, (True, *wanted[1:]), *options)
    return items[index], index, inverse, counts


def find_unique(
    items: Array, wanted: _Wanted = (False, False, False), equal_nan: bool = True, sort: bool = True
) -> tuple[Any, ...]:
    """Return the values, the index, the inverse and the counts. The unwanted ones may be None."""
    if _core.is_ordered(items):
        return _core.unique(items, *wanted, equal_nan, sort)
    if items.dtype.kind == "T":
        return find_unique_by(_ranks_of_strings(items), items, wanted, equal_nan, sort)
    if items.dtype.kind in "SU" and items.size and items.itemsize:
        # A string sorts as the row of its bytes or code points does.
        unit = np.dtype("u1" if items.dtype.kind == "S" else f"{items.dtype.byteorder}u4")
        table = items[..., None].view(unit).reshape(len(items), -1)
        values, *others = _core.unique(table, *wanted, equal_nan, sort)
        return values.view(items.dtype).reshape(-1, *items.shape[1:]), *others
    axis = 0 if items.ndim == 2 else None
    if sort and not any(wanted):
        return np.unique(items, axis=axis, equal_nan=equal_nan), None, None, None
    values, index, inverse, counts = np.unique(items, True, True, True, axis, equal_nan=equal_nan)
    inverse = inverse.reshape(-1)  # NumPy 2.0.0 gives a column for rows
    if sort:
        return values, index, inverse, counts
    order = np.argsort(index)
    return values[order], index[order], np.argsort(order)[inverse], counts[order]
