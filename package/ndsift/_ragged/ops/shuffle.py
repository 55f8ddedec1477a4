"""Seeded shuffles of rows, and within rows."""

from typing import Any

import numpy as np

from ... import _core
from ..._backend.base import Engine
from ..._checks import options
from ..._checks.options import STRICT
from ..._checks.samples import bad_weight, draw_count, readable
from ..._ops import sample, select, shuffle
from ..._ragged_layout import (
    Layout,
    checked,
    deepened,
    offsets_of_lengths,
    path_to,
    require_row_axis,
    require_same_rows,
)
from ..._types import INT64, Seed, Shape
from ..array import wrap
from ..reduce import counts
from ..spans import take_rows


class Shuffle(Engine):
    def permutation(self, x: Layout, axis: int, seed: Seed, out: None) -> Any:
        if axis != 0:
            raise ValueError(
                f"axis = {axis} is not supported: ragged rows are reordered on axis 0, "
                "and permuted shuffles within them"
            )
        order = _core.permutation(x.count(0), self.key(seed), options.narrowest_index(x.count(0)))
        return wrap(take_rows(x, order, STRICT))

    def choice(
        self, a: Layout, n: int, axis: int, size: Shape | None, replace: bool, p: Any, seed: Seed
    ) -> Any:
        if axis != 0:
            raise ValueError(f"choice picks a ragged array's rows, along axis 0, not {axis}")
        rows = sample.choice(
            a.count(0), size or (), replace, None if p is None else p.values, seed=seed
        )
        return self.take(a, Layout((), rows), 0, STRICT, None)

    def choice_along_axis(
        self, a: Any, shape: Shape, k: int, axis: int, replace: bool, p: Any, seed: Seed
    ) -> Any:
        if a is None or not a.levels:
            raise TypeError("p is ragged, so a must be too; pass the items to draw as a Ragged")
        layout = checked(a)
        require_row_axis(layout, (axis,))
        rows = drawable = layout.levels[-1]
        if p is not None:
            if p.ndim != axis + 1:
                raise ValueError(
                    f"p has {p.ndim} axes, but needs {axis + 1}: one weight for each item"
                )
            given = deepened(checked(p), axis)
            require_same_rows(layout, given, axis, ("a", "p"))
            p = readable(given.values)
            drawable = offsets_of_lengths(counts(given.with_values(p)))
        samples = _core.slice_spans(drawable[:-1], drawable, slice(1 if replace else k))[1]
        total = draw_count(int(samples[-1]) * (k if replace else 1))
        if replace and total != samples[-1]:
            samples *= k
        drawn = _core.empty((total,), INT64)
        try:
            _core.ragged_choice(rows, samples, replace, p, self.key(seed), drawn)
        except _core.OutOfBounds as fault:
            raise bad_weight(p, fault.position, path_to(layout.levels, fault.position)) from None
        picks = Layout((*layout.levels[:-1], samples), drawn, layout.narrow, True)
        return self.take_along_axis(layout, picks, (axis,), None, ())

    def permuted(self, x: Layout, axis: int | None, seed: Seed, out: None) -> Any:
        layout = checked(x)
        values = layout.values
        if axis is None:
            return wrap(layout.with_values(shuffle.permuted(values, seed=seed)))
        require_row_axis(layout, (axis,))
        options.lane_length(len(values))
        if values.dtype.hasobject:
            numbers = _core.pooled(np.arange, len(values))
            positions = self.permuted(layout.with_values(numbers), axis, seed, None)
            return wrap(layout.with_values(select.take(values, positions.flat_values, 0)))
        result = _core.empty(values.shape, values.dtype)
        _core.ragged_permuted(values, layout.levels[-1], self.key(seed), result)
        return wrap(layout.with_values(result))
