"""Element-wise functions, which hand NumPy the items of broadcast operands."""

from typing import Any

import numpy as np

from .. import _core
from .._checks.dtypes import PYTHON_SCALARS
from .._interop import labels
from .._interop.fitting import fitted
from .._interop.libraries import is_column
from .._interop.tensor_view import note_write
from .._interop.times import as_numpy_time
from .._ops.masks import compare
from .._ragged_layout import Layout
from .._types import Array, DType
from .assignment import items_of_target, require_writable
from .broadcast import broadcast
from .storage import Storage, operand, stored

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


def with_numpy_times(items: Array, dtype: DType, name: str) -> Array:
    """Beside Python's or pandas' times, NumPy would turn nanoseconds into plain integers."""
    if items.dtype.kind != "O" or dtype.kind not in "Mm":
        return items
    times = [as_numpy_time(each, dtype, name) for each in items.flat]
    return np.array(times, None if times else dtype).reshape(items.shape)


def _in_one_unit(items: dict[str, Array]) -> dict[str, Array]:
    """NumPy would convert times to the finest unit too, but let those that do not fit wrap."""
    dtypes = [each.dtype for each in items.values()]
    return {
        name: fitted(each, np.result_type(*[d for d in dtypes if d.kind == each.dtype.kind]), name)
        if each.dtype.kind in "Mm"
        else each
        for name, each in items.items()
    }


def apply(
    function: Any, given: dict[str, Any], outs: tuple[Any, ...], keywords: Any
) -> list[Layout]:
    """Call a function on the items of named operands. Python's scalars are passed as they are."""
    arrays = {name: operand(x, name) for name, x in given.items() if type(x) not in PYTHON_SCALARS}
    if not any(x.levels for x in arrays.values()) or not all(isinstance(x, Storage) for x in outs):
        raise TypeError(
            "a Ragged must be among the operands that broadcast, and any out must be one"
        )
    if any(map(is_column, given.values())):
        labels.require_broadcast_alike({name: (given[name], x) for name, x in arrays.items()})
    rows, operands = broadcast(arrays)
    items = {each.name: each.items(range(len(rows.values))) for each in operands}
    times = [each.dtype for each in items.values() if each.dtype.kind in "Mm"]
    if times:
        items = {name: with_numpy_times(each, times[0], name) for name, each in items.items()}
    flat = list((given | items).values())
    if outs:
        keywords["out"] = tuple(items_of_target(stored(out), rows, "out") for out in outs)
        for values in [stored(out).values for out in outs]:
            require_writable(values)
            note_write(values)
    # Our comparison is exact for times in any pair of units, and threaded beside a scalar.
    is_ours = times or (rows.values.size >= _LARGE and 0 in map(np.ndim, flat))
    if is_ours and function in _COMPARISONS and not keywords:
        swapped = np.ndim(flat[0]) == 0
        a = np.broadcast_to(flat[swapped], rows.values.shape)
        if a.dtype.kind in "biufMm":
            mask = compare(a, _COMPARISONS[function][swapped], flat[not swapped])
            return [rows.with_values(np.asarray(mask))]
    if times:
        flat = list((given | _in_one_unit(items)).values())
    results = pooled_if_large(rows.values.size, function, *flat, **keywords)
    return [rows.with_values(each) for each in (results if type(results) is tuple else [results])]
