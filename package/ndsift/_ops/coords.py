"""Flat indices to coordinates, and back."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import intp
from numpy.typing import DTypeLike

from .._backend.base import Engine
from .._checks import options, results, shapes
from .._checks.options import WRAP
from .._core import MAX_DIMS, per_axis
from .._interop import labels
from .._interop.roles import INDICES, wrapping
from .._types import INT64, SEQUENCES, ModeName, Order, ShapeLike
from .dispatch import pick_engine, pick_index_engine

__all__ = ["ravel_multi_index", "unravel_index"]

_NAMES = [f"multi_index[{axis}]" for axis in range(MAX_DIMS)]


def unravel_index(
    indices: Any,
    shape: ShapeLike,
    order: Order = "C",
    *,
    dtype: DTypeLike = np.intp,
    out: Any = None,
) -> tuple[Any, ...]:
    """Turn flat indices into coordinates, as `numpy.unravel_index` does.

    Parameters
    ----------
    indices
        Integers from 0 to below the size of ``shape``. Any other is a ValueError.
    shape
        Of at most 2**63 - 1 elements.
    order
        "C" if the last axis varies fastest, "F" if the first does.
    dtype
        int32 or int64.
    out
        A block of shape ``(len(shape), *indices.shape)`` to fill.

    Returns
    -------
    tuple
        One array per dimension: the rows of one block.

    Examples
    --------
    >>> ndsift.unravel_index([22, 41, 37], (7, 6))
    (array([3, 6, 6]), array([4, 5, 1]))
    """
    block = coordinate_block(indices, shape, order, dtype, out)
    return per_axis(np.asarray(block) if isinstance(out, np.ndarray) else block)


def coordinate_block(indices: Any, shape: Any, order: Order, dtype: Any, out: Any = None) -> Any:
    """As `unravel_index`, but the coordinates stay in one array."""
    on = pick_index_engine("unravel_index", indices, out)
    flat = on.read(indices, "indices", INDICES)
    shape = options.shape_tuple(shape, "shape")
    fortran_order = order != "C" and options.is_fortran_order(order)
    dtype = INT64 if dtype is intp else options.index_dtype(dtype, *shape)
    if not shape:
        results.coordinate_block(flat.shape, shape)  # which refuses more than one index
    return on.unravel_index(flat, shape, fortran_order, dtype, out)


def _per_axis(on: Engine, multi_index: Any) -> tuple[Any, ...]:
    """Split a single array of coordinates along its first axis."""
    block = on.read(multi_index, "multi_index")
    if block.ndim == 0:
        raise ValueError("multi_index must be a sequence of coordinate arrays")
    shapes.require_known(block.shape[:1], "multi_index")
    return per_axis(block if isinstance(block, np.ndarray) else multi_index)


def ravel_multi_index(
    multi_index: Any,
    dims: ShapeLike,
    mode: ModeName | Sequence[ModeName] = "raise",
    order: Order = "C",
    *,
    dtype: DTypeLike = np.intp,
    out: Any = None,
) -> Any:
    """Turn coordinates into flat indices, as `numpy.ravel_multi_index` does.

    Parameters
    ----------
    multi_index
        One integer array per dimension. They broadcast together.
    dims
        The shape, of at most 2**63 - 1 elements.
    mode
        For a coordinate out of bounds: "raise" a ValueError, "wrap" or "clip". May be given per
        dimension.
    order
        "C" if the last axis varies fastest, "F" if the first does.
    dtype
        int32 or int64.
    out
        An array of the result's shape and dtype to fill.

    Examples
    --------
    >>> ndsift.ravel_multi_index(([3, 6, 6], [4, 5, 1]), (7, 6))
    array([22, 41, 37])
    >>> ndsift.ravel_multi_index(([3, 9], [4, -1]), (7, 6), mode=("clip", "wrap"))
    array([22, 41])
    """
    dims = options.shape_tuple(dims, "dims")
    if isinstance(multi_index, SEQUENCES):
        given = multi_index
        on = pick_engine("ravel_multi_index", *given, out=out)
    else:
        on = pick_index_engine("ravel_multi_index", multi_index, out)
        given = _per_axis(on, multi_index)
    if len(given) != len(dims):
        raise ValueError(f"multi_index has {len(given)} coordinates, but dims has {len(dims)}")
    modes = options.ravel_modes(mode, len(dims))
    coords = []
    for axis, each in enumerate(given):
        role = wrapping(dims[axis]) if modes[axis] is WRAP else INDICES
        coords.append(on.read(each, _NAMES[axis], role))
    fortran_order = order != "C" and options.is_fortran_order(order)
    index = INT64 if dtype is intp else options.index_dtype(dtype, math.prod(dims))
    if not on.plain:
        labels.require_broadcast_alike(
            dict(zip(_NAMES, zip(given, coords, strict=True), strict=False))
        )
    shape = shapes.broadcast(coords, "multi_index")
    return on.ravel_multi_index(coords, dims, modes, fortran_order, shape, index, out)
