"""Single values, such as ``fill_value``, in a dtype that another argument sets."""

from numbers import Integral
from typing import Any

import numpy as np

from .._checks.dtypes import native, stands_for
from .._types import Array, DType
from .read import as_array, is_instance


def as_item(value: Any, dtype: DType, name: str) -> Array:
    """Return one item of ``dtype``. Floats may round; any other change of value is refused."""
    if stands_for(dtype):
        from .tensors import converted

        wider = np.dtype(np.complex64 if "complex" in str(dtype) else np.float32)
        return converted(as_item(value, wider, name), dtype)
    if type(value) is not int and _is_device_array(value):
        value = value.tolist()
    item = np.zeros((), dtype)
    if type(value) is int and value == 0:
        return item  # the dtype's own zero, such as ""
    if dtype.kind == "O":
        item[()] = value
        return item
    if dtype.names is not None:
        _fill_record(item, dtype.names, value, name)
        return item
    given = native(_single(as_array(value, name), name))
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
        else:
            kept = dtype.kind not in "SUMm" or _same_label_or_time(item, given)
    if not kept:
        error = OverflowError if numeric and isinstance(value, Integral) else ValueError
        raise error(f"{name} = {value!r} does not fit dtype {dtype}")
    return item


def _is_device_array(value: Any) -> bool:
    return is_instance(value, "torch", "Tensor") or is_instance(value, "cupy", "ndarray")


def scalar_as(value: Any, dtype: DType, name: str) -> Array:
    """Return a Python scalar in the dtype that it was promoted to."""
    if dtype.names:
        return as_item(value, dtype, name)
    try:
        return np.array(value, dtype)
    except OverflowError:
        raise OverflowError(f"{name} = {value} does not fit the result's dtype {dtype}") from None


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
            cells[at] = as_item(part[at] if at else part, cells.dtype, f"{name}[{field!r}]")[()]


def _single(given: Array, name: str) -> Array:
    if given.ndim:
        raise ValueError(f"{name} must be a single value, not of shape {given.shape}")
    return given
