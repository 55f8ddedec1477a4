"""NumPy's comparison operators, with packed bits for a result."""

import math
import operator
from fractions import Fraction
from typing import Any

import numpy as np

from ... import _core
from ..._checks.dtypes import PYTHON_SCALARS
from ..._core import EQUAL, GREATER, GREATER_EQUAL, LESS, LESS_EQUAL, NOT_EQUAL
from ..._interop.fitting import RANGES, fitted
from ..._types import INT64_MAX, Array, DType

OPERATORS = {
    LESS: operator.lt,
    LESS_EQUAL: operator.le,
    GREATER: operator.gt,
    GREATER_EQUAL: operator.ge,
    EQUAL: operator.eq,
    NOT_EQUAL: operator.ne,
}
_FLOATS = "efd"
_COUNTS = {int, bool, *[np.dtype(code).type for code in np.typecodes["Integer"]]}
_NUMPYS = (np.ndarray, np.generic)
# The length of each unit of time: in attoseconds, or for those of the calendar, in months.
_MONTHS = {"Y": 12, "M": 1}
_ATTOSECONDS = {unit: 1000**k for k, unit in enumerate(["as", "fs", "ps", "ns", "us", "ms", "s"])}
_ATTOSECONDS |= {u: n * 10**18 for u, n in {"m": 60, "h": 3600, "D": 86400, "W": 604800}.items()}


def _beside(comparison: int, near: Any, value: Any, lowest: Any) -> tuple[int, Any]:
    """Restate a comparison with ``value`` for ``near``, where no item lies between the two.

    No item is below ``lowest``.
    """
    if near == value:
        return comparison, near
    if comparison in (EQUAL, NOT_EQUAL) or value != value:
        if lowest != lowest:
            return comparison, lowest
        return GREATER_EQUAL if comparison == NOT_EQUAL else LESS, lowest
    if comparison in (LESS, LESS_EQUAL):
        return LESS_EQUAL if near < value else LESS, near
    return GREATER if near < value else GREATER_EQUAL, near


def _for_integers(dtype: DType, comparison: int, value: float) -> tuple[int, Any] | None:
    lowest, highest = RANGES[dtype.char]
    if type(value) is not float:
        if lowest <= value <= highest:
            return comparison, value
        if dtype.char == "?":
            return None  # NumPy may refuse it
    elif dtype.itemsize == 8 and 2**53 <= abs(value) < math.inf:
        return None  # NumPy rounds the items, so several can equal it
    near = math.floor(min(max(lowest, value), highest))
    return _beside(comparison, near, value, lowest)


def _restated(dtype: DType, comparison: int, b: Any) -> tuple[int, Any] | None:
    """Return a comparison with an item of ``dtype`` that has the same answers, if there is one."""
    code = dtype.char
    if type(b) in PYTHON_SCALARS:
        if type(b) is complex:
            return None
        if code in _FLOATS:
            return comparison, b
        return _for_integers(dtype, comparison, b) if code in RANGES else None
    if not isinstance(b, _NUMPYS) or b.ndim:
        return None
    if b.dtype is dtype and (code in RANGES or code in _FLOATS):
        return comparison, b
    if b.dtype.char not in RANGES and b.dtype.char not in _FLOATS:
        return None
    if code not in _FLOATS:
        return _for_integers(dtype, comparison, b.item()) if code in RANGES else None
    value = b.astype(np.promote_types(dtype, b.dtype)).item()
    with np.errstate(all="ignore"):
        near = float(dtype.type(value))
    return _beside(comparison, near, value, math.nan)


def _exact(times: Array) -> Any:
    """Return Python's integers, in attoseconds or for a calendar's durations in months, or NaN."""
    unit, multiple = np.datetime_data(times.dtype)
    counts = np.atleast_1d(times).astype(np.int64).astype(object) * multiple
    if unit in _MONTHS and times.dtype.kind == "M":
        months = counts * _MONTHS[unit]  # the calendar repeats every 4800 months, or 146097 days
        days = (months % 4800).astype(np.int64).astype("M8[M]").astype("M8[D]").astype(np.int64)
        counts, unit = months // 4800 * 146097 + days, "D"
    counts *= _MONTHS.get(unit) or _ATTOSECONDS.get(unit, 1)
    return np.where(np.isnat(times), math.nan, counts.reshape(times.shape))


def _with_numpy(a: Array, comparison: int, b: Any) -> _core.Bits:
    _core.check_memory(a.size)
    return _core.pack(np.asarray(OPERATORS[comparison](a, b), bool))


def _compare_times(a: Array, comparison: int, b: Array, has_nat: bool) -> _core.Bits:
    """NumPy brings both to the finer unit, in which a far-off time wraps round."""
    unit, multiple = np.datetime_data(a.dtype)
    if not b.ndim and has_nat and b.dtype == a.dtype and a.dtype.isnative:
        return _core.compare(a, comparison, b)
    is_calendar = b.dtype.kind == "m" and np.datetime_data(b.dtype)[0] not in _ATTOSECONDS
    if not b.ndim and unit in _ATTOSECONDS and not is_calendar:
        value, lowest = _exact(b).item(), -INT64_MAX if has_nat else -INT64_MAX - 1
        value = value if value != value else Fraction(value, multiple * _ATTOSECONDS[unit])
        near = math.floor(min(max(lowest, value), INT64_MAX))
        if value != value or (near != value and comparison in (EQUAL, NOT_EQUAL)):
            return _core.compare(a, comparison, np.array("NaT", a.dtype.newbyteorder("=")))
        comparison, near = _beside(comparison, near, value, lowest)
        items = a if has_nat else a.view(np.int64)
        return _core.compare(items, comparison, np.array(near).view(items.dtype.newbyteorder("=")))
    try:
        common = np.promote_types(a.dtype, b.dtype)
        a, b = fitted(a, common, "a"), fitted(b, common, "b")
    except (OverflowError, ValueError):
        a, b = _exact(a), _exact(b)
    with np.errstate(invalid="ignore"):
        return _with_numpy(a, comparison, b)


def compare(a: Array, comparison: int, b: Any, has_nat: bool = True) -> _core.Bits:
    """``b`` is a scalar, or an array that broadcasts to ``a``.

    Without ``has_nat``, the least int64 is a time like any other in ``a``.
    """
    dtype = a.dtype
    if dtype.kind == "m" and type(b) in _COUNTS and abs(int(b)) <= INT64_MAX:
        b = np.array(b, np.int64).view(dtype.newbyteorder("="))  # NumPy deprecates a bare count
    if dtype.kind in "Mm" and isinstance(b, _NUMPYS) and b.dtype.kind == dtype.kind:
        return _compare_times(a, comparison, np.asarray(b), has_nat)
    if not (type(b) is np.ndarray and b.ndim) and (restated := _restated(dtype, comparison, b)):
        item = np.array(restated[1], dtype if dtype.isnative else dtype.newbyteorder())
        return _core.compare(a, restated[0], item)
    return _with_numpy(a, comparison, b)
