"""The distinct items of an array or a column, and ranks that stand for them in the kernels."""

import math
from collections.abc import Callable
from itertools import repeat
from typing import Any

import numpy as np

from .. import _core
from .._checks.dtypes import native, stands_for
from .._checks.groups import Distinct
from .._checks.options import FROM_END, narrowest_index
from .._interop.columns import Column
from .._interop.entries import asking_owner
from .._interop.items import as_items
from .._interop.nulls import with_null
from .._types import Array

INVERSE = Distinct((False, True, False))
_UNORDERED = (
    "the objects are not all in one order, and NumPy sorts them; cast them, or pass them as a "
    "pandas.Series, whose library tells objects apart by their hashes"
)


def _comparable(items: Array) -> Array:
    """Only torch can read its smallest floats."""
    if not (name := stands_for(items.dtype)):
        return items
    return as_items(items, np.dtype("c8" if "complex" in name else "f4"), "values")


def is_nan(items: Array) -> Array:
    items = _comparable(native(items))
    try:
        return np.asarray(~(items == items))
    except (TypeError, ValueError) as error:
        raise TypeError(f"{_UNORDERED}: {error}") from None


def _ranks_of_strings(items: Array) -> Array:
    """A missing one is NaN. NumPy's sort has no place for it, and stops at a NUL in a string."""
    texts = items.ravel().tolist()
    distinct = sorted(each for each in set(texts) if type(each) is str)
    rank_of = {text: rank for rank, text in enumerate(distinct)}
    return np.fromiter(map(rank_of.get, texts, repeat(np.nan)), float).reshape(items.shape)


def ranks_of(items: Array, valid: Array | None = None) -> Array:
    """Return keys for the kernels that are ordered as the ``valid`` items are, or NaN as they."""
    items = _comparable(items) if not _core.is_ordered(items) else items
    if _core.is_ordered(items):
        return items
    if items.dtype.kind == "T":
        return _ranks_of_strings(items)
    ranks, ranked = np.full(items.shape, np.nan), np.asarray(~is_nan(items))
    ranked &= True if valid is None else valid
    ranks[ranked] = find_unique(items[ranked], INVERSE)[2]
    return ranks


def find_unique(items: Array, how: Distinct, flat: bool = True) -> tuple[Any, ...]:
    """Return the distinct items, or else slices of axis 0, and their index, inverse and counts."""
    if _core.is_ordered(items):
        return _core.unique(items, *how.wanted, how.equal_nan, how.sort, how.dtype, flat)
    items, dtype = items.reshape(-1) if flat else items, items.dtype
    if dtype.kind in "SU" and items.size and items.itemsize:
        # A string sorts as the row of its bytes or code points does.
        unit = np.dtype("u1" if dtype.kind == "S" else f"{dtype.byteorder}u4")
        values, *others = find_unique(items[..., None].view(unit), how, False)
        return values.view(dtype)[..., 0], *others
    if dtype.kind == "T" or stands_for(dtype) or (dtype.kind == "O" and is_nan(items).any()):
        by_index = how._replace(wanted=(True, *how.wanted[1:]))
        _, index, inverse, counts = find_unique(ranks_of(items), by_index, flat)
        return items[index], index, inverse, counts
    rows = items if flat else items.reshape(len(items), math.prod(items.shape[1:]))
    values, *others = _by_numpy(native(rows), None if flat else 0, how)
    return values.astype(dtype, copy=False).reshape(len(values), *items.shape[1:]), *others


def _by_numpy(items: Array, axis: int | None, how: Distinct) -> tuple[Any, ...]:
    more: Any = any(how.wanted) or not how.sort
    try:
        found: Any = np.unique(items, more, more, more, axis, equal_nan=how.equal_nan)
        values = found[0] if more else found
        if items.dtype.kind == "O" and not (values[:-1] < values[1:]).all():
            raise TypeError("some are neither equal, less nor greater")
    except TypeError as error:
        if items.dtype.hasobject and axis is None:
            raise TypeError(f"{_UNORDERED}: {error}") from None
        raise
    if not more:
        return values, None, None, None
    _, index, inverse, counts = found
    inverse = inverse.reshape(-1)  # NumPy 2.0.0 gives a column for rows
    if not how.sort:
        order = np.argsort(index)
        values, index, counts = values[order], index[order], counts[order]
        inverse = np.argsort(order)[inverse]
    return values, index.astype(how.dtype), inverse.astype(how.dtype, copy=False), counts


def _order(values: Column, name: str) -> Array:
    with asking_owner(name, "sort", "unique, or pass sorted=False"):
        return values.order()


def distinct_by_owner(column: Column, name: str, sort: bool) -> Array:
    """Return each value once. That is quicker than to rank every item."""
    with asking_owner(name, "tell apart", "unique"):
        values = column.distinct()
    if (is_null := ~values.valid()).any():
        values = values.take(np.flatnonzero(~is_null))
        # An owner may tell several spellings of a null apart.
        first = values.size() if sort else is_null.argmax()
        is_null = np.arange(values.size() + 1) == first
    return with_null((values.take(_order(values, name)) if sort else values).items(name), is_null)


def ranks_by_owner(
    column: Column, name: str, sort: bool
) -> tuple[Array, int, Callable[[Array], Array]]:
    """Return each item's rank, the rank of a null, which is last, and a way back to the items."""
    is_declared = column.kind == "categories"
    with asking_owner(name, "tell apart", "unique"):
        ranks, values = column.encoded()
        if is_declared:  # some categories may be unused, and some repeated
            used = find_unique(ranks, Distinct())[0]
            merged = np.full(values.size() + 1, -1)  # the last is for a null
            merged[used[used >= 0]], values = values.take(used[used >= 0]).encoded()
    count = values.size()
    order = _order(values, name) if sort else np.arange(count)
    if sort or is_declared or ranks.min(initial=0) < 0:
        rank_of_code = np.full(count + 1, count, narrowest_index(count + 1))
        rank_of_code[order] = np.arange(count)
        if is_declared:
            rank_of_code = rank_of_code[merged]
        codes, ranks = ranks, _core.empty(ranks.shape, rank_of_code.dtype)
        _core.take(rank_of_code, 0, 1, codes, FROM_END, ranks)

    def decode(picked: Array) -> Array:
        places = order[picked]
        is_whole = len(places) == count and (places[:-1] < places[1:]).all()
        return (values if is_whole else values.take(places)).items(name)

    return ranks, count, decode
