"""Fills and assigned values, in a dtype that another argument sets."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

import numpy as np

from .._checks.dtypes import PYTHON_SCALARS, stands_for
from .._types import SEQUENCES, Array, DType
from .fitting import fitted, fitted_item
from .libraries import is_column, is_instance, is_pandas, is_xarray
from .read import as_array
from .times import as_numpy_time

_READ_BY_NUMPY = frozenset([*PYTHON_SCALARS, str, bytes, np.ndarray])


def as_item(value: Any, dtype: DType, name: str) -> Array:
    """Return one value of any library, such as a fill, as a 0-d array of ``dtype``."""
    if is_instance(value, "torch", "Tensor") or is_instance(value, "cupy", "ndarray"):
        value = value.tolist()
    if dtype.kind != "O" and (type(value) is not int or value):
        value = as_items(value, dtype, name)
    return fitted_item(value, dtype, name)


def as_items(values: Any, dtype: DType, name: str) -> Array:
    """Return what is assigned to an array of ``dtype``: one value, nested lists or an array.

    The dtype decides how ``values`` is read, as in NumPy, so a tuple is one record among records.
    """
    own = values.dtype if type(values) is np.ndarray else None
    if (stands_for(dtype) or (own is not None and stands_for(own))) and own != dtype:
        from .tensors import converted

        wider = np.dtype(np.complex64 if "complex" in f"{dtype}{own}" else np.float32)
        if stands_for(dtype):
            return converted(as_items(values, wider, name), dtype)
        values = converted(values, wider)
    is_list = isinstance(values, SEQUENCES)
    if type(values) in _READ_BY_NUMPY or (is_list and dtype.names):
        return fitted(values, dtype, name)
    if is_list and dtype.kind == "O":
        return np.array(values, object)
    given = as_array(values, name, "anything")
    if is_list and given.dtype.kind not in ("biufc" if dtype.kind in "fc" else "biuSO"):
        # Finding one dtype for all of the list may have changed some of its items.
        items = [as_items(each, dtype, f"{name}[{at}]") for at, each in enumerate(values)]
        return np.array(items, dtype)
    return fitted(given, dtype, name)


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


scalar_as = as_items
