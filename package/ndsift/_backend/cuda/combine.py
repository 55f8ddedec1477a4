"""Writing by index, and combining by key."""

from typing import Any

from ... import _core, _cuda
from ..._checks import faults
from ..._checks.dtypes import stands_for
from ..._cuda import View
from ..._types import Reduce, Shape
from .base import CudaBase, is_number


def _require_number(items: View, op: str) -> None:
    if items.dtype.kind == "V" and not is_number(items.dtype):
        raise TypeError(
            f"cannot take the {op} of items of dtype {stands_for(items.dtype)}; cast them to a "
            "wider kind first, such as float32"
        )


class Combine(CudaBase):
    def scatter(
        self,
        indices: View,
        values: View,
        shape: Shape,
        batch: int,
        fill: View,
        reduce: Reduce | None,
        out: Any,
    ) -> Any:
        if reduce:
            _require_number(values, reduce)
        result = self.prepare(out, shape, values.dtype, indices, values, fill)
        try:
            _cuda.scatter(self, indices, values, batch, fill, reduce, result)
        except _core.OutOfBounds as fault:
            raise faults.in_scatter(fault, indices, shape[batch:]) from None
        return self.deliver(result, out)
