"""Single values, such as ``fill_value``, in a dtype that another argument sets."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

import numpy as np

from .._checks.dtypes import PYTHON_SCALARS, stands_for
from .._types import Array, DType
from .fills import as_numpy_time, fitted
from .libraries import is_column, is_instance, is_pandas, is_xarray
from .read import as_array


def as_item(value: Any, dtype: DType, name: str) -> Array:
    if stands_for(dtype):
        from .tensors import converted

        wider = np.dtype(np.complex64 if "complex" in str(dtype) else np.float32)
        return converted(as_item(value, wider, name), dtype)
    if type(value) not in PYTHON_SCALARS:
        if is_instance(value, "torch", "Tensor") or is_instance(value, "cupy", "ndarray"):
            value = value.tolist()
        elif dtype.kind not in "OV":
            given = as_array(value, name, "anything")
            value = value if isinstance(value, str | bytes) or given.dtype.hasobject else given[()]
    return fitted(value, dtype, name)


def beside(value: Any, other: Any, read: Callable[[Any, str], Any], names: tuple[str, str]) -> Any:
    """Return a time or None as the library of ``other``, an array of times, would take it.

    NumPy makes objects of both, and so turns nanoseconds into plain integers.
    """
    if value is not None and not isinstance(value, date | timedelta):
        return value
    is_owned = is_column(other) or is_xarray(other)
    if not (is_owned or (hasattr(value, "to_numpy") and hasattr(other, "dtype"))):
        return value
    dtype = read(other, names[1]).dtype
    is_missing = value is None and dtype.kind in "Mm"
    return dtype.type("NaT") if is_missing else as_numpy_time(value, dtype, names[0])


def compared_with(value: Any, other: Any, dtype: DType, name: str) -> Any:
    """Return a time, or a string that spells one, in a form that compares with ``other``."""
    if isinstance(value, str) and is_pandas(other):
        from . import pandas

        value = pandas.parsed(value, other.dtype)
    if isinstance(value, str) and dtype.kind in "Mm":
        return dtype.type(value)
    return as_numpy_time(value, dtype, name)


def scalar_as(value: Any, dtype: DType, name: str) -> Array:
    """Return a Python scalar in the dtype that it was promoted to."""
    if dtype.names:
        return as_item(value, dtype, name)
    try:
        return np.array(value, dtype)
    except OverflowError:
        raise OverflowError(f"{name} = {value} does not fit the result's dtype {dtype}") from None
