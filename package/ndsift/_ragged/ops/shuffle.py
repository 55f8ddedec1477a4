"""Seeded shuffles of rows, and within rows."""

from typing import Any

import numpy as np

from ... import _core
from ..._backend.base import Composite
from ..._checks import options
from ..._checks.options import STRICT
from ..._ops import sample, select, shuffle
from ..._ragged_layout import Layout, checked, require_row_axis
from ..._types import Shape
from ..array import wrap
from ..spans import take_rows


class Shuffle(Composite):
    def permutation(self, x: Layout, axis: int, key: int) -> Any:
        if axis != 0:
            raise ValueError(
                f"axis = {axis} is not supported: ragged rows are reordered on axis 0, "
                "and permuted shuffles within them"
            )
        order = _core.permutation(x.count(0), key, options.narrowest_index(x.count(0)))
        return wrap(take_rows(x, order, STRICT))

    def choice(self, a: Layout, axis: int, shape: Shape, replace: bool, p: Any, key: int) -> Any:
        if axis != 0:
            raise ValueError(f"choice picks a ragged array's rows, along axis 0, not {axis}")
        rows = sample.choice(a.count(0), shape, replace, None if p is None else p.values, seed=key)
        return self.take(a, Layout((), rows), 0, STRICT)

    def permuted(self, x: Layout, axis: int | None, key: int) -> Any:
        layout = checked(x)
        values = layout.values
        if axis is None:
            return wrap(layout.with_values(shuffle.permuted(values, seed=key)))
        require_row_axis(layout, (axis,))
        options.lane_length(len(values))
        if values.dtype.hasobject:
            positions = self.permuted(layout.with_values(np.arange(len(values))), axis, key)
            return wrap(layout.with_values(select.take(values, positions.flat_values, 0)))
        result = _core.empty(values.shape, values.dtype)
        _core.ragged_permuted(values, layout.levels[-1], key, result)
        return wrap(layout.with_values(result))
