"""Finding hits, and moving items by a mask."""

from typing import Any

from ... import _cuda
from ..._checks import results, targets
from ..._checks.options import CLIP, narrowest_index
from ..._cuda import View
from ..._types import INT64_MAX, DType, Shape
from .base import CudaBase


class Masks(CudaBase):
    def _hits(self, a: View, limit: int, dtype: DType | None = None) -> View:
        count, searched = _cuda.count_hits(self, a, limit)
        flat = self.empty((count,), dtype or narrowest_index(a.size))
        if count:
            _cuda.flatnonzero(self, a, searched, flat)
        return flat

    def nonzero(self, a: View, limit: int, dtype: DType) -> tuple[Any, ...]:
        if a.ndim == 1:
            return (self.flatnonzero(a, limit, dtype),)
        flat = self._hits(a, limit)
        block = self.empty((a.ndim, flat.size), dtype)
        _cuda.unravel_index(self, flat, a.shape, False, block, True)
        return self.per_axis(self.deliver(block))

    def flatnonzero(self, a: View, limit: int, dtype: DType) -> Any:
        return self.deliver(self._hits(a, limit, dtype))

    def argwhere(self, a: View, limit: int, dtype: DType) -> Any:
        flat = self._hits(a, limit)
        block = self.empty((flat.size, a.ndim), dtype)
        _cuda.unravel_index(self, flat, a.shape, False, block.transposed((1, 0)), True)
        return self.deliver(block)

    def boolean_mask(self, a: View, mask: View, axis: int, out: Any) -> Any:
        flat = self._hits(mask, INT64_MAX)
        shape = results.picked(a.shape, axis, mask.ndim, flat.shape)
        if out is not None:
            out = out[targets.filled_part(self.target(out, "out").shape, shape, axis)]
        kept = self.prepare(out, shape, a.dtype, a)
        _cuda.take(self, a, axis, mask.ndim, flat, CLIP, kept)
        return self.deliver(self.laid_out_as(kept, a) if out is None else kept, out)

    def where(
        self, condition: View, x: View, y: View, result: Shape, dtype: DType, out: Any
    ) -> Any:
        if out is None and (order := _cuda.memory_order(result, x, y, condition)):
            chosen = self.empty(result, dtype, order)
            _cuda.where(self, *[each.transposed(order) for each in (condition, x, y, chosen)])
        else:
            chosen = self.prepare(out, result, dtype, condition, may_be=(x, y))
            _cuda.where(self, condition, x, y, chosen)
        return self.deliver(chosen, out)
