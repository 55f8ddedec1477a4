"""Seeded shuffles, and the inverse of a permutation."""

import array
import contextlib
from collections import deque
from typing import Any

import numpy as np

from ... import _core
from ..._checks import faults
from ..._types import INT64, Array, DType, Seed
from .base import CpuBase


def _inverse(permutations: Array, axis: int) -> Array:
    # A transposed batch goes in its memory order. Only C order finds the first flaw, though.
    if permutations.ndim > 1 and permutations.flags.fnc:
        with contextlib.suppress(_core.Fault):
            return _inverse(permutations.T, permutations.ndim - 1 - axis).T
    inverse = _core.empty(permutations.shape, INT64)
    if permutations.ndim == 1:
        _core.invert_permutation(permutations, inverse)
    else:
        _core.invert_permutations(permutations, axis, inverse.reshape(-1))
    return inverse


class Shuffle(CpuBase):
    def permutation(self, x: Array, axis: int, seed: Seed, out: Any) -> Any:
        if out is None:
            result = _core.empty(x.shape, x.dtype, x)
        else:
            result = self.prepare(out, x.shape, x.dtype, may_be=(x,))
        _core.shuffle(x, axis, 1, self.key(seed), result)
        return self.deliver(result, out)

    def permutation_of_range(self, n: int, dtype: DType, seed: Seed, out: Any) -> Any:
        if out is None:
            return _core.permutation(n, self.key(seed), dtype)
        target = self.prepare(out, (n,), dtype)
        result = _core.permutation(
            n, self.key(seed), dtype, target if target.flags.carray else None
        )
        return self.deliver(result, out)

    def shuffle(self, x: Array, axis: int, seed: Seed) -> None:
        # The 1 counts the shuffled axes. The kernel works in place when the result is the source.
        _core.shuffle(x, axis, 1, self.key(seed), x)

    def shuffle_sequence(self, x: Any, seed: Seed) -> None:
        """Shuffle one of Python's own containers, in one write that no signal can interrupt."""
        if isinstance(x, bytearray | array.array):
            return self.shuffle(np.frombuffer(x, f"V{getattr(x, 'itemsize', 1)}"), 0, seed)
        items = np.fromiter(x, object, len(x))
        self.shuffle(items, 0, seed)
        if isinstance(x, list):
            x[:] = items.tolist()
        else:
            deque.__init__(x, items.tolist(), x.maxlen)

    def permuted(self, x: Array, axis: int | None, seed: Seed, out: Any) -> Any:
        if out is None and axis is not None:
            result = _core.empty(x.shape, x.dtype, x)
        else:
            result = self.prepare(out, x.shape, x.dtype, may_be=(x,))
        if axis is None:
            _core.shuffle(x, 0, x.ndim, self.key(seed), result)
        else:
            _core.permuted(x, axis, self.key(seed), result)
        return self.deliver(result, out)

    def invert_permutation(self, p: Array, axis: int) -> Any:
        try:
            return self.deliver(_inverse(p, axis))
        except _core.Fault as fault:
            raise faults.in_inverse(fault, p, axis) from None
