"""The one check of whether values fit a dtype. Floats may round, and no other value may change."""

import math
from numbers import Integral
from typing import Any

import numpy as np

from .. import _core
from .._checks.dtypes import native, stands_for
from .._types import Array, DType
from .times import as_numpy_time, from_text

RANGES = {code: (np.iinfo(code).min, np.iinfo(code).max) for code in np.typecodes["AllInteger"]}
RANGES["?"] = (0, 1)
_LARGEST = {code: float(np.finfo(code).max) for code in "efdFD"}


def fitted_item(value: Any, dtype: DType, name: str) -> Array:
    """Return a fill as a 0-d array. The integer 0 stands for the dtype's own zero, such as ""."""
    if type(value) is int and value == 0:
        return np.zeros((), dtype)
    item = as_object(value) if dtype.kind == "O" else fitted(value, dtype, name)
    if item.ndim:
        raise ValueError(f"{name} must be a single value, not of shape {item.shape}")
    return item


def as_object(value: Any) -> Array:
    return np.fromiter([value], object).reshape(())


def fitted(value: Any, dtype: DType, name: str) -> Array:
    """Return one value, or a NumPy array, in ``dtype``. An array that has it is not copied."""
    if isinstance(value, np.ndarray):
        if value.dtype == dtype:
            return value
        _core.check_memory(value.size * dtype.itemsize)
        if dtype.kind == "O":
            return value.astype(dtype)
        if value.dtype.kind == "O":
            items = [fitted(each, dtype, name) for each in value.flat]
            return np.array(items, dtype).reshape(value.shape)
    elif dtype.kind == "O":
        return as_object(value)
    elif surely_fits(value, dtype):
        return np.array(value, dtype)
    if dtype.names is not None:
        return _fitted_records(value, dtype, dtype.names, name)
    given = native(np.asarray(as_numpy_time(value, dtype, name)))
    try:
        with np.errstate(all="ignore"):
            converted, kept = _converted(given, dtype)
    except (TypeError, ValueError, ArithmeticError) as error:
        raise _misfit(value, dtype, name) from error
    require_kept(value, given, kept, dtype, name)
    return converted


def require_kept(value: Any, given: Array, kept: Any, dtype: DType, name: str) -> None:
    """``given`` is ``value`` as an array, and ``kept`` flags its items that fit."""
    if kept is not True and not np.all(kept):
        value = given[()] if isinstance(value, np.ndarray) else value
        if given.ndim and np.ndim(kept):
            first = np.argwhere(~kept)[0].tolist()
            value, name = given[tuple(first)], f"{name}{first}"
        raise _misfit(value, dtype, name)


@np.errstate(all="ignore")
def only_rounded(given: Array, result: Array) -> Any:
    """Flag what a cast to a tiny float has kept. An overflow may give NaN, or its largest value."""
    is_close = abs(result - given) < np.maximum(abs(given), 1) / 4
    return is_close | (result == given) | (np.isnan(result) & np.isnan(given))


def surely_fits(value: Any, dtype: DType) -> bool:
    """Spare the commonest scalars the full check, which costs more than a small call."""
    if type(value) is str:
        return dtype.kind == "T" or (dtype.kind == "U" and 4 * len(value) <= dtype.itemsize)
    if largest := _LARGEST.get(dtype.char):
        return type(value) in (bool, int, float) and not largest < abs(value) < math.inf
    least, most = RANGES.get(dtype.char, (1, 0))
    return type(value) in (bool, int) and least <= value <= most


def _misfit(value: Any, dtype: DType, name: str) -> Exception:
    advice = "pass another value, or cast it or the array first"
    if dtype.kind in "biufc" and type(value) is not np.timedelta64 and isinstance(value, Integral):
        return OverflowError(
            f"{name} = {value} does not fit, as it is out of bounds for {dtype}; {advice}"
        )
    return ValueError(
        f"{name} = {value!r} does not fit dtype {stands_for(dtype) or dtype}; {advice}"
    )


def _converted(given: Array, dtype: DType) -> tuple[Array, Any]:
    """Return the items in ``dtype``, and whether each has kept its value."""
    kind, own = dtype.kind, given.dtype.kind
    if kind in "Mm":
        given = from_text(given, dtype) if own in "SU" else given
        items = given.astype(dtype, casting="same_kind" if own in "Mm" else "unsafe")
        return items, (items.astype(given.dtype) == given) | (given != given)
    if own == "O" and given[()] is None:
        items = given.astype(dtype)
        return items, items[()] is None  # a StringDType may have None as its missing value
    if kind in "SU":
        whole = (given.astype(object) if own == "T" else given).astype(kind)
        return whole.astype(dtype), np.strings.str_len(whole) <= dtype.itemsize // dtype.alignment
    is_added = dtype.type.__module__ == "ml_dtypes"
    if kind not in "biufc" and not is_added:
        return given.astype(dtype), dtype.type is not np.void or given.itemsize <= dtype.itemsize
    if own in "SUTMm":
        return given, not given.size
    real = given.real if own == "c" and kind != "c" else given
    items = real.astype(dtype)
    if is_added and dtype.itemsize == 1:
        before, after = given.astype(complex), items.astype(float)
        return items, before == after if "int" in dtype.name else only_rounded(before, after)
    if np.can_cast(given.dtype, dtype):
        return items, True
    if kind not in "biu":  # only an overflow, or an imaginary part, is a change
        is_infinite = np.isinf(items)
        kept = ~is_infinite | (items == given) if is_infinite.any() else True
        return items, kept if real is given else kept & (given.imag == 0)
    # Some CPUs saturate, and the largest integer then rounds to the float that is just past it.
    in_range = own not in "fc" or real < 2.0 ** (8 * dtype.itemsize - (kind == "i"))
    return items, (items == given) & in_range


def _fitted_records(value: Any, dtype: DType, fields: tuple[str, ...], name: str) -> Array:
    """Each field takes its part of a tuple or of records, or else all of ``value``."""
    if isinstance(value, list):
        return np.array([fitted(each, dtype, name) for each in value], dtype)
    parts = value if isinstance(value, tuple) else [value] * len(fields)
    if isinstance(value, np.ndarray | np.void) and value.dtype.names:
        parts = [value[field] for field in value.dtype.names]
    if len(parts) != len(fields):
        raise _misfit(value, dtype, name)
    records = np.zeros(value.shape if isinstance(value, np.ndarray) else (), dtype)
    for field, part in zip(fields, parts, strict=True):
        if dtype[field].shape and isinstance(part, list | tuple):
            part = np.array(part, object)
        items = fitted(part, dtype[field].base, f"{name}[{field!r}]")
        lacking = range(records.ndim, records.ndim + records[field].ndim - items.ndim)
        records[field] = np.expand_dims(items, tuple(lacking))
    return records
