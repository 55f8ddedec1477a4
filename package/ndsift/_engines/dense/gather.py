"""Picking slices by mask or by index."""

from typing import Any

import numpy as np
from numpy import ndarray

from ... import _core
from ..._arguments import checks, faults, targets
from ..._arguments.inputs import as_array, as_indices, as_mask, machine_indices
from ..._types import Array
from .owned import take_owned


def keep_hits(a: Array, first: int, count: int, hits: _core.Hits, out: Any) -> Any:
    """Keep the slices along ``count`` axes from ``first`` that a mask hit."""
    shape = a.shape
    shape = shape[:first] + (hits.count,) + shape[first + count :]  # noqa: RUF005 (it is slower)
    if out is None:
        result = _core.allocate_like(shape, a.dtype, a)
    else:
        part = targets.filled_part(targets.as_target(out, "out").shape, shape, first)
        out = out[part]
        result = targets.prepare(out, shape, a.dtype, a)
    if a.dtype.hasobject:
        take_owned(a, first, count, hits.flat(checks.INT64), result)
    else:
        _core.boolean_mask(a, first, count, hits, result)
    return targets.deliver(result, out)


def boolean_mask(a: Any, mask: Any, axis: Any, out: Any) -> Any:
    if not type(a) is type(mask) is ndarray:
        a, mask = as_array(a, "a"), as_mask(mask, "mask")
    first = checks.masked_axis(a.shape, mask.shape, mask.dtype, axis)
    return keep_hits(a, first, mask.ndim, _core.Hits(mask, checks.INT64_MAX), out)


def take(a: Any, indices: Any, axis: Any, out: Any, mode: int) -> Any:
    a = as_array(a, "a")
    indices = as_indices(indices, "indices")
    first, count, bound = checks.taken_axes(a.shape, axis)
    shape = a.shape[:first] + indices.shape + a.shape[first + count :]
    result = targets.prepare(out, shape, a.dtype, a, indices)
    readable = machine_indices(indices, bound, mode)
    try:
        if a.dtype.hasobject:
            positions = np.empty(indices.shape, np.int64)
            _core.ravel_multi_index([readable], (bound,), [mode], False, positions)
            take_owned(a, first, count, positions, result)
        else:
            _core.take(a, first, count, readable, mode, result)
    except _core.OutOfBounds as fault:
        raise faults.in_take(fault, indices, None if axis is None else first, bound) from None
    return targets.deliver_or_scalar(result, out)
