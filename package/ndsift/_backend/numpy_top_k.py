"""The best k, for dtypes that only NumPy can order. Each step takes a matrix of lanes."""

import math

import numpy as np

from .. import _core
from .._checks.options import axes_in
from .._types import INT64, Array

# NumPy copies what it sorts, so it is given about this much at a time.
_PIECE_BYTES = 1 << 20
# The kernels take axes as bits. This is axis 1, along which a matrix's lanes run.
_ALONG = 0b10
# A lane of so few items is simply sorted.
_FEW = 24


def _order(lanes: Array, k: int, largest: bool) -> Array:
    """Return the indices of each lane's best k. The C kernel must know the dtype."""
    indices = _core.empty((len(lanes), k), INT64)
    _core.top_k(lanes, _ALONG, largest, None, indices)
    return indices


def _pick(lanes: Array, indices: Array) -> Array:
    if lanes.dtype.hasobject:  # only `take` moves StringDType items safely on every NumPy
        return lanes.take(indices + np.arange(0, lanes.size, lanes.shape[1])[:, None])
    picked = _core.empty(indices.shape, lanes.dtype)
    _core.take_along(lanes, _ALONG, indices, None, picked)
    return picked


def _flags_per_lane(flags: Array) -> Array:
    counts = _core.empty(flags.shape[:1], INT64)
    _core.count_nonzero(flags, _ALONG, counts)
    return counts


def _rough(numbers: Array) -> Array:
    """Return floats for the kernel. Where two of them differ, they have the numbers' order."""
    with np.errstate(all="ignore"):
        return numbers.real.astype(np.float64)


def _sorted_first(lanes: Array, k: int, largest: bool) -> Array:
    if not largest:
        return lanes.argsort(1, "stable")[:, :k]
    from_end = lanes[:, ::-1].argsort(1, "stable")[:, : -k - 1 : -1]
    return np.asarray(lanes.shape[1] - 1 - from_end)


def _candidates(lanes: Array, k: int, largest: bool) -> Array:
    """Return flags that include each lane's best k."""
    if lanes.dtype.kind in "cf":
        lanes = _rough(lanes)
        limit = _pick(lanes, _order(lanes, k, largest)[:, -1:])
    else:
        # The k-th best of some items is no better than that of all.
        sample = lanes[:, :: max(math.isqrt(lanes.shape[1] // k) // 2, 1)]
        place = sample.shape[1] - k if largest else k - 1
        limit = np.partition(sample, place, 1)[:, place, None]
    return lanes >= limit if largest else lanes <= limit


def _search_without_nan(lanes: Array, k: int, largest: bool) -> Array:
    if k == 1:
        return np.asarray((lanes.argmax if largest else lanes.argmin)(1, keepdims=True))
    # Thinning the lanes out pays only if that leaves few items.
    if lanes.shape[1] >= 32 + 4 * k:
        passed = _candidates(lanes, k, largest)
        most = max(int(_flags_per_lane(passed).max()), k)
        if 2 * most < lanes.shape[1]:
            kept = _order(passed, most, True)
            return _pick(kept, _sorted_first(_pick(lanes, kept), k, largest))
    return _sorted_first(lanes, k, largest)


def _search_exactly(lanes: Array, k: int, largest: bool) -> Array:
    if lanes.dtype.kind in "SU":
        return _search_without_nan(lanes, k, largest)
    missing = np.isnan(lanes) if lanes.dtype.kind in "Tcf" else lanes != lanes
    if not missing.any():
        return _search_without_nan(lanes, k, largest)
    # Each NaN takes part as a copy of its lane's first valid item, and is then moved to the end.
    stand_ins = _pick(lanes, missing.argmin(1)[:, None])
    wanted = min(k + int(_flags_per_lane(missing).max()), lanes.shape[1])
    order = _search_without_nan(np.where(missing, stand_ins, lanes), wanted, largest)
    return _pick(order, _order(_pick(missing, order), k, False))


def _search_numbers(lanes: Array, k: int, largest: bool) -> Array:
    """Order the lanes by their `_rough` values, and search again where that may be wrong.

    It may be wrong if the best k + 1 have a NaN, if unequal numbers among them have one rough
    value, or if the k-th has the same rough value as the next.
    """
    order = _order(_rough(lanes), min(k + 1, lanes.shape[1]), largest)
    best = _pick(lanes, order)
    rough, doubts = _rough(best), np.isnan(best)
    unequal = best[:, 1:] != best[:, :-1]
    unequal[:, k - 1 :] = True
    doubts[:, 1:] |= (rough[:, 1:] == rough[:, :-1]) & unequal
    if doubts.any():
        again = np.flatnonzero(_flags_per_lane(doubts))
        order[again, :k] = _search_exactly(lanes if len(lanes) == 1 else lanes[again], k, largest)
    return order[:, :k]


def _search_in_pieces(a: Array, largest: bool, values: Array, indices: Array) -> None:
    """Fill the results, whose last axis has length k and whose others are the first axes of ``a``.

    The remaining axes of ``a`` are searched. A large ``a`` is halved, to keep NumPy's copies small.
    """
    k = indices.shape[-1]
    count, positions = indices.size // k, None
    if a.nbytes > _PIECE_BYTES and (count > 1 or a.size > 8 * k):
        axis = next(axis for axis, extent in enumerate(a.shape) if extent > 1)
        halves = np.array_split(a, 2, axis)
        if count > 1:
            parts = [np.array_split(each, 2, axis) for each in (values, indices)]
            for half, *results in zip(halves, *parts, strict=True):
                _search_in_pieces(half, largest, *results)
            return
        # One long lane: the best of the best of its halves.
        a, positions = np.empty((2, *values.shape), a.dtype), np.empty((2, *values.shape), INT64)
        for half, *results in zip(halves, a, positions, strict=True):
            _search_in_pieces(half, largest, *results)
        positions[1] += halves[0].size
    lanes = np.ascontiguousarray(a).reshape(count, -1)
    # Among most of a lane's complex numbers, two often have one real part.
    roughly = (
        k > 1
        and lanes.shape[1] > _FEW
        and (a.dtype.kind == "f" or (a.dtype.kind == "c" and 2 * k <= lanes.shape[1]))
    )
    found = (_search_numbers if roughly else _search_exactly)(lanes, k, largest)
    values[...] = _pick(lanes, found).reshape(values.shape)
    indices[...] = (found if positions is None else positions.take(found)).reshape(indices.shape)


def top_k_with_numpy(a: Array, axes: int, largest: bool, values: Array, indices: Array) -> None:
    """Do as `_core.top_k` does, for results that are not empty."""
    searched = axes_in(axes)
    kept = [axis for axis in range(a.ndim) if axis not in searched]
    k_last = sorted(range(indices.ndim), key=lambda axis: axis == searched[0])
    _search_in_pieces(
        a.transpose(*kept, *searched), largest, values.transpose(k_last), indices.transpose(k_last)
    )
