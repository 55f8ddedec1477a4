"""Ufuncs, which hand NumPy the items of broadcast operands."""

from typing import Any

import numpy as np

from .. import _core
from .._interop.times import as_numpy_time
from .._ops.masks import compare
from .._ragged_layout import Layout
from .._types import Array, DType
from .assignment import items_of_target, note_write
from .broadcast import broadcast

# Each comparison's spelling, and its spelling with the operands swapped.
_COMPARISONS: dict[Any, Any] = {
    np.less: ("<", ">"),
    np.less_equal: ("<=", ">="),
    np.greater: (">", "<"),
    np.greater_equal: (">=", "<="),
    np.equal: ("==", "=="),
    np.not_equal: ("!=", "!="),
}
# With fewer items than this, neither threads nor reused memory pay for the extra call.
_LARGE = 2**17


def pooled_if_large(size: int, function: Any, /, *args: Any, **keywords: Any) -> Any:
    """Have NumPy make a large result in memory that is reused, which spares it fresh pages."""
    if size < _LARGE:
        return function(*args, **keywords)
    return _core.pooled(function, *args, **keywords)


def _with_numpy_times(items: Array, dtype: DType, name: str) -> Array:
    """Beside Python's or pandas' times, NumPy would turn nanoseconds into plain integers."""
    if items.dtype.kind != "O":
        return items
    times = [as_numpy_time(each, dtype, name) for each in items.flat]
    return np.array(times, None if times else dtype).reshape(items.shape)


def apply(
    ufunc: Any, given: dict[str, Any], arrays: dict[str, Layout], outs: list[Layout], keywords: Any
) -> list[Layout]:
    """``given`` names all operands, and ``arrays`` holds those that are not Python scalars."""
    rows, operands = broadcast(arrays)
    items = {each.name: each.items(range(len(rows.values))) for each in operands}
    times = [each.dtype for each in items.values() if each.dtype.kind in "Mm"]
    if times:
        items = {name: _with_numpy_times(each, times[0], name) for name, each in items.items()}
    flat = list((given | items).values())
    if outs:
        keywords["out"] = tuple(items_of_target(out, rows, "out") for out in outs)
        for out in outs:
            note_write(out.values)
    # Our comparison is exact for times in any pair of units, and threaded beside a scalar.
    is_ours = times or (rows.values.size >= _LARGE and 0 in map(np.ndim, flat))
    if is_ours and ufunc in _COMPARISONS and not keywords:
        swapped = np.ndim(flat[0]) == 0
        a = np.broadcast_to(flat[swapped], rows.values.shape)
        if a.dtype.kind in "biufMm":
            mask = compare(a, _COMPARISONS[ufunc][swapped], flat[not swapped])
            return [rows.with_values(np.asarray(mask))]
    results = pooled_if_large(rows.values.size, ufunc, *flat, **keywords)
    return [rows.with_values(each) for each in (results if type(results) is tuple else [results])]
