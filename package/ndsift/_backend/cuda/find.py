"""Counts and searches over any axes."""

from typing import Any

from ... import _core, _cuda
from ..._checks import faults, results
from ..._cuda import View
from ..._types import INT64, Search, Shape
from .base import CudaBase


class Find(CudaBase):
    def count_nonzero(self, a: View, axes: Shape | None, keepdims: bool) -> Any:
        counts = self.empty(results.reduced(a.shape, axes, keepdims), INT64)
        _cuda.count_nonzero(self, a, _core.bits_of(axes, a.ndim), counts)
        return self.deliver(counts)

    def _search(self, a: View, axes: Shape | None, search: Search, out: Any) -> View:
        keepdims, maximum, skipnan, empty = search
        found: View = self.prepare(out, results.reduced(a.shape, axes, keepdims), INT64, a)
        if _cuda.arg_extremum(self, a, _core.bits_of(axes, a.ndim), maximum, skipnan, empty, found):
            raise faults.in_search(int(_cuda.download(found).argmin()), found.shape)
        return found

    def arg_extremum(self, a: View, axes: Shape | None, search: Search, out: Any) -> Any:
        return self.deliver(self._search(a, axes, search, out), out)

    def arg_extremum_coords(self, a: View, axes: Shape | None, search: Search) -> Any:
        empty = search[3]
        found = self._search(a, axes, (*search[:3], None if empty is None else -1), None)
        extents = a.shape if axes is None else tuple([a.shape[axis] for axis in axes])
        block = self.empty(results.coordinate_block(found.shape, extents), INT64)
        if 0 not in extents:
            _cuda.unravel_index(self, found, extents, False, block, True)
        if empty is not None:
            fill = self.item(empty, INT64, "empty")
            _cuda.where(self, _cuda.are_negative(found), fill, block, block)
        return self.deliver(block)

    def top_k(
        self, a: View, k: int, axes: Shape | None, largest: bool, given: Any = None
    ) -> tuple[Any, Any]:
        shape = results.best(a.shape, axes, k)
        values, indices = self.empty(shape, a.dtype), self.empty(shape, INT64)
        _cuda.top_k(self, a, searched := _core.bits_of(axes, a.ndim), largest, values, indices)
        if a.owner is not given and (items := self.read(given, "a")).dtype != a.dtype:
            # The keys only stand for the items, as float32 does for float8.
            values, lanes = self.empty(shape, items.dtype), list(a.shape)
            for rank, axis in enumerate(range(a.ndim) if axes is None else axes):
                lanes[axis] = 1 if rank else k
            places, out = indices.reshape(tuple(lanes)), values.reshape(tuple(lanes))
            _cuda.take_along(self, items.reshape(a.shape), searched, places, None, out)
        return self.deliver(values), self.deliver(indices)
