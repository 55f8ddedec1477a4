"""Seeded shuffles."""

from typing import Any

import numpy as np
from numpy import ndarray

from ... import _core
from ..._arguments import checks, faults, targets
from ..._arguments.inputs import as_array, as_indices, machine_indices
from ..._arguments.seed import key_for
from ..._types import Array
from .owned import numbered, take_owned


def _reorder(x: Array, axis: int, key: int, result: Array) -> Array:
    if x.dtype.hasobject:
        take_owned(x, axis, 1, _core.permutation(x.shape[axis], key, checks.INT64), result)
    else:
        _core.shuffle(x, axis, 1, key, result)
    return result


def permutation(x: Any, axis: Any, seed: Any, dtype: Any) -> Array:
    if type(x) is not ndarray and isinstance(x, int | np.integer):
        n = checks.lane_length(checks.integer(x, "x"))
        checks.axis_index(axis, 1)
        dtype = checks.index_dtype(dtype, n)
        return _core.permutation(n, key_for(seed), dtype)
    checks.no_dtype(dtype)
    x = as_array(x, "x")
    axis = checks.lane_axis(x.shape, axis)
    result = _core.allocate_like(x.shape, x.dtype, x)
    return _reorder(x, axis, key_for(seed), result)


def shuffle(x: Any, axis: Any, seed: Any) -> None:
    if isinstance(x, list):
        if checks.integer(axis, "axis") != 0:
            raise ValueError(f"a list is shuffled along axis 0, not {axis}; pass an array")
        order = _core.permutation(len(x), key_for(seed), checks.INT64)
        x[:] = [x[source] for source in order.tolist()]
    else:
        x = targets.as_target(x, "x")
        _reorder(x, checks.lane_axis(x.shape, axis), key_for(seed), x)


def _permute_lanes(x: Array, axis: int | None, key: int, result: Array) -> None:
    if x.dtype.hasobject:
        positions = numbered(x)
        _permute_lanes(positions, axis, key, positions)
        take_owned(x, 0, x.ndim, positions, result)
    elif axis is None:
        _core.shuffle(x, 0, x.ndim, key, result)
    else:
        _core.permuted(x, axis, key, result)


def permuted(x: Any, axis: Any, seed: Any, out: Any) -> Any:
    x = as_array(x, "x")
    if axis is None:
        checks.lane_length(x.size)
    else:
        axis = checks.lane_axis(x.shape, axis)
    if out is not None and targets.same_view(x, targets.as_out(out, x.shape, x.dtype)):
        _permute_lanes(x, axis, key_for(seed), x)
        return out
    if out is None and axis is not None:
        result = _core.allocate_like(x.shape, x.dtype, x)
    else:
        result = targets.prepare(out, x.shape, x.dtype, x)
    _permute_lanes(x, axis, key_for(seed), result)
    return targets.deliver(result, out)


def invert_permutation(p: Any) -> Array:
    p = as_indices(p, "p")
    checks.one_dimension(p.shape, "p")
    inverse = np.empty(len(p), np.int64)
    try:
        _core.invert_permutation(machine_indices(p, len(p), _core.STRICT), inverse)
    except _core.Fault as fault:
        raise faults.in_invert(fault, p) from None
    return inverse
