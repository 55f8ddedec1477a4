"""pandas series, indexes and extension arrays."""

from typing import Any

import numpy as np
import pandas as pd

from .._ragged_layout import Layout
from .._types import Array
from . import columns
from .columns import Request
from .libraries import null_types


def has_lists(value: Any) -> bool:
    if not isinstance(value.dtype, pd.ArrowDtype):
        return False
    from . import arrow

    return arrow.has_lists(value.dtype.pyarrow_dtype)


def objects(value: Any) -> list[Any]:
    """Return a column of objects, with None for each spelling of a missing one."""
    return list(np.where(np.asarray(pd.isna(value)), np.array(None), np.asarray(value)))


def parsed(text: str, kind: Any) -> Any:
    """Return what a string stands for beside a column of this dtype."""
    if isinstance(kind, pd.PeriodDtype):
        return pd.Period(text, kind.freq)
    if kind.kind == "M":
        time = pd.Timestamp(text)
        return time if time.tzinfo else time.tz_localize(getattr(kind, "tz", None))
    return pd.Timedelta(text) if kind.kind == "m" else text


def _items(array: Any, request: Request) -> Array:
    kind = array.dtype
    if isinstance(kind, pd.CategoricalDtype) and request.purpose == "order":
        return np.asarray(array.codes)
    if isinstance(kind, pd.DatetimeTZDtype) and request.purpose == "order":
        return np.asarray(array.tz_convert(None))
    if isinstance(kind, pd.PeriodDtype) and request.purpose == "order":
        return np.asarray(array.asi8).view("m8[s]")  # which has the same NaT
    # Another package's dtype may drop its meaning in a conversion, but not in its own scalars.
    if not type(kind).__module__.startswith("pandas"):
        return np.fromiter(array, object, len(array))
    return np.asarray(array, getattr(kind, "numpy_dtype", None))


def _has_own_nan(kind: Any) -> bool:
    """Whether a missing item is NaN or NaT, which are values, as they are in NumPy's dtypes."""
    if isinstance(kind, pd.SparseDtype):
        return kind.subtype.kind in "fcMm" and kind.fill_value is not pd.NA
    return isinstance(kind, pd.DatetimeTZDtype | pd.PeriodDtype)


def read(value: Any, request: Request) -> Layout:
    if isinstance(value.dtype, np.dtype) or type(value) is pd.arrays.NumpyExtensionArray:
        values = np.asarray(value)
        is_ranked = request.purpose == "order" and values.dtype == object
        if is_ranked and not null_types().isdisjoint(map(type, values)):
            request.allow_nulls()
        return columns.leaf(values)
    array = getattr(value, "array", value)
    if isinstance(array.dtype, pd.ArrowDtype):
        from . import arrow

        return arrow.read(array.__arrow_array__(), request)
    missing = np.asarray(array.isna())
    if _has_own_nan(array.dtype) or not missing.any():
        return columns.leaf(_items(array, request))
    request.allow_nulls()
    return columns.with_fills(_items(array[~missing], request), ~missing, request)
