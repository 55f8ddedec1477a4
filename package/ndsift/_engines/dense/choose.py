"""Choosing between two arrays by a condition."""

from typing import Any

import numpy as np
from numpy import ndarray

from ... import _core
from ..._arguments import checks, targets
from ..._arguments.dtypes import PYTHON_SCALARS, native, promoted, type_of
from ..._arguments.inputs import as_array
from ..._types import Array, DType
from .find import testable

# An operand of another dtype is cast so many bytes at a time.
_CAST_BYTES = 1 << 17


def as_operand(value: Any, name: str) -> Any:
    return value if type(value) in PYTHON_SCALARS else as_array(value, name)


def typed(value: Any, dtype: DType, name: str) -> Array:
    """Return an array, cast to ``dtype`` now if that takes little memory."""
    if type(value) is ndarray:
        # NumPy's cast to StringDType ignores the byte order.
        array: Array = native(value) if dtype.kind == "T" else value
        small = array.size * dtype.itemsize <= _CAST_BYTES
        return array.astype(dtype) if small and array.dtype != dtype else array
    try:
        return np.array(value, dtype)
    except OverflowError:
        raise OverflowError(f"{name} = {value} does not fit the result's dtype {dtype}") from None


def _choose_with_casts(condition: Array, x: Array, y: Array, result: Array) -> None:
    with np.nditer(
        [condition, x, y, result],
        ["external_loop", "buffered", "zerosize_ok"],
        [["readonly"], ["readonly"], ["readonly"], ["writeonly"]],
        [condition.dtype, result.dtype, result.dtype, result.dtype],
        casting="unsafe",
        buffersize=_CAST_BYTES // max(result.itemsize, 1) + 1,
    ) as pieces:
        for piece in pieces:
            _core.where(*piece)


def where(condition: Any, x: Any, y: Any, out: Any) -> Any:
    condition = testable(condition, "condition")
    if type(x) is type(y) is ndarray and x.dtype is y.dtype and x.dtype.isbuiltin == 1:
        dtype, needs_casts = x.dtype, False
    else:
        x, y = as_operand(x, "x"), as_operand(y, "y")
        dtype = promoted(type_of(x), type_of(y))
        x, y = typed(x, dtype, "x"), typed(y, dtype, "y")
        needs_casts = x.dtype != dtype or y.dtype != dtype
    shape = condition.shape
    if x.shape != shape or y.shape != shape:
        shape = checks.broadcast_shape([shape, x.shape, y.shape], "condition, x and y")
    if out is None:
        result = _core.allocate_like(shape, dtype, x, y, condition)
    else:
        # A cast can fail halfway, so only a plain choice is made in place.
        target = targets.as_out(out, shape, dtype)
        others = [each for each in (x, y) if needs_casts or not targets.same_view(each, target)]
        result = targets.prepare(out, shape, dtype, condition, *others)
    if dtype.hasobject:
        result[...] = np.where(condition, x, y)
    elif needs_casts:
        _choose_with_casts(condition, x, y, result)
    else:
        _core.where(condition, x, y, result)
    return targets.deliver(result, out)
