"""Writing by index with ``reduce``. `ufunc.at` serves the dtypes that no kernel combines."""

import math

import numpy as np

from .. import _core
from .._checks.dtypes import native, stands_for
from .._types import INT64, Array
from . import objects

_UFUNCS = {"sum": np.add, "min": np.minimum, "max": np.maximum}


def has_kernel(values: Array, op: str) -> bool:
    if op in ("sum", "mean"):
        return _core.is_comparable(values) and values.dtype.kind not in "mM"
    return _core.is_ordered(values)


def require_combinable(values: Array, op: str) -> None:
    """NumPy would cut strings short, and would round the smallest floats at every step."""
    dtype = values.dtype
    is_lossy = op == "sum" and (dtype.kind in "SU" or dtype.isbuiltin == 2)
    if (is_lossy or stands_for(dtype)) and not has_kernel(values, op):
        raise TypeError(
            f"cannot take the {op} of items of dtype {stands_for(dtype) or dtype}; cast them to a "
            "wider kind first, such as float32, or object for strings"
        )


def put_along(target: Array, axes: int, indices: Array, values: Array, reduce: str) -> None:
    if has_kernel(target, reduce) and target.dtype.isnative:
        return _core.put_along(target, axes, indices, values, reduce)
    require_combinable(target, reduce)
    # The work is done on a copy, so that a failure part way changes nothing.
    dtype = target.dtype if target.dtype.isnative else target.dtype.newbyteorder("=")
    copy = target.astype(dtype, "C")
    if has_kernel(target, reduce):
        _core.put_along(copy, axes, indices, values.astype(dtype), reduce)
    else:
        positions = _core.empty(indices.shape, INT64)
        _core.take_along(objects.numbered(target), axes, indices, None, positions)
        _UFUNCS[reduce].at(copy.reshape(-1), positions, np.broadcast_to(values, indices.shape))
    target[...] = copy


def scatter(
    indices: Array, values: Array, batch: int, fill: Array, out: Array, reduce: str
) -> None:
    if has_kernel(out, reduce):
        result = out if out.dtype.isnative else native(out)
        _core.scatter(indices, native(values), batch, native(fill), result, reduce)
        if result is not out:
            out[...] = result
        return
    # A cell that gets values starts from zero for a sum, and otherwise from one of them.
    start = np.zeros((), out.dtype) if reduce == "sum" else values
    result, lanes = np.empty(out.shape, out.dtype), math.prod(out.shape[:batch])
    move = objects.scatter if out.dtype.hasobject else _core.scatter
    move(indices, start, batch, fill, result)
    if indices.size:
        addends = np.broadcast_to(values, indices.shape).reshape(lanes, -1)
        put_along(result.reshape(lanes, -1), 0b10, indices.reshape(lanes, -1), addends, reduce)
    out[...] = result
