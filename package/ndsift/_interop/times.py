"""Python's and pandas' times as NumPy's."""

from datetime import date, timedelta
from typing import Any

import numpy as np

from .._types import Array, DType


def as_numpy_time(value: Any, dtype: DType, name: str) -> Any:
    """Return a time as NumPy's if it is to stand among times of ``dtype``, and else ``value``."""
    if dtype.kind not in "Mm" or not isinstance(value, date | timedelta):
        return value
    if value != value:  # pandas has one NaT for both kinds
        return np.array("NaT", dtype)[()]
    if getattr(value, "tzinfo", None):
        raise TypeError(f"{name} has a time zone, but dtype {dtype} has none; convert one of them")
    if hasattr(value, "to_numpy"):  # NumPy's own conversion would drop the nanoseconds
        return value.to_numpy()
    if isinstance(value, date):
        return np.datetime64(value)
    return np.timedelta64(value // timedelta.resolution, "us")  # NumPy's own would wrap


def from_text(text: Array, dtype: DType) -> Array:
    """Have NumPy read times in the unit that their digits need."""
    times = text.astype(dtype.char + "8")
    if dtype.kind == "M" and np.datetime_data(times.dtype)[0] in ("ns", "ps", "fs", "as"):
        # A date that is too far off for so fine a unit wraps round.
        wrapped = times.astype("M8[ms]").view(np.int64) != text.astype("M8[ms]").view(np.int64)
        if wrapped.any():
            raise ValueError(f"{text} is out of bounds for {times.dtype}; give it fewer digits")
    return times
