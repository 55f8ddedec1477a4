"""Counting how often each key occurs."""

from typing import Any, SupportsIndex

from .. import _core
from .._checks import options
from .._checks.faults import quote
from .._interop import labels
from .._interop.items import as_items
from .._ops.dispatch import cpu_for
from .._types import FLOAT64, INT64, Array, Shape
from .keys import KEYS, new_result

__all__ = ["bincount"]


def bincount(
    x: Any,
    /,
    weights: Any = None,
    minlength: SupportsIndex = 0,
    *,
    axis: SupportsIndex | None = None,
) -> Any:
    """Count how often each value occurs, as `numpy.bincount` does.

    Parameters
    ----------
    x
        Integers that are not negative, or bools. Without ``axis``, it has one dimension.
    weights
        Real numbers with the shape of ``x``. They are added up instead, and give float64.
    minlength
        The least number of bins. Passing it saves a search for the largest value.
    axis
        Count each lane along this axis separately. The bins stand where the axis stood.

    Examples
    --------
    >>> ndsift.bincount([3, 0, 3, 1])
    array([1, 1, 0, 2])
    >>> ndsift.bincount([[0, 0, 1], [2, 1, 2]], axis=1)
    array([[2, 1, 0],
           [0, 1, 2]])
    """
    if axis is None and (counts := _core.bincount_shortcut(x, weights, minlength)) is not None:
        return counts
    on = cpu_for("bincount", x, weights)
    keys, bins = on.read(x, "x", KEYS), options.integer(minlength, "minlength")
    if axis is None and keys.ndim != 1:
        raise ValueError(
            f"x must have one dimension, not shape {keys.shape}; pass axis, or ravel x"
        )
    if bins < 0:
        raise ValueError(f"minlength = {bins} must not be negative")
    along = 0 if axis is None else options.axis_index(axis, keys.ndim)
    addends = None if weights is None else _as_weights(on.read(weights, "weights"), keys.shape)
    if not on.plain:
        labels.require_lined_up({"x": (x, 0), "weights": (weights, 0)})
    if axis is None and not keys.size:
        addends = None  # NumPy then gives integers

    try:
        counts = _count(keys, addends, along, bins) if bins else None  # they are usually enough
    except _core.OutOfBounds:
        counts = None
    if counts is None:
        try:
            counts = _count(keys, addends, along, max(bins, _core.largest_key(keys) + 1))
        except _core.OutOfBounds as fault:
            raise ValueError(f"{quote('x', keys, fault.position)} is negative") from None
    return on.deliver(counts)


def _count(keys: Array, addends: Array | None, along: int, bins: int) -> Array:
    shape = (*keys.shape[:along], bins, *keys.shape[along + 1 :])
    result = new_result(shape, INT64 if addends is None else FLOAT64)
    _core.bincount(keys, addends, along, result)
    return result


def _as_weights(weights: Array, shape: Shape) -> Array:
    if weights.shape != shape:
        raise ValueError(f"weights has shape {weights.shape}, but x has shape {shape}")
    if weights.dtype.kind in "cmM":
        raise TypeError(f"weights must be real numbers, not {weights.dtype}; use group_reduce")
    return weights if _core.is_comparable(weights) else as_items(weights, FLOAT64, "weights")
