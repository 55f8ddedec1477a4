"""Writing by index, and combining by key."""

import contextlib
import math
from typing import Any

from ... import _core, _cuda
from ..._checks import faults, results
from ..._checks.dtypes import stands_for
from ..._checks.groups import (
    ENDS,
    Grouping,
    Keys,
    are_sparse,
    negative_bin,
    out_of_range,
    require_filled,
)
from ..._cuda import View
from ..._types import FLOAT64, INT64, Reduce, Shape
from ..groups import count_groups
from .base import CudaBase, is_number, require_supported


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

    def bincount(self, x: View, weights: View | None, minlength: int, axis: int) -> Any:
        def count(bins: int, checked: bool) -> Any:
            shape = results.picked(x.shape, axis, 1, (bins,))
            counts = self.empty(shape, INT64 if weights is None else FLOAT64)
            _cuda.bincount(self, x, checked, weights, axis, counts)
            return self.deliver(counts)

        if weights is not None:
            _require_number(weights, "sum")
        if minlength:
            with contextlib.suppress(_core.OutOfBounds):  # they are usually enough
                return count(minlength, False)
        (largest,), any_negative = _cuda.largest_keys(self, [x], None)
        try:
            return count(max(minlength, largest + 1), not any_negative)
        except _core.OutOfBounds as fault:
            raise negative_bin(faults.quote("x", x, fault.position)) from None

    def group_reduce(
        self, values: View, keys: Keys, weights: View | None, how: Grouping
    ) -> list[Any]:
        for op, dtype in zip(how.ops, how.dtypes, strict=True):
            require_supported(dtype, "the result")
            if how.skipnan or op not in (*ENDS, "count"):
                _require_number(values, op)
        if weights is not None:
            _require_number(weights, "sum")
        groups, checked = (how.groups, False) if how.groups else self._count_groups(keys, how)
        found = [self.empty(groups + how.further, dtype) for dtype in how.dtypes]
        try:
            first_empty = _cuda.group_reduce(
                self, values, list(keys.values()), checked, weights, how, found
            )
        except _core.OutOfBounds as fault:
            raise out_of_range(fault, keys, how.shape, groups) from None
        require_filled(first_empty, groups, how)
        return [self.deliver(each) for each in found]

    def _count_groups(self, keys: Keys, how: Grouping) -> tuple[Shape, bool]:
        """Return the default ``ngroups``, and whether all the keys are within them."""
        largest, any_negative = _cuda.largest_keys(self, list(keys.values()), how.ignore)
        groups, size = tuple([each + 1 for each in largest]), math.prod(how.shape)
        if are_sparse(groups, size):  # the host finds the key to blame
            count_groups({name: _cuda.download(x) for name, x in keys.items()}, size, how.ignore)
        return groups, not any_negative
