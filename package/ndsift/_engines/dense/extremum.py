"""The first minimum or maximum over any set of axes."""

from typing import Any

import numpy as np
from numpy import ndarray

from ... import _core
from ..._arguments import checks, faults, targets
from ..._arguments.inputs import as_array
from ..._types import Array
from .numpy_search import search_with_numpy


def _search(a: Array, reduced: int, maximum: bool, skipnan: bool, result: Array) -> bool:
    search = _core.arg_extremum if _core.is_ordered(a) else search_with_numpy
    return search(a, reduced, maximum, skipnan, result)


def empty_slices(found: Array, empty: int | None) -> Array:
    """Return where a search found nothing, if the caller has said what that should give."""
    missing: Array = np.asarray(found < 0)
    if empty is None:
        raise faults.in_search(int(missing.argmax()), missing.shape)
    return missing


def arg_extremum(
    a: Any, axis: Any, out: Any, keepdims: bool, maximum: bool, skipnan: bool, empty: Any
) -> Any:
    a = as_array(a, "a")
    reduced = checks.axis_bits(axis, a.ndim)
    empty = empty if empty is None else checks.empty_result(empty)
    if out is None:
        found = _core.allocate_reduced(a, reduced, keepdims)
    else:
        shape = checks.reduced_shape(a.shape, reduced, keepdims)
        found = targets.prepare(out, shape, checks.INT64, a)
    if _search(a, reduced, maximum, skipnan, found) and empty != -1:
        found[empty_slices(found, empty)] = empty
    return targets.deliver_or_scalar(found, out)


def arg_extremum_coords(
    a: Any, axis: Any, keepdims: bool, maximum: bool, skipnan: bool, empty: Any
) -> tuple[Any, ...]:
    a = as_array(a, "a")
    if axis is None and not keepdims and empty is None and a.ndim:
        flat = int(arg_extremum(a, None, None, False, maximum, skipnan, None))
        return tuple(map(np.int64, checks.coordinates(flat, a.shape)))
    axes = checks.axis_indices(axis, a.ndim)
    reduced = checks.axis_bits(axes, a.ndim)
    empty = empty if empty is None else checks.empty_result(empty)
    if not axes:
        return ()
    block = ndarray((len(axes), *checks.reduced_shape(a.shape, reduced, keepdims)), np.int64)
    found = block[0, ...]
    missing = empty_slices(found, empty) if _search(a, reduced, maximum, skipnan, found) else None
    ascending = sorted(axes)
    if missing is not None:
        found[missing] = 0
    if len(axes) > 1 and a.size:
        _core.unravel_index(found, tuple([a.shape[axis] for axis in ascending]), False, block)
    if missing is not None:
        np.copyto(block, empty, where=missing)
    return tuple([block[ascending.index(axis)] for axis in axes])
