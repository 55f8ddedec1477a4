"""The first extremum, for dtypes that only NumPy can order."""

import numpy as np

from ... import _core
from ..._types import Array

# NumPy copies what it searches, so it is given no more than this at a time.
_PIECE_BYTES = 1 << 19


def _search_lanes(lanes: Array, maximum: bool, skipnan: bool) -> Array:
    search = np.ndarray.argmax if maximum else np.ndarray.argmin
    if not skipnan:
        return np.asarray(search(lanes, 1))
    # A NaN is replaced by its lane's first valid item, and so can at most tie with that.
    valid = ~np.isnan(lanes) if lanes.dtype.kind == "T" else lanes == lanes
    first_valid = valid.argmax(1)
    stand_ins = lanes.take(np.arange(0, lanes.size, lanes.shape[1]) + first_valid)[:, None]
    found: Array = np.maximum(search(np.where(valid, lanes, stand_ins), 1), first_valid)
    found[~valid.any(1)] = -1
    return found


def _search_in_pieces(a: Array, maximum: bool, skipnan: bool, result: Array) -> None:
    """``result`` has the shape of the leading axes of ``a``, and the others are searched."""
    # Objects may have no total order, and then only one scan gives NumPy's answer.
    if a.nbytes <= _PIECE_BYTES or a.size == 1 or a.dtype.hasobject:
        _core.check_memory(a.nbytes)
        found = _search_lanes(a.reshape(result.size, -1), maximum, skipnan)
        result[...] = found.reshape(result.shape)
        return
    axis = next(axis for axis, extent in enumerate(a.shape) if extent > 1)
    middle = a.shape[axis] // 2
    halves = np.split(a, [middle], axis)
    if axis < result.ndim:
        for half, part in zip(halves, np.split(result, [middle], axis), strict=True):
            _search_in_pieces(half, maximum, skipnan, part)
        return
    positions = []
    for half, start in zip(halves, (0, halves[0].size), strict=True):
        _search_in_pieces(half, maximum, skipnan, result)
        positions.append(start + max(result.item(), 0))
    winner = _search_lanes(a.squeeze().flat[positions][None], maximum, skipnan)[0]
    result[...] = positions[winner] if winner >= 0 else -1


def search_with_numpy(a: Array, reduced: int, maximum: bool, skipnan: bool, result: Array) -> bool:
    """Do as `_core.arg_extremum` does."""
    if a.size == 0:
        result[...] = -1
        return result.size > 0
    axes = [axis for axis in range(a.ndim) if reduced >> axis & 1]
    others = [axis for axis in range(a.ndim) if axis not in axes]
    kept = result.reshape([a.shape[axis] for axis in others])  # a view: only axes of length 1 go
    _search_in_pieces(a.transpose(others + axes), maximum, skipnan, kept)
    return skipnan and bool(result.min() < 0)
