"""The k largest or smallest items."""

import math
from typing import Any, SupportsIndex

from .._checks import options
from .._interop.roles import ORDERED, ordered_for_best
from .._types import Axes, TopKResult
from .dispatch import pick_engine

__all__ = ["TopKResult", "top_k"]


def top_k(
    a: Any, k: SupportsIndex, /, *, axis: Axes = -1, mode: str = "largest", sorted: bool = True
) -> TopKResult[Any, Any]:
    """Return the ``k`` largest or smallest items, best first, and their int64 indices.

    The result is the named tuple ``(values, indices)``, in the order of a stable sort: a tie goes
    to the first position. NaN and NaT come last in either mode, whereas they win in `argmax`.

    Parameters
    ----------
    a
        An array of any dtype that `argmax` takes. For ragged rows both results are ragged, and a
        row shorter than ``k`` gives all that it has.
    k
        How many, from 0 up to the number of items along ``axis``.
    axis
        An axis, a tuple of axes, or None for all. One axis of length ``k`` stands where the lowest
        of them stood. Indices count in C order within them, ready for `unravel_index`.
    mode
        "largest" or "smallest".
    sorted
        Taken for NumPy's sake. False allows any order, and the result is sorted all the same.

    Examples
    --------
    >>> ndsift.top_k([3.0, np.nan, 7.0, 1.0, 7.0], 3)
    TopKResult(values=array([7., 7., 3.]), indices=array([2, 4, 0]))
    >>> images = np.array([[[1, 9], [3, 4]], [[5, 6], [8, 7]]])
    >>> brightest = ndsift.top_k(images, 2, axis=(1, 2)).indices
    >>> ndsift.unravel_index(brightest[1], (2, 2))
    (array([1, 1]), array([0, 1]))
    """
    count, largest = options.integer(k, "k"), mode == "largest"
    if count < 0:
        raise ValueError(f"k = {count} is negative")
    if not largest and mode != "smallest":
        raise ValueError(f"mode must be 'largest' or 'smallest', not {mode!r}")
    on = pick_engine("top_k", a)
    keys = on.read(a, "a", ORDERED if on.plain else ordered_for_best(a, count, largest))
    if axis is None and not keys.ndim:
        keys = keys.reshape((1,))
    axes = options.sorted_axes(axis, keys.ndim)
    if axes == ():
        raise ValueError(
            f"top_k needs an axis to search, but a has shape {keys.shape} and axis = {axis}"
        )
    # A ragged row that is too short gives all that it has, so its extent counts as unknown.
    shape = keys.shape
    length: Any = 1
    for each in axes or range(keys.ndim):
        length *= math.nan if shape[each] is None else shape[each]
    options.require_enough(count, length)
    return TopKResult(*on.top_k(keys, count, axes, largest, a))
