"""Options, turned into the forms that engines take."""

import enum
import math
import operator
from typing import Any, cast

import numpy as np
from numpy.exceptions import AxisError

from .. import _core
from .._types import INT32, INT64, INT64_MAX, SEQUENCES, DType, Shape


class Mode(enum.IntEnum):
    """What becomes of an index out of bounds, as in ndsift.h."""

    STRICT = _core.STRICT
    FROM_END = _core.FROM_END
    WRAP = _core.WRAP
    CLIP = _core.CLIP


STRICT, FROM_END, WRAP, CLIP = Mode
# The numbers are NumPy's own for its modes.
_MODES: dict[str | int, Mode | None] = {"clip": CLIP, "wrap": WRAP, 0: CLIP, 1: WRAP, 2: None}


def integer(value: Any, name: str) -> int:
    if type(value) is int:
        return value
    if type(value).__name__ == "SymInt":  # a size that torch is tracing, which must stay a symbol
        return cast(int, value)
    if isinstance(value, (bool, np.bool)) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if isinstance(value, np.ndarray) and np.any(getattr(value, "mask", False)):
        raise TypeError(f"{name} is masked, so it has no value; pass {name}.filled(value)")
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None


def exceeds(a: Any, b: Any) -> bool:
    """Whether ``a > b`` is known now. An extent may be ragged, unknown, or a symbol of torch's."""
    return type(a) is int and type(b) is int and a > b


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
    axes: Shape = ()
    for each in axis:
        axes += (each if type(each) is int and 0 <= each < ndim else axis_index(each, ndim),)
    if len({*axes}) != len(axes):
        raise ValueError(f"axis = {axis} names an axis twice")
    return axes


def axes_in(bits: int) -> Shape:
    return tuple([axis for axis in range(bits.bit_length()) if bits >> axis & 1])


def sorted_axes(axis: Any, ndim: int) -> Shape | None:
    """Return the axes as engines take them: ascending, or None if the caller gave None."""
    if type(axis) is int and -ndim <= axis < ndim:
        return (axis % ndim,)
    return None if axis is None else tuple(sorted(axis_indices(axis, ndim)))


def empty_result(empty: Any) -> int:
    value = integer(empty, "empty")
    if not -INT64_MAX - 1 <= value <= INT64_MAX:
        raise OverflowError(f"empty = {value} does not fit int64")
    return value


def shape_tuple(shape: Any, name: str) -> Shape:
    if type(shape) is not tuple:
        is_one = not isinstance(shape, SEQUENCES) and (type(shape) is int or not np.iterable(shape))
        shape = (shape,) if is_one else tuple(shape)
    for extent in shape:
        if type(extent) is not int or not 0 <= extent <= INT64_MAX:
            shape = tuple(integer(each, f"{name}[{axis}]") for axis, each in enumerate(shape))
            if not all(0 <= each <= INT64_MAX for each in shape):
                raise ValueError(f"{name} = {shape} has a dimension outside 0 to 2**63 - 1")
            break
    if len(shape) > _core.MAX_DIMS:
        raise ValueError(f"{name} has {len(shape)} dimensions; the most is {_core.MAX_DIMS}")
    if math.prod(shape) > INT64_MAX:
        raise ValueError(f"{name} = {shape} has more than 2**63 - 1 elements")
    checked: Shape = shape
    return checked


def narrowest_index(bound: int) -> DType:
    """Return the dtype for private indices below ``bound``."""
    return INT32 if bound <= 2**31 else INT64


def index_dtype(dtype: Any, *bounds: int) -> DType:
    """Return the dtype for results, each of which is below one of the ``bounds``."""
    if dtype is np.intp or dtype is None:
        return INT64
    wanted = np.dtype(str(dtype)[6:] if type(dtype).__module__ == "torch" else dtype)
    if wanted not in (INT32, INT64):
        raise TypeError(f"dtype must be int32 or int64, not {wanted}")
    return require_fit(INT32, *bounds) if wanted == INT32 else INT64


def require_fit(dtype: DType, *bounds: int) -> DType:
    """Refuse an index dtype that cannot hold every result below the ``bounds``."""
    for bound in bounds:
        if dtype is INT32 and exceeds(bound, 2**31):
            raise OverflowError(f"results can reach {bound - 1}, which does not fit dtype int32")
    return dtype


def is_fortran_order(order: Any) -> bool:
    if order not in ("C", "F", "c", "f", None):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    return order in ("F", "f")


def index_mode(mode: Any, raising: Mode) -> Mode:
    """``raising`` is what "raise" means to the caller."""
    if mode == "raise" or mode is None:
        return raising
    if type(mode) is Mode:
        return mode
    if not isinstance(mode, (str, int, np.integer)) or type(mode) is bool or mode not in _MODES:
        raise ValueError(f"mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    return _MODES[mode if isinstance(mode, str) else int(mode)] or raising


def ravel_modes(mode: Any, ndim: int) -> list[Mode]:
    if type(mode) is str and mode == "raise":
        return [STRICT] * ndim
    if not isinstance(mode, SEQUENCES):
        return [index_mode(mode, STRICT)] * ndim
    if len(mode) != ndim:
        raise ValueError(f"mode has {len(mode)} entries, but dims has {ndim}")
    return [index_mode(each, STRICT) for each in mode]


def hit_limit(limit: Any) -> int:
    if limit is None:
        return INT64_MAX
    count = integer(limit, "limit")
    if count < 0:
        raise ValueError(f"limit = {count} is negative")
    return min(count, INT64_MAX)


def require_enough(k: int, length: int) -> None:
    if exceeds(k, length):
        raise ValueError(f"k = {k} is more than the {length} items that there are to choose from")


def function_name(function: str, reduce: object) -> str:
    """Check ``reduce``, and name the call, since an engine may have the function without it."""
    if reduce is None:
        return function
    if not isinstance(reduce, str) or reduce not in ("sum", "min", "max"):
        raise ValueError(f"reduce must be 'sum', 'min', 'max' or None, not {reduce!r}")
    return f"{function} with reduce={reduce!r}"


def lane_length(n: int) -> int:
    if exceeds(0, n) or exceeds(n, _core.MAX_LANE):
        raise ValueError(f"cannot shuffle {n} items; the count must be from 0 to 2**47")
    return n
