"""The whole of the commonest calls on NumPy arrays, most in one step of the binding.

Picking, reading and checking would take longer than their small kernels. A shortcut words no error:
it declines any call but the plainest, which the definition then makes in full.
"""

from typing import Any

from numpy import ndarray

from ... import _core
from ..._checks.groups import OPS, result_dtype
from ..._interop.items import as_item
from ..._types import ABSENT, INT64_MAX, Array
from .groups import ALWAYS_IN_KERNEL

arg_extremum = _core.arg_extremum_shortcut
bincount = _core.bincount_shortcut
boolean_mask = _core.boolean_mask_shortcut
compare = _core.compare_shortcut
count_nonzero = _core.count_nonzero_shortcut
extremum_coords = _core.extremum_coords_shortcut
put_masked = _core.put_masked_shortcut
repeat = _core.repeat_shortcut


def group_reduce(values: Array, keys: Any, op: Any, ngroups: Any, empty: Any) -> Array | None:
    """For one op, a vector of keys and a given number of groups."""
    if not (
        type(keys) is ndarray
        and type(op) is str
        and type(ngroups) is int
        and (empty is ABSENT or type(empty) in (int, float))
        and op in OPS
        and 0 <= ngroups <= INT64_MAX
        and keys.dtype.kind in "iu"
        and values.dtype.char in ALWAYS_IN_KERNEL
        and keys.ndim == 1
        and keys.shape == values.shape[:1]
    ):
        return None
    dtype = result_dtype(op, values.dtype)
    fill = None if empty is ABSENT or op == "count" else as_item(empty, dtype, "empty")
    result = _core.empty((ngroups, *values.shape[1:]), dtype)
    try:
        first_empty = _core.group_reduce(values, [keys], None, (op,), (fill,), [result])
    except _core.OutOfBounds:
        return None
    return result if first_empty < 0 or fill is not None else None
