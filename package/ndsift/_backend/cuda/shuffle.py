"""Seeded shuffles."""

import math
from typing import Any

from ... import _cuda
from ..._checks.options import CLIP, narrowest_index
from ..._cuda import View
from ..._types import Seed, Shape
from .base import CudaBase


class Shuffle(CudaBase):
    def _orders(self, lanes: Shape, length: int, key: int) -> View:
        orders = self.empty((*lanes, length), narrowest_index(length))
        _cuda.orders(self, key, orders)
        return orders

    def _shuffle(self, x: View, first: int, count: int, key: int, result: View) -> None:
        if x.size:  # if not, it may still have an enormous axis
            order = self._orders((), math.prod(x.shape[first : first + count]), key)
            _cuda.take(self, x, first, count, order, CLIP, result)

    def permutation(self, x: View, axis: int, seed: Seed, out: Any = None) -> Any:
        if out is not None:
            result = self.prepare(out, x.shape, x.dtype, may_be=(x,))
            self._shuffle(x, axis, 1, self.key(seed), result)
            return self.deliver(result, out)
        result = filled = self.empty(x.shape, x.dtype, order := _cuda.memory_order(x.shape, x))
        if order:
            x, axis, filled = x.transposed(order), order.index(axis), result.transposed(order)
        self._shuffle(x, axis, 1, self.key(seed), filled)
        return self.deliver(result)

    def shuffle(self, x: View, axis: int, seed: Seed) -> None:
        result = self.empty(x.shape, x.dtype)
        self._shuffle(x, axis, 1, self.key(seed), result)
        _cuda.copy(self, result, x)

    def permuted(self, x: View, axis: int | None, seed: Seed, out: Any) -> Any:
        result, key = self.prepare(out, x.shape, x.dtype, may_be=(x,)), self.key(seed)
        if axis is None:
            self._shuffle(x, 0, x.ndim, key, result)
        elif x.size:
            orders = self._orders(x.shape[:axis] + x.shape[axis + 1 :], x.shape[axis], key)
            orders = orders.transposed([*range(axis), x.ndim - 1, *range(axis, x.ndim - 1)])
            _cuda.take_along(self, x, 1 << axis, orders, None, result, CLIP)
            result = self.laid_out_as(result, x) if out is None else result
        return self.deliver(result, out)
