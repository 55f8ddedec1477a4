"""The k largest or smallest items."""

from typing import Any

import numpy as np

from ... import _core
from ..._checks import results
from ..._interop.nulls import with_nan
from ..._interop.owners import skips_nan
from ..._interop.roles import RANKED
from ..._types import INT64, Array, Shape
from .base import CpuBase, movers
from .numpy_top_k import top_k_with_numpy


class TopK(CpuBase):
    def top_k(
        self, a: Array, k: int, axes: Shape | None, largest: bool, given: Any = None
    ) -> tuple[Any, Any]:
        shape, searched = results.best(a.shape, axes, k), _core.bits_of(axes, a.ndim)
        values, indices = _core.empty(shape, a.dtype), _core.empty(shape, INT64)
        if _core.is_comparable(a):
            _core.top_k(a, searched, largest, values, indices)
        elif issubclass(a.dtype.type, np.void):
            raise TypeError(f"a has dtype {a.dtype}, which has no order; pass one of its fields")
        elif indices.size:
            _core.pooled(
                top_k_with_numpy, a, axes or tuple(range(a.ndim)), largest, values, indices
            )
        if self.has_stand_ins(given):
            values = self._best_items(given, a, values, indices, axes)
        return self.deliver(values), self.deliver(indices)

    def has_stand_ins(self, given: Any) -> bool:
        """Whether reading an array for its order may give other values than its items."""
        return not self.plain and skips_nan(given)

    def _best_items(
        self, given: Any, keys: Array, best: Array, indices: Array, axes: Shape | None
    ) -> Any:
        """Return the items for the ``best`` keys. A key may only stand for one, as a rank does."""
        items = self.read(given, "a", RANKED)
        items = items if items.ndim else items.reshape(1)
        if type(items) is np.ndarray and _core.same_view(keys, items):
            return best
        found, others = _core.empty(indices.shape, items.dtype), (axes or range(keys.ndim))[1:]
        places, out = (np.expand_dims(each, tuple(others)) for each in (indices, found))
        movers(items).take_along(items, _core.bits_of(axes, keys.ndim), places, None, out)
        return with_nan(found, best) if skips_nan(given) else found
