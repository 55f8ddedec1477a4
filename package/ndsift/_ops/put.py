"""Writing in place by indices that count within each lane."""

from typing import Any

from .._checks import options, results, shapes
from .._interop import labels
from .._interop.roles import INDICES
from .._types import Axes, Reduce
from .dispatch import pick_engine

__all__ = ["put_along_axis"]


def put_along_axis(
    arr: Any, indices: Any, values: Any, axis: Axes, *, reduce: Reduce | None = None
) -> None:
    """Write into each lane at that lane's own indices, as `numpy.put_along_axis` does.

    It is the inverse of `take_along_axis`. Where an index repeats, the last value wins. A bad index
    is an IndexError, and leaves ``arr`` as it was.

    Parameters
    ----------
    arr
        A writable array, which is changed in place.
    indices
        Integers with as many dimensions as ``arr``, which broadcast against it on the other axes.
        A negative one counts from the end.
    values
        They broadcast to that shape, and must fit the dtype of ``arr``.
    axis
        An axis, or a tuple of axes within which an index counts in C order. None means all, and
        then ``indices`` may have any shape.
    reduce
        "sum", "min" or "max" combines each value with what its place holds, as ``np.add.at`` does
        for a sum. Floats are added as float64, and only their sum is rounded to the dtype of
        ``arr``. No other place is written.

    Examples
    --------
    >>> images = np.array([[[1, 9], [3, 4]], [[5, 6], [8, 7]]])
    >>> peaks = ndsift.argmax(images, axis=(1, 2), keepdims=True)
    >>> ndsift.put_along_axis(images, peaks, 0, axis=(1, 2))
    >>> images.reshape(2, 4)
    array([[1, 0, 3, 4],
           [5, 6, 0, 7]])
    >>> totals = np.array([10, 20, 30])
    >>> ndsift.put_along_axis(totals, [2, 0, 2], [1, 2, 3], 0, reduce="sum")
    >>> totals
    array([12, 20, 34])
    """
    on = pick_engine(options.function_name("put_along_axis", reduce), arr, indices, values)
    target, picks = on.target(arr, "arr"), on.read(indices, "indices", INDICES)
    axes = options.sorted_axes(axis, target.ndim)
    items = (on.addends if reduce == "sum" else on.assigned)(values, target, "values")
    if not on.plain:
        labels.require_broadcast_alike({"indices": (indices, picks), "values": (values, items)})
    shape = results.along(target.shape, picks.shape, axes)
    while items.ndim > len(shape) and items.shape[0] == 1 and None not in items.shape:
        items = items.reshape(items.shape[1:])  # as in an assignment
    shapes.require_values_fit(items.shape, shape)
    return on.put_along_axis(target, picks, items, axes, reduce, shape)
