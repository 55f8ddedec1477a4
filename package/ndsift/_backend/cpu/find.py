"""Where an array is nonzero, and how often. The array may be packed bits."""

from typing import Any

from ... import _core
from ..._types import Array, DType, Shape
from .base import CpuBase


class Find(CpuBase):
    def nonzero(self, a: Array, limit: int, dtype: DType) -> tuple[Any, ...]:
        hits = _core.find_hits(a, limit)
        if a.ndim == 1:
            return (self.deliver(hits.flat(dtype)),)
        return self.per_axis(self.deliver(hits.coords(a.shape, False, dtype)))

    def flatnonzero(self, a: Array, limit: int, dtype: DType) -> Any:
        return self.deliver(_core.find_hits(a, limit).flat(dtype))

    def argwhere(self, a: Array, limit: int, dtype: DType) -> Any:
        return self.deliver(_core.find_hits(a, limit).coords(a.shape, True, dtype))

    def count_nonzero(self, a: Array, axes: Shape | None, keepdims: bool) -> Any:
        reduced = _core.bits_of(axes, a.ndim)
        counts = _core.empty_reduced(a, reduced, keepdims)
        _core.count_nonzero(a, reduced, counts)
        return self.deliver(counts, None, True)
