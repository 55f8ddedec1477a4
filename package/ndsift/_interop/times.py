"""Python's and pandas' times as NumPy's."""

from datetime import date, timedelta
from typing import Any

import numpy as np

from .._types import Array, DType

FINE_UNITS = ("ns", "ps", "fs", "as")


def as_numpy_time(value: Any, dtype: DType, name: str, in_utc: bool = False) -> Any:
    """Return a time as NumPy's if it is to stand among times of ``dtype``, and else ``value``."""
    if dtype.kind not in "Mm" or not isinstance(value, date | timedelta):
        return value
    if value != value:  # pandas has one NaT for both kinds
        return np.array("NaT", dtype)[()]
    time: Any = value
    is_zoned = getattr(time, "tzinfo", None) is not None
    if is_zoned and not in_utc:
        raise TypeError(f"{name} has a time zone, but dtype {dtype} has none; convert one of them")
    if hasattr(time, "to_numpy"):  # NumPy's own conversion would drop the nanoseconds
        return time.to_numpy()
    if is_zoned:
        return np.datetime64(time.replace(tzinfo=None)) - np.timedelta64(time.utcoffset())
    if isinstance(value, date):
        return np.datetime64(value)
    for unit in "us", "ms", "s":  # NumPy's own conversion wraps the longest durations
        count, rest = divmod(value, np.timedelta64(1, unit).item())
        if not rest and abs(count) < 2**63:
            return np.timedelta64(count, unit)
    raise OverflowError(f"{name} = {value!r} does not fit any of NumPy's units; round it first")


def from_text(text: Array, dtype: DType) -> Array:
    """Have NumPy read dates in the unit that their digits need. A duration is a bare count."""
    if dtype.kind == "m":
        return text.astype(dtype)
    times = text.astype("M8")
    unit = np.datetime_data(times.dtype)[0]
    if unit == "generic":  # all are NaT, and NumPy deprecates times without a unit
        return text.astype(dtype)
    if unit in FINE_UNITS:
        # A date that is too far off for so fine a unit wraps round.
        wrapped = times.astype("M8[ms]").view(np.int64) != text.astype("M8[ms]").view(np.int64)
        if wrapped.any():
            raise ValueError(f"{text} is out of bounds for {times.dtype}; give it fewer digits")
    return times
