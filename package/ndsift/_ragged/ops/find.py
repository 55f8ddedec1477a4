"""Searches in ragged arrays: for nonzero items, extremes and the best k."""

from typing import Any

import numpy as np

from ... import _core
from ..._backend.base import Engine
from ..._backend.cpu import CPU
from ..._backend.cpu.numpy_search import search_with_numpy
from ..._checks import options
from ..._checks.faults import nothing_to_choose
from ..._interop.nulls import with_nan
from ..._interop.owners import kind_of
from ..._interop.roles import INDICES, RANKED
from ..._ops import extremum, find
from ..._ragged_layout import Layout, checked, path_to, require_row_axis, row_name
from ..._types import INT64, Array, DType, Search, Shape
from ..array import wrap
from ..reduce import counts, in_outer_rows, one_per_row
from ..sort import best_of_rows
from ..spans import blocks_by_length


def _overall(layout: Layout, result: Any, keepdims: bool) -> Any:
    return np.full((1,) * layout.ndim, result) if keepdims else np.int64(result)


def _search_rows_with_numpy(
    values: Array, offsets: Array, maximum: bool, skipnan: bool, found: Array
) -> bool:
    """Search the rows of each length as one dense array, for dtypes that only NumPy can order."""
    for rows, block in blocks_by_length(values, offsets):
        part = found[rows]
        search_with_numpy(block, 0b10, maximum, skipnan, part)
        found[rows] = part
    return bool((found < 0).any())


class Find(Engine):
    def nonzero(self, a: Layout, limit: int, dtype: DType) -> tuple[Any, ...]:
        return self.per_axis(self._coords(a, limit, dtype, False))

    def argwhere(self, a: Layout, limit: int, dtype: DType) -> Array:
        return self._coords(a, limit, dtype, True)

    def _coords(self, a: Layout, limit: int, dtype: DType, interleaved: bool) -> Array:
        if dtype != INT64:
            longest = [int(np.diff(offsets).max(initial=0)) for offsets in a.levels]
            options.require_fit(dtype, max(a.count(0), *longest, *a.values.shape[1:]))
        hits = _core.find_hits(a.values, limit)
        coords = _core.empty((hits.count, a.ndim) if interleaved else (a.ndim, hits.count), dtype)
        _core.ragged_coords(hits, a.levels, a.values.shape, interleaved, coords)
        return coords

    def count_nonzero(self, a: Layout, axes: Shape | None, keepdims: bool) -> Any:
        if axes is None:
            return _overall(a, find.count_nonzero(a.values), keepdims)
        require_row_axis(a, axes)
        return wrap(in_outer_rows(a, counts(a), keepdims))

    def arg_extremum(self, a: Layout, axes: Shape | None, search: Search, out: None) -> Any:
        layout, (keepdims, maximum, skipnan, empty) = checked(a), search
        if axes is None:
            overall = extremum.argmax if maximum else extremum.argmin
            return _overall(layout, overall(layout.values, skipnan=skipnan, empty=empty), keepdims)
        require_row_axis(layout, axes)
        per_row = (
            _core.ragged_arg_extremum
            if _core.is_ordered(layout.values)
            else _search_rows_with_numpy
        )
        found = one_per_row(layout)
        if per_row(layout.values, layout.levels[-1], maximum, skipnan, found) and empty != -1:
            if empty is None:
                row = row_name(layout.levels[:-1], int(np.argwhere(found < 0)[0, 0]))
                raise nothing_to_choose(f"{row} of a")
            found[found < 0] = empty
        return wrap(in_outer_rows(layout, found, keepdims))

    def arg_extremum_coords(self, a: Layout, axes: Shape | None, search: Search) -> Any:
        if axes is not None:
            raise ValueError("on a ragged array axis must be None; per row, use argmin or argmax")
        layout, (keepdims, maximum, skipnan, empty) = checked(a), search
        overall = extremum.argmax_coords if maximum else extremum.argmin_coords
        item, *inner = overall(layout.values, skipnan=skipnan, empty=None if empty is None else -1)
        coords = [empty] * layout.ndim if item < 0 else [*path_to(layout.levels, int(item)), *inner]
        return [_overall(layout, coord, keepdims) for coord in coords]

    def top_k(
        self, a: Layout, k: int, axes: Shape | None, largest: bool, given: Any
    ) -> tuple[Any, Any]:
        layout = checked(a)
        if axes is None:
            options.require_enough(k, layout.values.size)
            best, indices = CPU.top_k(layout.values, k, None, largest)
        else:
            require_row_axis(layout, axes)
            best, indices = map(wrap, best_of_rows(layout, k, largest))
        if kind_of(given) != "lists":
            return best, indices
        # A column's keys may only stand for its items, as ranks do.
        items, picks = self.read(given, "a", RANKED), self.read(indices, "indices", INDICES)
        found = self.take_along_axis(items, picks, axes, None, picks.shape)
        if axes is None:
            return with_nan(found, best), indices
        return found.with_flat_values(with_nan(found.flat_values, best.flat_values)), indices
