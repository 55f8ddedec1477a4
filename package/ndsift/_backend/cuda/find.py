"""Counts and searches over any axes."""

from typing import Any

import numpy as np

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

    def _search(self, a: View, axes: Shape | None, search: Search, out: Any) -> tuple[View, Any]:
        """Return positions, and flags for the slices with nothing to choose from, or None."""
        keepdims, maximum, skipnan, empty = search
        found = self.prepare(out, results.reduced(a.shape, axes, keepdims), INT64, a)
        _cuda.arg_extremum(self, a, _core.bits_of(axes, a.ndim), maximum, skipnan, found)
        if a.size and not skipnan:
            return found, None
        missing = np.asarray(_cuda.download(found) < 0)
        if empty is None and missing.any():
            raise faults.in_search(int(missing.argmax()), found.shape)
        return found, self.upload(missing, "a")

    def _fill_missing(self, missing: View | None, empty: int | None, result: View) -> None:
        if missing is not None and empty is not None:
            _cuda.where(self, missing, self.item(empty, INT64, "empty"), result, result)

    def arg_extremum(self, a: View, axes: Shape | None, search: Search, out: Any) -> Any:
        found, missing = self._search(a, axes, search, out)
        self._fill_missing(missing, search[-1], found)
        return self.deliver(found, out)

    def arg_extremum_coords(self, a: View, axes: Shape | None, search: Search) -> Any:
        found, missing = self._search(a, axes, search, None)
        extents = a.shape if axes is None else tuple([a.shape[axis] for axis in axes])
        block = self.empty(results.coordinate_block(found.shape, extents), INT64)
        if 0 not in extents:
            _cuda.unravel_index(self, found, extents, False, block, True)
        self._fill_missing(missing, search[-1], block)
        return self.deliver(block)
