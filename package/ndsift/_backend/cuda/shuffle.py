"""Seeded shuffles."""

from typing import Any

from ... import _cuda
from ..._cuda import View
from ..._types import Seed
from .base import CudaBase


class Shuffle(CudaBase):
    def permutation(self, x: View, axis: int, seed: Seed, out: Any = None) -> Any:
        if out is not None:
            result = self.prepare(out, x.shape, x.dtype, may_be=(x,))
            _cuda.shuffle(self, x, axis, 1, self.key(seed), result)
            return self.deliver(result, out)
        result = filled = self.empty(x.shape, x.dtype, order := _cuda.memory_order(x.shape, x))
        if order:
            x, axis, filled = x.transposed(order), order.index(axis), result.transposed(order)
        _cuda.shuffle(self, x, axis, 1, self.key(seed), filled)
        return self.deliver(result)

    def shuffle(self, x: View, axis: int, seed: Seed) -> None:
        result = self.empty(x.shape, x.dtype)
        _cuda.shuffle(self, x, axis, 1, self.key(seed), result)
        _cuda.copy(self, result, x)

    def permuted(self, x: View, axis: int | None, seed: Seed, out: Any) -> Any:
        if out is None and axis is not None:
            result = self.empty(x.shape, x.dtype, _cuda.memory_order(x.shape, x))
        else:
            result = self.prepare(out, x.shape, x.dtype, may_be=(x,))
        if axis is None:
            _cuda.shuffle(self, x, 0, x.ndim, self.key(seed), result)
        else:
            _cuda.permuted(self, x, axis, self.key(seed), result)
        return self.deliver(result, out)
