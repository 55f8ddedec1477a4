"""`group_reduce` of items that the kernel cannot read.

The kernel counts them, and picks among them by position and by rank. Their library does the rest.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from .. import _core
from .._checks.faults import sum_of_dates
from .._checks.groups import (
    ENDS,
    POSITIONS,
    SEARCHES,
    SUMS,
    Grouping,
    Keys,
    mean_of_nothing,
    require_filled,
)
from .._interop.columns import Column
from .._interop.entries import Entries, asking_owner
from .._types import FLOAT64, INT64, Array, DType, Shape
from .groups import coordinates, reduce_in_kernel
from .unique import is_nan, ranks_by_owner, ranks_of


def has_kernel(items: Array, op: str, dtype: DType) -> bool:
    """``dtype`` is that of the result."""
    if op in SUMS and ((dtype.kind == "c") != (items.dtype.kind == "c") or dtype.char in "gG"):
        return False
    return _core.is_ordered(items) if op in SEARCHES else _core.is_comparable(items)


def _numbered(shape: Shape) -> Array:
    return np.arange(math.prod(shape)).reshape(shape)


class ByOwner:
    def __init__(
        self, values: Entries, keys: Keys, weights: Any, groups: Shape, how: Grouping
    ) -> None:
        self.values, self.keys, self.weights, self.groups = values, keys, weights, groups
        self.how, valid = how, values.valid
        if owner := values.owner:
            valid = owner.valid() if owner.nan_is_null or owner.has_nulls() else None
        elif how.skipnan:
            valid = np.asarray(~is_nan(values.items) & (True if valid is None else valid))
        self.valid = valid
        self.counts = self._in_kernel(np.zeros((), bool), "count")  # which also checks the keys
        self.filled = self.counts > 0

    def results(self) -> list[Array]:
        how = self.how
        if not self.filled.all():
            require_filled(int(self.filled.argmin()) // math.prod(how.further), self.groups, how)
        return list(map(self._result, how.ops, how.dtypes, how.fills))

    def _result(self, op: str, dtype: DType, fill: Array | None) -> Array:
        if op == "count":
            return self.counts.copy()
        result = _core.empty(self.counts.shape, dtype)
        if fill is None:
            fill = mean_of_nothing(dtype) if op == "mean" else np.zeros((), dtype)
        result[...] = fill
        result[self.filled] = self._of_filled(op, dtype)
        return result

    def _of_filled(self, op: str, dtype: DType) -> Any:
        """Return the results of the groups that have values, in C order."""
        values = self.values
        is_declared = values.categories and op not in SUMS
        if op in POSITIONS:
            return self._in_kernel(self._ranks, op)[self.filled]
        if op == "sum" and values.timed:
            raise sum_of_dates()
        if op in SUMS and self.weights is not None and (values.owner or values.timed):
            raise TypeError("weights need values that are numbers; cast the column first")
        if values.owner and op not in ENDS and not is_declared:
            return self._by_owner(values.owner, op)
        if op in SUMS and dtype.kind == "c" and values.dtype.kind != "c":
            dtype = np.finfo(dtype).dtype
        own = values.items.dtype if values.timed else dtype
        if not (values.owner or is_declared) and has_kernel(values.items, op, own):
            return values.decoded(self._in_kernel(values.items, op, own)[self.filled])
        return self._by_numpy(op, dtype) if op in SUMS else self._picked(op)

    def _in_kernel(self, items: Array, op: str, dtype: DType = INT64) -> Array:
        how = self.how._replace(
            ops=(op,), dtypes=(dtype,), fills=(np.zeros((), dtype),), skipnan=False
        )
        weights = self.weights if op in SUMS else None
        return reduce_in_kernel(items, self.valid, self.keys, weights, self.groups, how)[0]

    @cached_property
    def _ranks(self) -> Array:
        values = self.values
        if values.categories:
            return ranks_of(values.order_keys, self.valid)
        if values.owner:
            return ranks_by_owner(values.owner, "values", True)[0]
        return ranks_of(values.items, self.valid)

    def _spread(self, array: Array) -> Array:
        return np.broadcast_to(array, self.how.shape + self.how.further)

    def _picked(self, op: str) -> Array:
        values, numbers = self.values, _numbered(self.values.shape)
        if op in ENDS:
            found = self._in_kernel(numbers, op)[self.filled]
        else:
            columns = _numbered(self.how.further)
            places = self._in_kernel(self._ranks, "arg" + op) * columns.size + columns
            found = self._spread(numbers).flat[places[self.filled]]
        if values.owner:
            return values.owner.take(found).items("values")
        return values.items.reshape(-1)[found]

    @cached_property
    def _cells(self) -> Array:
        """Each term's flat place in a result, which is negative if its key is ignored."""
        _core.check_memory(8 * math.prod(self.how.shape + self.how.further))
        places, ignore = coordinates(self.keys, self.how.shape), self.how.ignore
        cells = places[0].astype(INT64, "C", copy=False)
        for each, extent in zip(places[1:], self.groups[1:], strict=True):
            cells = cells * extent + each.astype(INT64)
        for each in places if ignore is not None else ():
            # The only key that passes the check and is negative here is the one to ignore.
            cells = np.where((each.astype(INT64) < 0) | (each.astype(INT64) == ignore), -1, cells)
        if further := self.how.further:
            cells = np.add.outer(cells * math.prod(further), _numbered(further))
        return np.asarray(cells)

    def _by_owner(self, column: Column, op: str) -> Array:
        if not self.filled.any():
            return np.zeros(0, self.values.dtype)
        places = self._cells.reshape(-1)
        if self.values.shape != self._cells.shape:
            column = column.take(self._spread(np.arange(column.size())).ravel())
        with asking_owner("values", f"take the {op} of", "group-by"):
            cells, found = column.aggregate(places, op)
        kept = np.flatnonzero((cells >= 0) & self.filled.reshape(-1)[cells])
        return found.take(kept[np.argsort(cells[kept])]).items("values")

    def _by_numpy(self, op: str, dtype: DType) -> Array:
        """Lay the values out by group, and have NumPy add up each run."""
        is_kept = (self._cells >= 0) & (True if self.valid is None else self.valid)
        order = np.argsort(self._cells[is_kept], kind="stable")
        wide = np.promote_types(dtype, FLOAT64)
        counts = self.counts[self.filled]

        def laid_out(array: Array) -> Array:
            return np.asarray(self._spread(array)[is_kept][order], wide)

        def total(addends: Array) -> Array:
            return np.add.reduceat(addends, np.cumsum(counts) - counts)

        addends = laid_out(self.values.items)
        with np.errstate(all="ignore"):
            if self.weights is None:
                return total(addends) / counts if op == "mean" else total(addends)
            weights = laid_out(self.weights[(..., *[None] * len(self.how.further))])
            sums = total(addends * weights)
            return sums / total(weights) if op == "mean" else sums
