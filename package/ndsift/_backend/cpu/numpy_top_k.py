"""The best k, for dtypes that only NumPy can order."""

import numpy as np

from ..._types import Array, Shape

# Lanes up to this length are sorted together. A longer one is sorted a piece at a time.
_PIECE = 1 << 9


def _take(lanes: Array, places: Array) -> Array:
    """Only `take` moves StringDType items safely on every NumPy."""
    return lanes.take(places + np.arange(0, lanes.size, lanes.shape[1])[:, None])


def _first(lanes: Array, k: int, largest: bool) -> Array:
    """Return the first k of each lane's stable order, with NaN last."""
    missing = np.isnan(lanes) if lanes.dtype.kind == "T" else lanes != lanes
    keys = np.where(missing, _take(lanes, missing.argmin(1)[:, None]), lanes)
    if largest:
        order = lanes.shape[1] - 1 - keys[:, ::-1].argsort(1, "stable")[:, ::-1]
    else:
        order = keys.argsort(1, "stable")
    return _take(order, _take(missing, order).argsort(1, "stable")[:, :k])


def _first_of_long(lane: Array, k: int, largest: bool) -> Array:
    """Each piece is as long as all before it, and only what beats their k-th best is sorted."""
    best, end = np.arange(0), 0
    while end < len(lane):
        start, end = end, 2 * end or max(k, _PIECE)
        piece, kth = lane[start:end], lane.take(best[-1:])
        with np.errstate(invalid="ignore"):
            loses = (
                (piece <= kth if largest else piece >= kth) if start else np.zeros_like(piece, bool)
            )
        places = np.concatenate([best, start + np.flatnonzero(~loses)])
        best = places[_first(lane.take(places)[None], k, largest)[0]]
    return best


def top_k_with_numpy(a: Array, axes: Shape, largest: bool, values: Array, indices: Array) -> None:
    """Do as `_core.top_k` does, for results that are not empty."""
    values, indices = (np.moveaxis(each, axes[0], -1) for each in (values, indices))
    k = indices.shape[-1]
    lanes = np.moveaxis(a, axes, range(-len(axes), 0)).ravel().reshape(indices.size // k, -1)
    if lanes.shape[1] <= _PIECE:
        found = _first(lanes, k, largest)
    else:
        found = np.stack([_first_of_long(lane, k, largest) for lane in lanes])
    values[...] = _take(lanes, found).reshape(values.shape)
    indices[...] = found.reshape(values.shape)
