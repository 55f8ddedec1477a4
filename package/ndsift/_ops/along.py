"""Reading and writing by indices that count within each lane or batch entry."""

from typing import Any, SupportsIndex

from .._checks import options, results, shapes
from .._interop import labels
from .._interop.owners import kind_of
from .._interop.roles import DEFERRED, INDICES, INDICES_OR_MISSING
from .._types import Axes, Reduce, ShapeLike
from .dispatch import pick_engine

__all__ = ["scatter", "take_along_axis"]


def take_along_axis(arr: Any, indices: Any, axis: Axes = -1, *, fill_value: Any = None) -> Any:
    """Pick from each lane by that lane's own indices, as `numpy.take_along_axis` does.

    This reads back what ``argmin(arr, axis, keepdims=True)`` found, for any ``axis``.

    Parameters
    ----------
    arr
        An array.
    indices
        Integers with as many dimensions as ``arr``, which broadcast against it on the other axes.
    axis
        An axis, or a tuple of axes within which an index counts in C order. None means all, and
        then ``indices`` may have any shape.
    fill_value
        What a negative index gives, which pairs with ``empty=-1``. It must fit the dtype of
        ``arr``. Without it, a negative index counts from the end.

    Examples
    --------
    >>> images = np.array([[[1, 9], [3, 4]], [[5, 6], [8, 7]]])
    >>> peaks = ndsift.argmax(images, axis=(1, 2), keepdims=True)
    >>> ndsift.take_along_axis(images, peaks, axis=(1, 2)).ravel()
    array([9, 8])
    """
    on = pick_engine("take_along_axis", arr, indices, fill=fill_value)
    source = on.read(arr, "arr", DEFERRED)
    picks = on.read(indices, "indices", INDICES if fill_value is None else INDICES_OR_MISSING)
    axes = options.sorted_axes(axis, source.ndim)
    fill = None if fill_value is None else on.item(fill_value, source.dtype, "fill_value")
    if not on.plain and axes is not None:
        labels.require_lined_up({"arr": (arr, 0), "indices": (indices, 0)}, axes)
    shape = results.along(source.shape, picks.shape, axes)
    return on.take_along_axis(source, picks, axes, fill, shape)


def scatter(
    indices: Any,
    values: Any,
    shape: ShapeLike,
    *,
    batch_dims: SupportsIndex | None = None,
    fill_value: Any = 0,
    reduce: Reduce | None = None,
    out: Any = None,
) -> Any:
    """Put values at flat C-order indices of a new array: max-unpooling.

    Where an index repeats, the last value wins, unless ``reduce`` combines them.

    Parameters
    ----------
    indices
        Non-negative integers. For coordinates, pass them through `ravel_multi_index`.
    values
        They broadcast to ``indices``, and set the dtype.
    shape
        The result's shape.
    batch_dims
        Indices count within each entry of so many leading axes: 0 for the whole array, 1 for
        TensorFlow's default pooling indices, 2 for torch's. Required if ``indices`` has more than
        one dimension.
    fill_value
        What the other places hold. It must fit the dtype; 0 stands for any dtype's zero.
    reduce
        "sum", "min" or "max" of the values for each place. ``fill_value`` takes no part. Floats are
        added as float64, and rounded once.
    out
        An array of the result's shape and dtype. All of it is overwritten.

    Examples
    --------
    >>> ndsift.scatter([[2], [0]], [[7], [8]], (2, 3), batch_dims=1)
    array([[0, 0, 7],
           [8, 0, 0]])
    >>> ndsift.scatter([2, 0, 2], [1, 2, 3], 4, fill_value=-1, reduce="sum")
    array([ 2, -1,  4, -1])
    """
    if type(indices) is tuple:
        raise TypeError(
            "indices must be flat positions, not a tuple of coordinates; "
            "pass ravel_multi_index(indices, shape)"
        )
    function = options.function_name("scatter", reduce)
    on = pick_engine(function, indices, values, out=out, fill=fill_value)
    places, items = on.read(indices, "indices", INDICES), on.read(values, "values")
    shape = options.shape_tuple(shape, "shape")
    batch = shapes.scatter_batch_dims(batch_dims, places.shape, items.shape, shape)
    fill = on.item(fill_value, items.dtype, "fill_value")
    if not on.plain:
        labels.require_broadcast_alike({"indices": (indices, places), "values": (values, items)})
        if reduce in ("min", "max") and kind_of(values) == "categories":
            raise TypeError(
                "values are categories, whose order scatter would not follow; use group_reduce, "
                "or pass np.asarray(values) to rank them by value"
            )
    return on.scatter(places, items, shape, batch, fill, reduce, out)
