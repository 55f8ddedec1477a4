"""TensorFlow's argument names and results, on ndsift's kernels. It does not need TensorFlow.

``name`` and ``validate_indices`` have no effect, as in TensorFlow's eager mode.
"""

from typing import Any

import numpy as np

from .._checks import options
from .._interop.owners import exported
from .._interop.roles import CONDITION, DEFERRED, INDICES
from .._ops import coords, find, select
from .._ops import where as choose
from .._ops.dispatch import pick_engine
from .._ragged_layout import Layout, checked, require_same_rows
from .._types import ShapeLike
from . import _gather
from ._dtypes import of_one_dtype

__all__ = ["boolean_mask", "gather", "unravel_index", "where", "where_v1"]


def unravel_index(indices: Any, dims: ShapeLike, name: str | None = None) -> Any:
    """Return coordinates as one array: ``(ndim,)`` for a scalar, ``(ndim, n)`` for a vector.

    They are int32 for int32 indices, as Python's are if they fit, and otherwise int64.

    Examples
    --------
    >>> ndsift.tf.unravel_index([2, 5, 7], [3, 3])
    array([[0, 1, 2],
           [2, 2, 1]], dtype=int32)
    """
    if isinstance(indices, list | tuple | range | int) and indices not in ([], (), range(0)):
        (indices,) = of_one_dtype({"indices": indices})
    indices = exported(indices)
    given = pick_engine("unravel_index", indices).read(indices, "indices", INDICES)
    if given.ndim > 1:
        raise ValueError(f"indices must be a scalar or a vector, not of shape {given.shape}")
    shape = options.shape_tuple(dims, "dims")
    narrow = given.dtype.str[1:] == "i4" and max(shape, default=0) <= 2**31
    return coords.coordinate_block(indices, shape, "C", np.int32 if narrow else None)


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Any:
    """Choose from ``x`` and ``y`` with broadcasting, or alone give the ``(count, ndim)`` matrix.

    Examples
    --------
    >>> ndsift.tf.where([[True, False], [False, True]])
    array([[0, 0],
           [1, 1]])
    """
    if x is None and y is None:
        return find.argwhere(condition)
    if x is None or y is None:
        raise ValueError(f"{'x' if x is None else 'y'} is missing; give both x and y, or neither")
    condition, x, y = map(exported, (condition, x, y))
    return choose.where(condition, *of_one_dtype({"x": x, "y": y}, condition))


def where_v1(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Any:
    """As `where`, but nothing broadcasts: the shapes are equal, or a 1-D condition picks rows.

    Examples
    --------
    >>> ndsift.tf.where_v1([True, False], [[1, 2], [3, 4]], [[5, 6], [7, 8]])
    array([[1, 2],
           [7, 8]], dtype=int32)
    """
    if x is None or y is None:
        return where(condition, x, y)
    on = pick_engine("where", condition, x, y)
    read = {"condition": on.read(condition, "condition", CONDITION)}
    read |= {"x": on.read(x, "x"), "y": on.read(y, "y")}
    x, y = of_one_dtype({"x": x, "y": y}, condition)
    flags, shape, other = (each.shape for each in read.values())
    if None in flags + shape + other:
        if len(flags) == 1 and shape and other:
            return choose.where_rows(condition, x, y)
        for each in "xy":
            if read[each].shape != flags:
                raise ValueError(
                    f"condition has shape {flags}, but {each} has shape {read[each].shape}; "
                    "they must be equal, and ragged on the same axes"
                )
            rows = checked(read["condition"]), checked(read[each])
            require_same_rows(*rows, rows[0].depth, ("condition", each))
    if other != shape:
        raise ValueError(f"x has shape {shape}, but y has shape {other}")
    # TensorFlow takes a scalar condition too.
    if flags in (shape, ()):
        return choose.where(condition, x, y)
    if flags != shape[:1]:
        raise ValueError(
            f"condition has shape {flags}, but x and y have shape {shape}; "
            "it must match them, or have one flag per row"
        )
    return choose.where_rows(condition, x, y)


def boolean_mask(
    tensor: Any, mask: Any, axis: Any = None, name: str | None = "boolean_mask"
) -> Any:
    """Keep the slices where ``mask`` is true.

    Examples
    --------
    >>> ndsift.tf.boolean_mask([0, 1, 2, 3], [True, False, True, False])
    array([0, 2], dtype=int32)
    """
    (tensor,) = of_one_dtype({"tensor": tensor}, mask := exported(mask))
    return select.boolean_mask(tensor, mask, 0 if axis is None else axis)


def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    axis: Any = None,
    batch_dims: Any = 0,
    name: str | None = None,
) -> Any:
    """Pick slices along an axis, by default the first after the batch dimensions.

    Each entry of the first ``batch_dims`` axes has indices of its own. A negative index is an
    IndexError.

    Examples
    --------
    >>> ndsift.tf.gather(np.arange(10).reshape(5, 2), [1, 0], axis=1)[:2]
    array([[1, 0],
           [3, 2]])
    >>> ndsift.tf.gather(np.arange(6).reshape(2, 3), [2, 0], batch_dims=1)
    array([2, 3])
    """
    (params,) = of_one_dtype({"params": params}, indices := exported(indices))
    batch = options.integer(batch_dims, "batch_dims")
    on = pick_engine("take", params, indices)
    source, picks = on.read(params, "params", DEFERRED), on.read(indices, "indices", INDICES)
    along = options.axis_index(batch if axis is None else axis, source.ndim)
    batch += picks.ndim if batch < 0 else 0
    if not 0 <= batch <= min(along, picks.ndim):
        raise ValueError(
            f"batch_dims = {batch_dims} must not be past axis {along}, nor past the "
            f"{picks.ndim} dimensions of indices"
        )
    if along and isinstance(source, Layout):
        return _gather.in_rows(source, picks, along, batch)
    if batch:
        return _gather.per_batch(params, source.shape, indices, picks.shape, along, batch)
    return select.take(params, indices, along, None, options.STRICT)
