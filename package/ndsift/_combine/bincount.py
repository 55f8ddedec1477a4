"""Counting how often each key occurs."""

from typing import Any, SupportsIndex

from .._backend.cpu import shortcuts
from .._checks import options
from .._checks.groups import require_weights_fit
from .._interop import labels
from .._interop.entries import WEIGHTS
from .._ops.dispatch import pick_engine
from .keys import KEYS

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
        Real numbers that broadcast to the shape of ``x``. They are added up instead, as float64.
        The last bits of a sum may differ from NumPy's, and on a GPU or Dask from the CPU's.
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
    if axis is None and (counts := shortcuts.bincount(x, weights, minlength)) is not None:
        return counts
    on = pick_engine("bincount", x, weights)
    keys, bins = on.read(x, "x", KEYS), options.integer(minlength, "minlength")
    if axis is None and keys.ndim != 1:
        raise ValueError(
            f"x must have one dimension, not shape {keys.shape}; pass axis, or ravel x"
        )
    if bins < 0:
        raise ValueError(f"minlength = {bins} must not be negative")
    along = 0 if axis is None else options.axis_index(axis, keys.ndim)
    addends = None
    if weights is not None:
        addends = on.read(weights, "weights", WEIGHTS)
        require_weights_fit(addends, "x", keys.shape)
        if not on.plain:
            labels.require_lined_up({"x": (x, 0), "weights": (weights, keys.ndim - addends.ndim)})
        if axis is None and keys.size == 0:
            addends = None  # NumPy then gives integers
    return on.bincount(keys, addends, bins, along)
