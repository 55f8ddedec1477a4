"""Columns and masked arrays as they are combined by key: with their nulls, and by their owner."""

import contextlib
import copy
import math
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from .. import _core
from .._checks.dtypes import native
from .._types import FLOAT64, Array, DType, Shape
from . import nulls
from .columns import Column, Request
from .items import as_items
from .libraries import is_xarray
from .owners import column_of, has_masked_items, kind_of, skips_nan
from .read import as_array, unmasked
from .roles import ARRAY, Role

_NOTHING = np.zeros(0, np.int64)
_NUMERIC = ("numbers", "dates", "times", "durations")


def _unwrapped(value: Any) -> Any:
    """xarray keeps pandas' categories, zoned times and nullable numbers as they are."""
    return value.data if is_xarray(value) and not isinstance(value.dtype, np.dtype) else value


class Entries:
    """Stands for an array whose library has rules of its own for nulls, NaN or order."""

    items: Array  # with any value for a null. Times stand for objects if `timed`
    valid: Array | None = None  # shaped like the items. None if there are no nulls
    owner: Column | None = None  # a column of text or objects, which then has no `items`
    timed: Column | None = None
    categories: Column | None = None  # a column whose order may not be that of its values
    shape: Shape
    dtype: DType

    def __init__(self, value: Any, name: str) -> None:
        self.name, self.column = name, column_of(_unwrapped(value))
        self.nan_is_null = is_xarray(value) or nan_is_null(self.column or value)
        if self.column:
            self._read_column(self.column)
        else:
            is_masked = has_masked_items(value) and not value.dtype.names
            self._hold(as_array(unmasked(value) if is_masked else value, name))
            self.valid = np.asarray(~value.mask) if is_masked else None
        self.ndim, self.size = len(self.shape), math.prod(self.shape)

    def _hold(self, items: Array) -> None:
        self.items, self.shape, self.dtype = items, items.shape, items.dtype

    def _read_column(self, column: Column) -> None:
        name = self.name
        self.categories = column if column.kind == "categories" else None
        is_read = column.kind in (*_NUMERIC, "opaque") or column.is_timed()
        if not is_read and (dtype := column.take(_NOTHING).items(name).dtype).hasobject:
            self.owner, self.shape, self.dtype = column, (column.size(),), dtype
            return
        request = Request(name, "order" if column.is_timed() else "values")
        if not column.has_nulls():
            self._hold(column.read(request).values)
        elif column.kind in _NUMERIC or column.is_timed():
            filled, valid = column.split_nulls()
            self._hold(as_array(filled, name, request.purpose))
            self.valid = np.asarray(valid)
        else:
            valid = column.valid()
            present = column.take(np.flatnonzero(valid)).items(name)
            self._hold(nulls.filled(present, valid, request._replace(fill=0)))
            self.valid = np.broadcast_to(valid, self.shape[::-1]).T
        if column.is_timed():
            self.timed, self.dtype = column, np.dtype(object)

    @cached_property
    def order_keys(self) -> Array:
        """Keys with the order of the `categories`."""
        assert self.categories
        return self.categories.read(Request(self.name, "order", 0)).values

    def take(self, positions: Array) -> "Entries":
        """Pick along the first axis, by flat int64 positions that may count from the end."""
        taken = copy.copy(self)
        if self.owner:
            taken.owner = self.owner.take(positions % max(self.size, 1))
        else:
            taken.items = self.items[positions]
        if self.valid is not None:
            taken.valid = self.valid[positions]
        if self.categories:  # what is picked from several chunks has no declared order
            taken.order_keys = self.order_keys[positions]
        taken.shape = positions.shape + self.shape[1:]
        taken.size = math.prod(taken.shape)
        return taken

    def are_plain(self) -> bool:
        """Whether the `items` are the values themselves, in their own order."""
        return not (self.owner or self.timed or self.categories)

    def decoded(self, found: Array) -> Array:
        """Return the results for which some of the `items` stand."""
        return self.timed.from_times(found).items(self.name) if self.timed else found


@contextlib.contextmanager
def asking_owner(name: str, action: str, call: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise TypeError(
            f"the library of {name} cannot {action} its items: {error}; cast them, or use that "
            f"library's own {call}"
        ) from error


def nan_is_null(value: Any) -> bool:
    """Whether the group-by of its library passes over NaN in every op."""
    column = column_of(value)
    return column.nan_is_null if column else is_xarray(value)


def has_nan(items: Array) -> bool:
    return items.dtype.kind in "fcmM" and bool(np.isnan(items).any())


def _as_plain_values(value: Any, name: str, has_skipnan: bool = True) -> Array:
    """For the engines that do not take `Entries`, and so cannot follow an owner's rules."""
    items, kind = as_array(value, name), kind_of(_unwrapped(value))
    if skips_nan(value) and (
        kind == "categories"
        or (items.dtype.kind == "O" and kind)
        or (not (has_skipnan and nan_is_null(value)) and has_nan(items))
    ):
        raise TypeError(
            f"{name} is a column with categories, objects or NaN, whose library's rules are "
            f"followed only beside arrays in host memory with no gradient; pass np.asarray({name})"
        )
    return items


def _as_weights(value: Any, name: str) -> Array:
    weights = as_array(value, name)
    return weights if _core.is_comparable(weights) else as_items(native(weights), FLOAT64, name)


class _Grouped(Role):
    def unconverted(self, value: Any, name: str) -> Entries | None:
        return Entries(value, name) if skips_nan(value) else None


GROUPED = _Grouped(_as_plain_values, ARRAY.ready)
GATHERED = _Grouped(partial(_as_plain_values, has_skipnan=False), ARRAY.ready)
WEIGHTS = Role(_as_weights, "?fdlqibhBHILQeFDMm")
