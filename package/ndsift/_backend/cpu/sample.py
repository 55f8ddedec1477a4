"""Seeded samples."""

import math
from typing import Any

import numpy as np

from ... import _core
from ..._checks import results, samples, shapes
from ..._types import INT64, INT64_MAX, Array, Seed, Shape
from .base import CpuBase, movers


def _count_positive(weights: Array) -> int:
    return _core.find_hits(weights, INT64_MAX).count


def _draw_lanes(shape: Shape, axis: int, k: int, replace: bool, p: Any, key: int) -> Array:
    """Return the positions drawn along an axis. The kernel wants that axis last."""
    others = shape[:axis] + shape[axis + 1 :]
    samples.draw_count(math.prod(others) * k)
    drawn = _core.empty((math.prod(others), k), INT64)
    lanes = p if p is None or axis == len(others) else np.moveaxis(p, axis, -1)
    try:
        _core.choice_lanes(shape[axis], replace, lanes, key, drawn)
    except _core.OutOfBounds as fault:
        *at, within = shapes.coordinates(fault.position, lanes.shape)
        raise samples.bad_weight(lanes, fault.position, [*at[:axis], within, *at[axis:]]) from None
    except _core.Fault as fault:
        at = shapes.coordinates(fault.position, others)
        lane = ", ".join(map(str, [*at[:axis], ":", *at[axis:]]))
        raise samples.too_few(_count_positive(lanes[tuple(at)]), f"k = {k}", f"p[{lane}]") from None
    drawn = drawn.reshape(*others, k)
    return drawn if axis == len(others) else np.moveaxis(drawn, -1, axis)


class Sample(CpuBase):
    def choice(
        self, a: Any, n: int, axis: int, size: Shape | None, replace: bool, p: Any, seed: Seed
    ) -> Any:
        if a is None:
            result = _core.empty(size or (), INT64)
        else:
            result = _core.empty(results.picked(a.shape, axis, 1, size or ()), a.dtype)
        weights: Any = None if p is None else samples.readable(p)
        key = self.key(seed)
        try:
            if a is None:
                _core.choice(n, replace, weights, key, result)
            else:
                movers(a).choice_slices(a, axis, replace, weights, key, result)
        except _core.OutOfBounds as fault:
            raise samples.bad_weight(weights, fault.position, [fault.position]) from None
        except ValueError:  # All else has been checked, so too few weights are positive.
            raise samples.too_few(_count_positive(weights), "size") from None
        drawn = self.deliver(result, None, size is None)
        return int(drawn) if a is None and isinstance(drawn, np.integer) else drawn

    def choice_along_axis(
        self, a: Any, shape: Shape, k: int, axis: int, replace: bool, p: Any, seed: Seed
    ) -> Any:
        weights = None if p is None else samples.readable(p)
        drawn = _draw_lanes(shape, axis, k, replace, weights, self.key(seed))
        if a is None:
            return self.deliver(np.ascontiguousarray(drawn))
        result = _core.empty(drawn.shape, a.dtype)
        movers(a).take_along(a, 1 << axis, drawn, None, result)
        return self.deliver(result)
