"""Whether a value fits the dtype whose gaps it is to fill."""

from datetime import date, timedelta
from numbers import Integral
from typing import Any

import numpy as np

from .._checks.dtypes import native
from .._types import Array, DType
from .refused import refuse_lossy


def as_numpy_time(value: Any, dtype: DType, name: str) -> Any:
    """Return Python's or pandas' time as NumPy's, if it is to stand among times of ``dtype``."""
    if dtype.kind not in "Mm" or not isinstance(value, date | timedelta):
        return value
    if value != value:  # pandas has one NaT for both kinds
        return dtype.type("NaT")
    if getattr(value, "tzinfo", None):
        raise TypeError(f"{name} has a time zone, but dtype {dtype} has none")
    if hasattr(value, "to_numpy"):  # NumPy's own conversion would drop the nanoseconds
        return value.to_numpy()
    return np.datetime64(value) if isinstance(value, date) else np.timedelta64(value)


def fitted(value: Any, dtype: DType, name: str) -> Array:
    """Return one item of ``dtype``. Floats may round; any other change of value is refused."""
    item = np.zeros((), dtype)
    if type(value) is int and value == 0:
        return item  # the dtype's own zero, such as ""
    if dtype.kind == "O":
        item[()] = value
        return item
    if dtype.names is not None:
        _fill_record(item, dtype.names, value, name)
        return item
    refuse_lossy(value, name)
    given = native(_single(np.asarray(as_numpy_time(value, dtype, name)), name))
    numeric = dtype.kind in "biufc" or dtype.type.__name__ == "bfloat16"
    try:
        with np.errstate(invalid="ignore", over="raise"):
            item[()] = given.real if numeric and dtype.kind != "c" else given
    except (TypeError, ValueError, ArithmeticError):
        kept = False
    else:
        if numeric:
            exact = item.item() == given.item() if dtype.kind in "biu" else True
            kept = exact and given.dtype.kind not in "SUTMm" and value is not None
            kept = kept and (dtype.kind == "c" or given.imag == 0)
        elif value is None and dtype.kind in "SUT":
            kept = item.item() is None
        else:
            kept = dtype.kind not in "SUMm" or _same_label_or_time(item, given)
    if not kept:
        error = OverflowError if numeric and isinstance(value, Integral) else ValueError
        raise error(f"{name} = {value!r} does not fit dtype {dtype}")
    return item


def _same_label_or_time(item: Array, given: Array) -> bool:
    exact = given.astype(item.dtype.kind if item.dtype.kind in "SU" else item.dtype.char + "8")
    return bool(item == exact or exact != exact)


def _fill_record(item: Array, fields: tuple[str, ...], value: Any, name: str) -> None:
    """Each field takes its part of a tuple or a record, or else the one value."""
    if isinstance(value, np.ndarray | np.void) and value.dtype.names:
        record: Any = _single(np.asarray(value), name)[()]
        value = tuple(record)
    parts = value if isinstance(value, tuple) else (value,) * len(fields)
    if len(parts) != len(fields):
        raise ValueError(f"{name} = {value!r} does not fit dtype {item.dtype}")
    for field, part in zip(fields, parts, strict=True):
        cells = item[field]
        if cells.ndim:
            part = part if isinstance(part, np.ndarray) else np.array(part, object)
            part = np.broadcast_to(part, cells.shape)
        for at in np.ndindex(cells.shape):
            cells[at] = fitted(part[at] if at else part, cells.dtype, f"{name}[{field!r}]")[()]


def _single(given: Array, name: str) -> Array:
    if given.ndim:
        raise ValueError(f"{name} must be a single value, not of shape {given.shape}")
    return given
