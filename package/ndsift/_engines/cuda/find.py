"""Where an array is nonzero, least or greatest."""

import math
from typing import Any

from ... import _core
from ..._arguments import checks, faults
from ..._core import rows
from .call import Call, deliver, on_device, transposed
from .libraries import View


def flatnonzero(a: Any, limit: Any, dtype: Any) -> Any:
    with on_device(a=a) as gpu:
        a = gpu.read(a, "a")
        dtype = checks.index_dtype(dtype, a.size)
        return gpu.kernels.flatnonzero(a, checks.hit_limit(limit), dtype).array


def _coordinates(a: Any, limit: Any, dtype: Any, interleaved: bool) -> Any:
    with on_device(a=a) as gpu:
        a = gpu.read(a, "a")
        dtype = checks.index_dtype(dtype, max(a.shape, default=0))
        hits = gpu.kernels.flatnonzero(a, checks.hit_limit(limit), checks.narrowest_index(a.size))
        result = gpu.empty((hits.size, a.ndim) if interleaved else (a.ndim, hits.size), dtype)
        block = transposed(result, [1, 0]) if interleaved else result
        gpu.kernels.unravel_index(hits, _core.CLIP, a.shape, False, block)
        return result.array


def nonzero(a: Any, limit: Any, dtype: Any) -> tuple[Any, ...]:
    if a.ndim == 1:
        return (flatnonzero(a, limit, dtype),)
    checks.has_coordinates(a.ndim)
    return rows(_coordinates(a, limit, dtype, False))


def argwhere(a: Any, limit: Any, dtype: Any) -> Any:
    return _coordinates(a, limit, dtype, True)


def count_nonzero(a: Any, axis: Any, keepdims: bool) -> Any:
    with on_device(a=a) as gpu:
        a = gpu.read(a, "a")
        reduced = checks.axis_bits(axis, a.ndim)
        counts = gpu.empty(checks.reduced_shape(a.shape, reduced, keepdims), checks.INT64)
        gpu.kernels.count_nonzero(a, reduced, counts)
        return counts.array


def _search(
    gpu: Call, a: View, reduced: int, maximum: bool, skipnan: bool, empty: Any, found: View
) -> View | None:
    """Fill ``found``, and return flags for the slices that get ``empty``, if there can be any."""
    gpu.kernels.arg_extremum(a, reduced, maximum, skipnan, found)
    if a.size and not skipnan:
        return None
    missing = gpu.read(found.array < 0, "a")
    if empty is not None:
        return missing
    first = gpu.kernels.flatnonzero(missing, 1, checks.INT64)
    if first.size:
        raise faults.in_search(first[0,], found.shape)
    return None


def _fill(gpu: Call, result: View, missing: View | None, empty: Any) -> None:
    if missing is not None:
        gpu.kernels.where(missing, gpu.item(empty, result.dtype, "empty"), result, result)


def arg_extremum(
    a: Any, axis: Any, out: Any, keepdims: bool, maximum: bool, skipnan: bool, empty: Any
) -> Any:
    with on_device(a=a, out=out) as gpu:
        a = gpu.read(a, "a")
        reduced = checks.axis_bits(axis, a.ndim)
        empty = empty if empty is None else checks.empty_result(empty)
        found = gpu.prepare(out, checks.reduced_shape(a.shape, reduced, keepdims), checks.INT64, a)
        _fill(gpu, found, _search(gpu, a, reduced, maximum, skipnan, empty, found), empty)
        return deliver(found, out)


def arg_extremum_coords(
    a: Any, axis: Any, keepdims: bool, maximum: bool, skipnan: bool, empty: Any
) -> tuple[Any, ...]:
    with on_device(a=a) as gpu:
        a = gpu.read(a, "a")
        axes = checks.axis_indices(axis, a.ndim)
        reduced = checks.axis_bits(axes, a.ndim)
        empty = empty if empty is None else checks.empty_result(empty)
        if not axes:
            return ()
        found = gpu.empty(checks.reduced_shape(a.shape, reduced, keepdims), checks.INT64)
        missing = _search(gpu, a, reduced, maximum, skipnan, empty, found)
        ascending = sorted(axes)
        extents = tuple([a.shape[axis] for axis in ascending])
        block = gpu.empty((len(axes), *found.shape), checks.INT64)
        if math.prod(extents):
            gpu.kernels.unravel_index(found, _core.CLIP, extents, False, block)
        _fill(gpu, block, missing, empty)
        return tuple([block.array[ascending.index(axis)] for axis in axes])
