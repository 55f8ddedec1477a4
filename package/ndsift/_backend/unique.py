"""The distinct items of a 1-D array, or the distinct rows of a 2-D one."""

from typing import Any

import numpy as np

from .. import _core
from .._types import Array

_Wanted = tuple[bool, bool, bool]


def find_unique(
    items: Array, wanted: _Wanted = (False, False, False), equal_nan: bool = True, sort: bool = True
) -> tuple[Any, ...]:
    """Return the values, the index, the inverse and the counts. The unwanted ones may be None."""
    if _core.is_ordered(items):
        return _core.unique(items, *wanted, equal_nan, sort)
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
    if sort:
        return values, index, inverse, counts
    order = np.argsort(index)
    return values[order], index[order], np.argsort(order)[inverse], counts[order]
