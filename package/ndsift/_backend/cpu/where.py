"""Choosing between two arrays by a condition."""

from typing import Any

import numpy as np

from ... import _core
from ..._types import Array, DType, Shape
from .base import CAST_BYTES, CpuBase


def _choose_and_cast(condition: Any, x: Array, y: Array, out: Array) -> None:
    with np.nditer(
        [np.asarray(condition), x, y, out],
        ["external_loop", "buffered", "zerosize_ok"],
        [["readonly"], ["readonly"], ["readonly"], ["writeonly"]],
        [condition.dtype, out.dtype, out.dtype, out.dtype],
        casting="unsafe",
        buffersize=CAST_BYTES // max(out.itemsize, 1) + 1,
    ) as pieces:
        for piece in pieces:
            _core.where(*piece)


class Where(CpuBase):
    def where(
        self, condition: Any, x: Array, y: Array, result: Shape, dtype: DType, out: Any
    ) -> Any:
        is_cast = x.dtype is dtype is y.dtype or x.dtype == dtype == y.dtype
        if out is None:
            chosen = _core.empty(result, dtype, x, y, condition)
        elif is_cast:
            chosen = self.prepare(out, result, dtype, condition, may_be=(x, y))
        else:  # a cast can fail halfway, so it is not made in place
            chosen = self.prepare(out, result, dtype, condition, x, y)
        if dtype.hasobject:
            chosen[...] = np.where(condition, x, y)
        elif is_cast:
            _core.where(condition, x, y, chosen)
        else:
            _choose_and_cast(condition, x, y, chosen)
        return self.deliver(chosen, out)
