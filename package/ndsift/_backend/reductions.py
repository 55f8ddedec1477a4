"""Writing by index with ``reduce``, for the dtypes that only NumPy's `ufunc.at` can combine."""

import math

import numpy as np

from .. import _core
from .._checks import faults
from .._checks.dtypes import stands_for
from .._types import Array
from . import objects

_UFUNCS = {"sum": np.add, "min": np.minimum, "max": np.maximum}


def has_kernel(items: Array, reduce: str) -> bool:
    """Whether the kernels combine such items. If nothing rightly can, this is a TypeError."""
    dtype = items.dtype
    if reduce == "sum" and dtype.kind == "M":
        raise faults.sum_of_dates()
    if _core.is_comparable(items) if reduce == "sum" else _core.is_ordered(items):
        return True
    # NumPy would cut strings short, and would round the smallest floats at every step.
    if dtype.kind in "SU" or stands_for(dtype) or (reduce == "sum" and dtype.isbuiltin == 2):
        raise faults.cannot_combine(reduce, stands_for(dtype) or dtype)
    return False


def put_along(target: Array, axes: int, indices: Array, values: Array, reduce: str) -> None:
    """This works on a copy of the named items, so that a failure part way changes nothing."""
    positions = np.ravel_multi_index(objects.coordinates(target, axes, indices), target.shape)
    named, places = np.unique(positions, return_inverse=True)
    items = np.empty(len(named), target.dtype)
    objects.gather(target, 0, target.ndim, named, items)
    _UFUNCS[reduce].at(items, places, np.broadcast_to(values, indices.shape).ravel())
    lane = (1,) * (target.ndim - 1) + (len(named),)
    objects.put_along(target, 2**target.ndim - 1, named.reshape(lane), items.reshape(lane))


def scatter(
    indices: Array, values: Array, batch: int, fill: Array, out: Array, reduce: str
) -> None:
    result, lanes = np.empty(out.shape, out.dtype), math.prod(out.shape[:batch])
    move = objects.scatter if out.dtype.hasobject else _core.scatter
    # A cell that gets values starts from zero for a sum, and otherwise from the first of them.
    move(indices, np.zeros((), out.dtype), batch, fill, result)
    if indices.size:
        cells, places = result.reshape(lanes, -1), indices.reshape(lanes, -1)
        addends = np.broadcast_to(values, indices.shape).reshape(lanes, -1)
        if reduce != "sum":
            move(places[:, ::-1], addends[:, ::-1], 1, fill, cells)
        put_along(cells, 0b10, places, addends, reduce)
    out[...] = result
