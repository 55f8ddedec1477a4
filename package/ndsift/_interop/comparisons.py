"""Who answers a comparison: the kernels for numbers and times, and otherwise the column's owner."""

from datetime import date, datetime, timedelta
from numbers import Number
from operator import eq, ne
from typing import Any

import numpy as np

from .._types import DType
from .columns import Kind, Operator, kind_of_dtype
from .items import beside
from .libraries import is_instance, is_masked, is_pandas, is_xarray
from .owners import column_of, has_masked_items
from .read import as_array, is_one_value, unmasked
from .times import as_numpy_time, from_text

_EXACT = ("numbers", "dates", "times", "zoned times", "durations")


def _kind(value: Any) -> Kind:
    if isinstance(dtype := getattr(value, "dtype", None), np.dtype):
        return kind_of_dtype(dtype)
    if isinstance(value, date | timedelta) and value == value:
        if isinstance(value, datetime):
            return "zoned times" if value.tzinfo else "times"
        return "dates" if isinstance(value, date) else "durations"
    return "numbers" if isinstance(value, Number) else "other"


class Operand:
    """One side of a comparison, before any of its items is converted."""

    def __init__(self, value: Any) -> None:
        self.given = value
        self.value = value.data if is_xarray(value) else value
        self.column = column_of(self.value)
        self.kind = self.column.kind if self.column else _kind(self.value)
        self.source = self.column.source if self.column else self.value
        self.has_nat = self.column is None or self.column.has_nat

    def split_nulls(self) -> tuple[Any, Any]:
        """Return the items, and where they are valid, or None if they all are."""
        if has_masked_items(self.value) and not self.value.dtype.names:
            return unmasked(self.value), ~self.value.mask
        if self.column and self.kind in _EXACT and self.column.has_nulls():
            return self.column.split_nulls()
        return self.value, None


def as_scalar_for(a: Operand, b: Any) -> Any:
    """Unwrap a single value of one library, unless it is for that library's own operator."""
    if not is_instance(b, "pyarrow", "Scalar"):
        is_0d = a.column and getattr(b, "ndim", None) == 0 and not has_masked_items(b)
        return as_array(b, "b")[()] if is_0d else b
    is_arrows = is_instance(a.source, "pyarrow", "ChunkedArray") and a.kind != "numbers"
    if is_arrows and (a.kind not in _EXACT or b.type == a.source.type):
        return b
    return b.as_py() if getattr(b.type, "tz", None) or not b.is_valid else as_array(b, "b")[()]


def owners_answer(a: Operand, operator: Operator, b: Operand) -> Any:
    """Return the bools that the library of ``a`` gives, or None if it is not to be asked."""
    if not _asks_owner(a, b):
        if "categories" in (a.kind, b.kind) and operator not in (eq, ne):
            raise TypeError(
                "categories may have a declared order, which NumPy's operators would ignore; "
                "pass their own comparison to Mask, as in Mask(a < b)"
            )
        return None
    try:
        return a.column.compare(operator, b.source) if a.column else operator(a.value, b.source)
    except (TypeError, ValueError, OverflowError, MemoryError):
        raise
    except Exception as error:
        raise TypeError(f"a's own library cannot compare it with b; cast one: {error}") from error


def _asks_owner(a: Operand, b: Operand) -> bool:
    """The kernels compare numbers, and times, in any types or units. Not every owner does."""
    is_scalar = isinstance(b.value, np.generic) or is_instance(b.value, "pyarrow", "Scalar")
    is_scalar = is_scalar or (b.column is None and is_one_value(b.value))
    if a.column is None:  # a subclass may compare text in its own way
        return is_scalar and isinstance(a.value, np.ndarray) and a.value.dtype.kind in "SU"
    is_own = type(a.column) is type(b.column)
    if a.kind not in _EXACT and isinstance(b.value, list | np.ndarray):
        is_own = np.ndim(b.value) == 1 and not is_masked(b.value)
    if a.kind == "opaque" or not (is_scalar or (is_own and len(b.source) == len(a.source))):
        return False
    kinds = {a.kind, "times" if isinstance(b.value, str) else b.kind}
    if kinds <= {"dates", "times"} and a.kind != b.kind:
        return is_pandas(a.value)  # which reads more spellings, and keeps dates and times apart
    return a.kind != b.kind or a.kind == "dates" or a.kind not in _EXACT


def beside_items(value: Any, owner: Any, dtype: DType, in_utc: bool) -> Any:
    """Return a single value in the form that compares with items of ``dtype``."""
    if isinstance(value, str) and dtype.kind == "M":
        return from_text(np.array(value), dtype)
    if isinstance(value, date | timedelta):
        return as_numpy_time(value, dtype, "b", in_utc)
    return beside(value, owner, dtype, "b")
