"""NumPy's comparison operators, with packed bits for a result."""

import math
import operator
from typing import Any

import numpy as np

from .. import _core
from .._checks.dtypes import PYTHON_SCALARS
from .._core import EQUAL, GREATER, GREATER_EQUAL, LESS, LESS_EQUAL, NOT_EQUAL
from .._types import Array, DType

COMPARISONS = {
    "<": LESS,
    "<=": LESS_EQUAL,
    ">": GREATER,
    ">=": GREATER_EQUAL,
    "==": EQUAL,
    "!=": NOT_EQUAL,
}
_OPERATORS = {
    LESS: operator.lt,
    LESS_EQUAL: operator.le,
    GREATER: operator.gt,
    GREATER_EQUAL: operator.ge,
    EQUAL: operator.eq,
    NOT_EQUAL: operator.ne,
}
_RANGES = {code: (np.iinfo(code).min, np.iinfo(code).max) for code in np.typecodes["AllInteger"]}
_RANGES["?"] = (0, 1)
_FLOATS = "efd"
_NUMPYS = (np.ndarray, np.generic)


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
    lowest, highest = _RANGES[dtype.char]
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
        return _for_integers(dtype, comparison, b) if code in _RANGES else None
    if not isinstance(b, _NUMPYS) or b.ndim:
        return None
    if b.dtype is dtype and (code in _RANGES or code in _FLOATS):
        return comparison, b
    if code in "Mm":
        if b.dtype.char != code or not np.can_cast(b.dtype, dtype):
            return None
        return comparison, np.asarray(b)  # NumPy 2.0 scales a scalar NaT as if it were a number
    if b.dtype.char not in _RANGES and b.dtype.char not in _FLOATS:
        return None
    if code not in _FLOATS:
        return _for_integers(dtype, comparison, b.item()) if code in _RANGES else None
    value = b.astype(np.promote_types(dtype, b.dtype)).item()
    with np.errstate(all="ignore"):
        near = float(dtype.type(value))
    return _beside(comparison, near, value, math.nan)


def compare(a: Array, comparison: int, b: Any) -> _core.Bits:
    """``b`` is a scalar, or an array that broadcasts to ``a``."""
    dtype = a.dtype
    if restated := _restated(dtype, comparison, b):
        item = np.array(restated[1], dtype if dtype.isnative else dtype.newbyteorder())
        return _core.compare(a, restated[0], item)
    return _core.pack(np.asarray(_OPERATORS[comparison](a, b), bool))
