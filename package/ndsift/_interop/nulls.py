"""What stands where a column has a null."""

import numpy as np

from .. import _core
from .._types import ABSENT, INT64_MAX, Array
from .columns import Request
from .fitting import fitted_item


def filled(present: Array, valid: Array, request: Request, is_typed: bool = True) -> Array:
    """Spread out the items that are present. Where no item has a type, the fill gives it."""
    fill, kind = request.fill, present.dtype.kind
    if fill is ABSENT and request.purpose == "order":
        present = present if kind in "fcMm" else _ranks(present)
        fill = _nan_for(present)
    elif fill is ABSENT and request.purpose == "truth" and kind == "b":
        fill = False
    else:
        request.require_fill()
    if request.purpose == "positions" and kind == "u":  # -1 marks a missing one
        present = np.minimum(present, np.uint64(INT64_MAX)).astype(np.int64)
    dtype = present.dtype
    if not is_typed or kind in "SU":
        own = np.asarray(fill).dtype
        dtype = np.result_type(dtype, own) if own.kind == dtype.kind else dtype if is_typed else own
    values = _core.empty((*valid.shape, *present.shape[1:]), dtype)
    values[...] = fitted_item(fill, dtype, "fill_value")
    values[valid] = present
    return values


def _nan_for(items: Array) -> str | float:
    return "NaT" if items.dtype.kind in "Mm" else np.nan


def _ranks(items: Array) -> Array:
    """Return keys with the order of ``items``, in a dtype that has a NaN."""
    if items.dtype.kind in "biu" and items.size:
        least = int(items.min())
        if int(items.max()) - least < 2**64 - 1:  # then all fit above NaT, the least int64
            return (items.astype(np.uint64) + (2**63 + 1 - least) % 2**64).view("m8[s]")
    return np.unique(items, return_inverse=True)[1].reshape(items.shape).astype(np.float64)


def _with_room_for_nan(values: Array) -> Array:
    """Return the items in the narrowest dtype that keeps them, and has a NaN or holds objects."""
    if values.dtype.kind in "fcMm":
        return values
    is_exact = values.dtype.kind in "iu" and (abs(values.astype(np.float64)) < 2**53).all()
    return values.astype(np.float64 if is_exact else object, copy=False)


def with_nan(values: Array, keys: Array) -> Array:
    """Put NaN where the keys have it."""
    if not (missing := keys != keys).any():
        return values
    values = _with_room_for_nan(values)
    values[missing & (values == values)] = _nan_for(values)
    return values


def with_null(present: Array, is_null: Array) -> Array:
    """Spread out the items that are present, with NaN, NaT or None for a null."""
    if not is_null.any():
        return present
    present = _with_room_for_nan(present)
    values = np.empty(is_null.shape, present.dtype)
    values[~is_null] = present
    values[is_null] = None if values.dtype == object else _nan_for(values)
    return values
