"""Choosing between ragged operands by a condition."""

from typing import Any

from ... import _core
from ..._backend.base import Composite
from ..._ops import where
from ..._ragged_layout import Layout, checked, deepened
from ..._types import DType
from ..array import wrap
from ..broadcast import broadcast, parts
from ..spans import choose_rows


class Where(Composite):
    def where(self, condition: Layout, x: Layout, y: Layout, dtype: DType) -> Any:
        rows, operands = broadcast({"condition": condition, "x": x, "y": y})
        result = _core.empty(rows.values.shape, dtype)
        for part in parts(result, operands):
            flags, if_true, if_false = (each.items(part) for each in operands)
            where.where(flags, if_true, if_false, out=result[part.start : part.stop])
        return wrap(rows.with_values(result))

    def where_rows(self, condition: Layout, x: Layout, y: Layout, dtype: DType) -> Any:
        flags = condition.values
        for name, layout in (("x", x), ("y", y)):
            if layout.ndim and layout.count(0) != len(flags):
                raise ValueError(
                    f"condition has {len(flags)} flags, but {name} has {layout.count(0)} rows"
                )
        if x.ndim == 0 or y.ndim == 0:
            return self.where(
                Layout((), flags.reshape(-1, *(1,) * (x.ndim + y.ndim - 1))), x, y, dtype
            )
        if x.ndim != y.ndim:
            raise ValueError(f"x has {x.ndim} dimensions, but y has {y.ndim}")
        # Inner dimensions that differ become ragged.
        depth = max(x.depth, y.depth)
        while x.values.shape[depth - x.depth + 1 :] != y.values.shape[depth - y.depth + 1 :]:
            depth += 1
        x, y = (deepened(checked(layout), depth) for layout in (x, y))
        x, y = (layout.with_values(layout.values.astype(dtype, copy=False)) for layout in (x, y))
        return wrap(choose_rows(flags, x, y))
