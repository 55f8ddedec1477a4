"""Finding hits, and moving items by a mask."""

from typing import Any

from ... import _cuda
from ..._checks import results, shapes, targets
from ..._cuda import Hits, View
from ..._types import INT64_MAX, DType, Shape
from .base import CudaBase


class Masks(CudaBase):
    def nonzero(self, a: View, limit: int, dtype: DType) -> tuple[Any, ...]:
        if a.ndim == 1:
            return (self.flatnonzero(a, limit, dtype),)
        hits = Hits(self, a, limit)
        _cuda.hit_coords(self, hits, a, False, block := self.empty((a.ndim, hits.count), dtype))
        return self.per_axis(self.deliver(block))

    def flatnonzero(self, a: View, limit: int, dtype: DType) -> Any:
        hits = Hits(self, a, limit)
        _cuda.hit_positions(self, hits, flat := self.empty((hits.count,), dtype))
        return self.deliver(flat)

    def argwhere(self, a: View, limit: int, dtype: DType) -> Any:
        hits = Hits(self, a, limit)
        _cuda.hit_coords(self, hits, a, True, block := self.empty((hits.count, a.ndim), dtype))
        return self.deliver(block)

    def boolean_mask(self, a: View, mask: View, axis: int, out: Any) -> Any:
        hits = Hits(self, mask, INT64_MAX)
        shape = results.picked(a.shape, axis, mask.ndim, (hits.count,))
        if out is not None:
            out = out[targets.filled_part(self.target(out, "out").shape, shape, axis)]
        elif order := _cuda.memory_order(shape, a):
            kept = self.empty(shape, a.dtype, order)
            _cuda.boolean_mask(
                self, a.transposed(order), order.index(axis), 1, hits, kept.transposed(order)
            )
            return self.deliver(kept)
        kept = self.prepare(out, shape, a.dtype, a)
        _cuda.boolean_mask(self, a, axis, mask.ndim, hits, kept)
        return self.deliver(kept, out)

    def put_masked(self, a: View, mask: View, values: View, axis: int) -> None:
        # Values that are the same for every hit need no count, and so no wait.
        own_axis = values.ndim - (a.ndim - mask.ndim + 1 - axis)
        counted = own_axis >= 0 and values.shape[own_axis] != 1
        hits = Hits(self, mask, INT64_MAX, counted)
        if values.ndim:
            shapes.require_selection_fits(values.shape, a.shape, axis, mask.ndim, hits.count)
        selection = results.picked(a.shape, axis, mask.ndim, (hits.count,))
        _cuda.put_masked(self, a, axis, mask.ndim, hits, self.apart_from(a, values), selection)

    def where(
        self, condition: View, x: View, y: View, result: Shape, dtype: DType, out: Any
    ) -> Any:
        if out is not None:
            others = [each for each in (x, y) if each.owner is not out]
            chosen = self.prepare(out, result, dtype, condition, *others)
        elif order := _cuda.memory_order(result, x, y, condition):
            chosen = self.empty(result, dtype, order)
            _cuda.where(self, *[each.transposed(order) for each in (condition, x, y, chosen)])
            return self.deliver(chosen)
        else:
            chosen = self.empty(result, dtype)
        _cuda.where(self, condition, x, y, chosen)
        return self.deliver(chosen, out)
