"""The best k of an array in memory."""

import numpy as np

from .. import _core
from .._checks.options import exceeds
from .._types import INT64, Array, Shape
from .numpy_top_k import top_k_with_numpy


def has_kernel(a: Array) -> bool:
    return _core.is_comparable(a)


def require_enough(k: int, length: int) -> None:
    if exceeds(k, length):
        raise ValueError(f"k = {k} is more than the {length} items that there are to choose from")


def _best_shape(shape: Shape, axes: int, k: int) -> Shape:
    """Return the results' shape. ``axes`` has a bit for each searched axis.

    One axis of length k replaces them all, at the place of the lowest.
    """
    lowest = (axes & -axes).bit_length() - 1
    return (
        *shape[:lowest],
        k,
        *[shape[axis] for axis in range(lowest + 1, len(shape)) if not axes >> axis & 1],
    )


def top_k(a: Array, k: int, axes: int, largest: bool) -> tuple[Array, Array]:
    """Return the values and the indices."""
    shape = _best_shape(a.shape, axes, k)
    values, indices = _core.empty(shape, a.dtype), _core.empty(shape, INT64)
    if has_kernel(a):
        _core.top_k(a, axes, largest, values, indices)
    elif issubclass(a.dtype.type, np.void):
        raise TypeError(f"a has dtype {a.dtype}, which has no order; pass one of its fields")
    elif indices.size:
        top_k_with_numpy(a, axes, largest, values, indices)
    return values, indices
