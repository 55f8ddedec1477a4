"""Who answers a comparison: the kernels for numbers and times, and otherwise the column's owner."""

from datetime import date, datetime, timedelta
from operator import eq, ne
from typing import Any

import numpy as np

from .._checks.dtypes import PYTHON_SCALARS
from .._types import DType
from .columns import Kind, Operator, kind_of_dtype
from .items import beside
from .libraries import is_instance, is_pandas, is_xarray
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
    return "numbers" if type(value) in PYTHON_SCALARS else "other"


class Operand:
    def __init__(self, value: Any) -> None:
        self.value = value.data if is_xarray(value) else value
        self.column = column_of(self.value)
        self.kind = self.column.kind if self.column else _kind(self.value)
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
    if a.column and is_instance(a.column.source, "pyarrow", "ChunkedArray"):
        return as_array(b, "b")[()] if a.kind == "numbers" and b.is_valid else b
    return b.as_py()


def owners_answer(a: Operand, operator: Operator, b: Operand) -> Any:
    """Return the bools that the library of ``a`` gives, or None if it is not to be asked."""
    if "categories" in (a.kind, b.kind) and operator not in (eq, ne) and not _asks_owner(a, b):
        raise TypeError(
            "categories may have a declared order, which NumPy's operators would ignore; "
            "pass their own comparison to Mask, as in Mask(a < b)"
        )
    if not _asks_owner(a, b):
        return None
    try:
        other = b.column.source if b.column else b.value
        return a.column.compare(operator, other) if a.column else operator(a.value, other)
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
    if a.kind in ("opaque", "untyped") or not (is_scalar or type(a.column) is type(b.column)):
        return False
    if a.kind in ("dates", "times") and (isinstance(b.value, str) or a.kind != b.kind == "times"):
        return is_pandas(a.value)  # which reads more spellings, and keeps dates and times apart
    return a.kind != b.kind or a.kind == "dates" or a.kind not in _EXACT


def beside_items(value: Any, owner: Any, dtype: DType, in_utc: bool) -> Any:
    """Return a single value in the form that compares with items of ``dtype``."""
    if isinstance(value, str) and dtype.kind == "M":
        return from_text(np.array(value), dtype)
    if isinstance(value, date | timedelta):
        return as_numpy_time(value, dtype, "b", in_utc)
    return beside(value, owner, dtype, "b")
