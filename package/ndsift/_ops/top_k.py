"""The k largest or smallest items."""

import math
from typing import Any, SupportsIndex

import numpy as np

from .._backend import top_k as dense
from .._backend.base import Backend, Composite
from .._checks import options, targets
from .._interop.libraries import is_instance
from .._interop.nulls import with_nan
from .._interop.owners import kind_of, skips_nan
from .._interop.roles import INDICES, ORDERED, RANKED, ordered_for_best
from .._types import Array, Axes, Shape, TopKResult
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
    axes = options.axis_bits(axis, keys.ndim)
    if not axes:
        raise ValueError(
            f"top_k needs an axis to search, but a has shape {keys.shape} and axis = {axis}"
        )
    searched = options.axes_in(axes)
    # A ragged row that is too short gives all that it has, so its extent counts as unknown.
    extents: list[Any] = [
        math.nan if keys.shape[each] is None else keys.shape[each] for each in searched
    ]
    dense.require_enough(count, math.prod(extents))
    if not on.has_kernels:
        named = options.named_axes(axis, axes)
        values, indices = on.top_k(keys, count, named, largest)
        if not on.plain and kind_of(a) == "lists":
            values = _items_of_rows(on, a, values, indices, named)
        return TopKResult(values, indices)
    values, indices = dense.top_k(keys, count, axes, largest)
    if not on.plain and (skips_nan(a) or is_instance(a, "torch", "Tensor")):
        values = _items(on, a, keys, values, indices, axes)
    return TopKResult(on.deliver(values), on.deliver(indices))


def _items(on: Backend, a: Any, keys: Array, best: Array, indices: Array, axes: int) -> Any:
    """Return the items for the ``best`` keys. A key may only stand for one, as a rank does."""
    items = on.read(a, "a", RANKED)
    items = items if items.ndim else items.reshape(1)
    if type(items) is np.ndarray and targets.same_view(keys, items):
        return best
    found, others = on.empty(indices.shape, items.dtype), options.axes_in(axes)[1:]
    places, out = np.expand_dims(indices, others), np.expand_dims(found, others)
    on.movers(items).take_along(items, axes, places, None, out)
    return with_nan(found, best) if skips_nan(a) else found


def _items_of_rows(on: Composite, a: Any, best: Any, indices: Any, axes: Shape | None) -> Any:
    """Do as `_items` does, for a column of lists."""
    picks = on.read(indices, "indices", INDICES)
    found = on.take_along_axis(on.read(a, "a", RANKED), picks, axes, None)
    if axes is None:
        return with_nan(found, best)
    return found.with_flat_values(with_nan(found.flat_values, best.flat_values))
