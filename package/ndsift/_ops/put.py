"""Writing in place by indices that count within each lane."""

from typing import Any

import numpy as np

from .. import _core
from .._backend import owned
from .._backend.cpu import CPU, Cpu
from .._checks import faults, options, shapes, targets
from .._checks.dtypes import PYTHON_SCALARS, stands_for
from .._interop import labels
from .._interop.roles import ALTERNATIVE, ARRAY, INDICES
from .._types import SEQUENCES, Array, Axes, DType
from .dispatch import cpu_for, engine_for

__all__ = ["put_along_axis"]


def _cast(on: Cpu, values: Any, dtype: DType) -> Array:
    """Convert as an assignment does: a Python number must fit, and an array is cast."""
    if type(values) in PYTHON_SCALARS:
        return on.cast(values, dtype, "values")
    items = on.read(values, "values", ALTERNATIVE if dtype.kind == "O" else ARRAY)
    if isinstance(values, SEQUENCES) and not stands_for(dtype):
        return np.array(values, dtype)
    return (
        items if items.dtype == dtype else on.cast(items, dtype, "values").astype(dtype, copy=False)
    )


def put_along_axis(arr: Any, indices: Any, values: Any, axis: Axes) -> None:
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
        They broadcast to that shape, and are cast to the dtype of ``arr``.
    axis
        An axis, or a tuple of axes within which an index counts in C order. None means all, and
        then ``indices`` may have any shape.

    Examples
    --------
    >>> images = np.array([[[1, 9], [3, 4]], [[5, 6], [8, 7]]])
    >>> peaks = ndsift.argmax(images, axis=(1, 2), keepdims=True)
    >>> ndsift.put_along_axis(images, peaks, 0, axis=(1, 2))
    >>> images.reshape(2, 4)
    array([[1, 0, 3, 4],
           [5, 6, 0, 7]])
    """
    engine = engine_for(arr, indices, values)
    if not engine.has_kernels:
        target, picks = engine.read(arr, "arr"), engine.read(indices, "indices", INDICES)
        named = None if axis is None else options.axes_in(options.axis_bits(axis, target.ndim))
        return engine.put_along_axis(target, picks, values, named)
    on = CPU if engine is CPU else cpu_for("put_along_axis", arr, indices, values)
    target, picks = on.target(arr, "arr"), on.read(indices, "indices", INDICES)
    axes, items = options.axis_bits(axis, target.ndim), _cast(on, values, target.dtype)
    if not on.plain:
        labels.require_broadcast_alike({"indices": (indices, picks), "values": (values, items)})
    shape = picks.shape if axis is None else shapes.along(target.shape, picks.shape, axes)
    while items.ndim > len(shape) and len(items) == 1:
        items = items[0, ...]
    shapes.require_values_fit(items.shape, shape)
    places = picks.copy() if targets.overlap(picks, target) else picks
    items = items.copy() if targets.overlap(items, target) else items
    if axis is None or not target.ndim:
        target, axes = (target, axes) if target.ndim else (target[None], 1)
        lane = (1,) * (target.ndim - 1) + (picks.size,)
        places = places.reshape(lane)
        items = np.broadcast_to(items, shape).reshape(lane) if items.ndim else items
    elif places.shape != shape:
        places = np.broadcast_to(places, shape)
    try:
        (owned.put_along if target.dtype.hasobject else _core.put_along)(
            target, axes, places, items
        )
    except _core.OutOfBounds as fault:
        raise faults.in_take_along(fault, picks, shape, target.shape, axis) from None
