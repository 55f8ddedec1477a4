"""Fills and assigned values, in a dtype that another argument sets."""

from typing import Any

import numpy as np

from .._checks.dtypes import PYTHON_SCALARS, stands_for
from .._types import SEQUENCES, Array, DType
from .fitting import fitted, fitted_item, only_rounded, require_kept, surely_fits
from .libraries import is_column, is_instance, is_xarray
from .read import as_array
from .times import FINE_UNITS, as_numpy_time

_READ_BY_NUMPY = frozenset([*PYTHON_SCALARS, str, bytes, np.ndarray])


def as_item(value: Any, dtype: DType, name: str) -> Array:
    """Return one value of any library, such as a fill, as a 0-d array of ``dtype``."""
    if type(value) is int and value == 0:
        return np.zeros((), dtype)
    if is_instance(value, "torch", "Tensor") or is_instance(value, "cupy", "ndarray"):
        value = value.tolist()
    if dtype.kind != "O":
        value = as_items(value, dtype, name)
    return fitted_item(value, dtype, name)


def as_items(values: Any, dtype: DType, name: str) -> Array:
    """Return what is assigned to an array of ``dtype``: one value, nested lists or an array.

    The dtype decides how ``values`` is read, as in NumPy, so a tuple is one record among records.
    """
    if surely_fits(values, dtype):
        return np.array(values, dtype)
    own = values.dtype if type(values) is np.ndarray else None
    if (stands_for(dtype) or (own is not None and stands_for(own))) and own != dtype:
        from .tensors import converted

        wider = np.dtype(np.complex64 if "complex" in f"{dtype}{own}" else np.float32)
        if stands_for(dtype):
            wide = as_items(values, wider, name)
            narrow = converted(wide, dtype)
            require_kept(wide, wide, only_rounded(wide, converted(narrow, wider)), dtype, name)
            return narrow
        values = converted(values, wider)
    is_list = isinstance(values, SEQUENCES)
    if (
        type(values) in _READ_BY_NUMPY
        or isinstance(values, np.generic)
        or (is_list and dtype.names)
    ):
        return fitted(values, dtype, name)
    if is_list and dtype.kind == "O":
        return np.array(values, object)
    given = as_array(values, name, "anything")
    if is_list and given.dtype.kind not in ("biufc" if dtype.kind in "fc" else "biuSO"):
        # Finding one dtype for all of the list may have changed some of its items.
        items = [as_items(each, dtype, f"{name}[{at}]") for at, each in enumerate(values)]
        return np.array(items, dtype)
    return fitted(given, dtype, name)


def beside(value: Any, other: Any, dtype: DType, name: str) -> Any:
    """Return a single value as the library of ``other``, whose items have ``dtype``, takes it.

    NumPy would make objects of times and of None, and would drop the NULs at the end of a string.
    """
    is_owned = is_column(other) or is_xarray(other)
    if is_owned and dtype.kind in "OT" and isinstance(value, str | bytes):
        return np.array(value, dtype if isinstance(value, str) else object)
    if is_owned and value is None and dtype.kind in "Mm":
        return np.array("NaT", dtype)
    # As objects, times in a unit finer than Python's would be plain integers.
    is_fine = dtype.kind in "Mm" and np.datetime_data(dtype)[0] in FINE_UNITS
    is_time = is_owned or is_fine or hasattr(value, "to_numpy")
    return as_numpy_time(value, dtype, name) if is_time else value
