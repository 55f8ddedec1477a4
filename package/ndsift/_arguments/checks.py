"""Checks on options, shapes and dtypes. They never look at data, so every engine can share them."""

import math
import operator
from typing import Any

import numpy as np
from numpy.exceptions import AxisError

from .. import _core
from .._types import SEQUENCES, DType, Shape

INT32 = np.dtype(np.int32)
INT64 = np.dtype(np.int64)
INT64_MAX = 2**63 - 1

_MODES = {"wrap": _core.WRAP, "clip": _core.CLIP}


def integer(value: Any, name: str) -> int:
    if type(value) is int:
        return value
    if isinstance(value, bool | np.bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None


def axis_index(axis: Any, ndim: int) -> int:
    index: int = axis if type(axis) is int else integer(axis, "axis")
    if not -ndim <= index < ndim:
        raise AxisError(index, ndim)
    return index % ndim


def axis_indices(axis: Any, ndim: int) -> Shape:
    """Return the axes in the caller's order. None means all."""
    if axis is None:
        return tuple(range(ndim))
    if not isinstance(axis, SEQUENCES):
        # As in NumPy, a 0-d array may be reduced along axis 0.
        index = axis_index(axis, ndim or 1)
        return (index,) if ndim else ()
    axes = tuple([axis_index(each, ndim) for each in axis])
    if len(set(axes)) != len(axes):
        raise ValueError(f"axis = {axis} names an axis twice")
    return axes


def axis_bits(axis: Any, ndim: int) -> int:
    """Return the axes as a set: bit k stands for axis k."""
    if axis is None:
        return (1 << ndim) - 1
    if type(axis) is int and 0 <= axis < ndim:
        return 1 << axis
    bits = 0
    for index in axis_indices(axis, ndim):
        bits |= 1 << index
    return bits


def reduced_shape(shape: Shape, reduced: int, keepdims: bool) -> Shape:
    if keepdims:
        return tuple([1 if reduced >> axis & 1 else extent for axis, extent in enumerate(shape)])
    return tuple([extent for axis, extent in enumerate(shape) if not reduced >> axis & 1])


def empty_result(empty: Any) -> int:
    value = integer(empty, "empty")
    if not -INT64_MAX - 1 <= value <= INT64_MAX:
        raise OverflowError(f"empty = {value} does not fit int64")
    return value


def shape_tuple(shape: Any, name: str) -> Shape:
    if type(shape) is not tuple:
        shape = tuple(shape) if np.iterable(shape) else (shape,)
    for extent in shape:
        if type(extent) is not int or not 0 <= extent <= INT64_MAX:
            shape = tuple(integer(each, f"{name}[{axis}]") for axis, each in enumerate(shape))
            if min(shape) < 0 or max(shape) > INT64_MAX:
                raise ValueError(f"{name} = {shape} has a dimension outside 0 to 2**63 - 1")
            break
    if len(shape) > _core.MAX_DIMS:
        raise ValueError(f"{name} has {len(shape)} dimensions; the most is {_core.MAX_DIMS}")
    if math.prod(shape) > INT64_MAX:
        raise ValueError(f"{name} = {shape} has more than 2**63 - 1 elements")
    checked: Shape = shape
    return checked


def broadcast_shape(shapes: list[Shape], name: str) -> Shape:
    result: Shape = ()
    for shape in shapes:
        if shape == result or not shape:
            continue
        longer, shorter = (shape, result) if len(shape) > len(result) else (result, shape)
        merged = list(longer)
        for axis, extent in enumerate(shorter, len(longer) - len(shorter)):
            if merged[axis] == 1:
                merged[axis] = extent
            elif extent not in (1, merged[axis]):
                listed = ", ".join(map(str, shapes))
                raise ValueError(f"the shapes of {name} do not broadcast together: {listed}")
        result = tuple(merged)
    return result


def narrowest_index(bound: int) -> DType:
    """Return the dtype for private indices below ``bound``."""
    return INT32 if bound <= 2**31 else INT64


def index_dtype(dtype: Any, bound: int) -> DType:
    """Return the dtype for results below ``bound``."""
    if dtype is np.intp or dtype is None:
        return INT64
    wanted = np.dtype(dtype)
    if wanted == INT64:
        return INT64
    if wanted != INT32:
        raise TypeError(f"dtype must be int32 or int64, not {wanted}")
    if bound > 2**31:
        raise OverflowError(f"results can reach {bound - 1}, which does not fit dtype int32")
    return INT32


def is_fortran_order(order: Any) -> bool:
    if order not in ("C", "F", "c", "f", None):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    return order in ("F", "f")


def index_mode(mode: Any, raising: int) -> int:
    """Translate a mode. ``raising`` is what "raise" means to the caller."""
    if mode is None or mode == "raise":
        return raising
    if not isinstance(mode, str) or mode not in _MODES:
        raise ValueError(f"mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    return _MODES[mode]


def ravel_modes(mode: Any, ndim: int) -> list[int]:
    if type(mode) is str and mode == "raise":
        return [_core.STRICT] * ndim
    if not isinstance(mode, SEQUENCES):
        return [index_mode(mode, _core.STRICT)] * ndim
    if len(mode) != ndim:
        raise ValueError(f"mode has {len(mode)} entries, but dims has {ndim}")
    return [index_mode(each, _core.STRICT) for each in mode]


def one_per_dimension(multi_index: Any, ndim: int) -> None:
    if getattr(multi_index, "ndim", 1) == 0:
        raise ValueError(f"multi_index must be a sequence of {ndim} coordinate arrays")
    if len(multi_index) != ndim:
        raise ValueError(f"multi_index has {len(multi_index)} coordinates, but dims has {ndim}")


def block_shape(indices: Shape, shape: Shape) -> Shape:
    """Return the shape of the block that `unravel_index` fills."""
    if indices and not shape:
        raise ValueError(f"shape () takes a single index, not indices of shape {indices}")
    return (len(shape), *indices)


def one_dimension(shape: Shape, name: str) -> None:
    if len(shape) != 1:
        raise ValueError(f"{name} must have one dimension, not shape {shape}")


def taken_axes(shape: Shape, axis: Any) -> tuple[int, int, int]:
    """Return the first axis that `take` picks along, their count, and their size."""
    if axis is None or (not shape and axis_index(axis, 1) == 0):
        return 0, len(shape), math.prod(shape)
    first = axis_index(axis, len(shape))
    return first, 1, shape[first]


def has_coordinates(ndim: int) -> None:
    if ndim == 0:
        raise ValueError("a is 0-d, so it has no coordinates; pass np.atleast_1d(a)")


def hit_limit(limit: Any) -> int:
    if limit is None:
        return INT64_MAX
    count = integer(limit, "limit")
    if count < 0:
        raise ValueError(f"limit = {count} is negative")
    return min(count, INT64_MAX)


def bool_mask(mask_dtype: DType) -> None:
    if mask_dtype.kind != "b":
        raise TypeError(
            f"mask must have dtype bool, not {mask_dtype}; pass mask != 0, or use take for indices"
        )


def masked_axis(shape: Shape, mask_shape: Shape, mask_dtype: DType, axis: Any) -> int:
    """Return the first axis that a mask covers."""
    bool_mask(mask_dtype)
    if not mask_shape:
        raise ValueError("mask must have at least one dimension")
    first = axis_index(axis, len(shape))
    covered = shape[first : first + len(mask_shape)]
    if covered != mask_shape:
        raise ValueError(
            f"mask has shape {mask_shape}, but the array of shape {shape} has {covered} "
            f"from axis {first}"
        )
    return first


def known(lengths: list[int]) -> list[int]:
    """Dask gives NaN for a length that it does not know yet."""
    if any(map(math.isnan, lengths)):
        raise ValueError("an operand has unknown chunk sizes; call compute_chunk_sizes() first")
    return lengths


def row_choice_shape(condition: Shape, x: Shape, y: Shape) -> Shape:
    """Return the shape at which a condition with one flag per row broadcasts."""
    one_dimension(condition, "condition")
    shape = x if x == y else broadcast_shape([x, y], "x and y")
    if shape and shape[0] != condition[0]:
        raise ValueError(f"condition has {condition[0]} flags, but x and y have {shape[0]} rows")
    return condition + (1,) * (len(shape) - 1)


def along_shape(shape: Shape, indices: Shape, axes: int) -> Shape:
    """Return the shape that `take_along_axis` gives."""
    if len(indices) != len(shape):
        raise ValueError(
            f"indices has shape {indices}, but must have the {len(shape)} dimensions of arr; "
            "argmin and argmax give that with keepdims=True"
        )
    result = list(indices)
    for axis, extent in enumerate(shape):
        if not axes >> axis & 1 and extent != 1:
            if indices[axis] not in (1, extent):
                raise IndexError(
                    f"indices of shape {indices} and arr of shape {shape} differ on axis {axis}"
                )
            result[axis] = extent
    return tuple(result)


def scatter_batch_dims(batch_dims: Any, indices: Shape, values: Shape, shape: Shape) -> int:
    if broadcast_shape([indices, values], "indices and values") != indices:
        raise ValueError(f"values of shape {values} do not broadcast to indices of shape {indices}")
    if batch_dims is None:
        if len(indices) > 1:
            raise ValueError(
                f"indices has shape {indices}, so batch_dims must be given: 0 if they count within "
                "the whole array, 1 for TensorFlow's default pooling indices, 2 for torch's"
            )
        return 0
    count = integer(batch_dims, "batch_dims")
    if not 0 <= count <= min(len(indices), len(shape)) or indices[:count] != shape[:count]:
        raise ValueError(
            f"batch_dims = {count} is not a number of leading axes that indices of shape {indices} "
            f"share with shape {shape}"
        )
    return count


def nothing_to_choose(which: str) -> ValueError:
    return ValueError(
        f"{which} is empty, or all of it is skipped as NaN; pass empty=-1 to allow that"
    )


def no_dtype(dtype: Any) -> None:
    if dtype is not None:
        raise TypeError("dtype applies only when x is an integer; an array keeps its own")


def one_length(lengths: list[Any], axis: Any) -> None:
    """A length that is not an integer is ragged or unknown, which its engine will refuse."""
    for i, length in enumerate(lengths):
        if type(length) is type(lengths[0]) is int and length != lengths[0]:
            raise ValueError(
                f"arrays[{i}] has {length} items along axis {axis}, but arrays[0] has {lengths[0]}"
            )


def lane_length(n: int) -> int:
    if not 0 <= n <= _core.MAX_LANE:
        raise ValueError(f"cannot shuffle {n} items; the count must be from 0 to 2**47")
    return n


def lane_axis(shape: Shape, axis: Any) -> int:
    index = axis_index(axis, len(shape))
    lane_length(shape[index])
    return index


def coordinates(position: int, shape: Shape) -> list[int]:
    coords: list[int] = []
    for extent in reversed(shape):
        position, coord = divmod(position, extent)
        coords.insert(0, coord)
    return coords
