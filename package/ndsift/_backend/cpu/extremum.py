"""Where the least or greatest item is."""

from typing import Any

import numpy as np

from ... import _core
from ..._checks import faults, results
from ..._types import INT64, Array, Search, Shape
from .base import CpuBase
from .numpy_search import search_with_numpy


def _fill_missing(missing: Array, empty: int | None, result: Array) -> None:
    """Deal with the slices that had nothing to choose from."""
    if empty is None:
        raise faults.in_search(int(missing.argmax()), missing.shape)
    _core.where(missing, np.array(empty, INT64), result, result)


class Extremum(CpuBase):
    def arg_extremum(self, a: Array, axes: Shape | None, search: Search, out: Any) -> Any:
        keepdims, maximum, skipnan, empty = search
        reduced = _core.bits_of(axes, a.ndim)
        if out is None:
            found = _core.empty_reduced(a, reduced, keepdims)
        else:
            found = self.prepare(out, results.reduced(a.shape, axes, keepdims), INT64, a)
        kernel = _core.arg_extremum if _core.is_comparable(a) else search_with_numpy
        if kernel(a, reduced, maximum, skipnan, found):
            _fill_missing(np.asarray(found < 0), empty, found)
        return self.deliver(found, out, True)

    def arg_extremum_coords(self, a: Array, axes: Shape | None, search: Search) -> Any:
        keepdims, maximum, skipnan, empty = search
        reduced, missing = _core.bits_of(axes, a.ndim), None
        found = _core.empty_reduced(a, reduced, keepdims)
        kernel = _core.arg_extremum if _core.is_comparable(a) else search_with_numpy
        if kernel(a, reduced, maximum, skipnan, found):
            _fill_missing(missing := np.asarray(found < 0), None if empty is None else 0, found)
        extents = a.shape if axes is None else tuple([a.shape[axis] for axis in axes])
        block = _core.empty(results.coordinate_block(found.shape, extents), INT64)
        if 0 not in extents:
            _core.unravel_index(found, extents, False, block, True)
        if missing is not None:
            _fill_missing(missing, empty, block)
        return self.deliver(block)
