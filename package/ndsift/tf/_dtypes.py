"""Giving Python values and NumPy arrays the dtypes that TensorFlow would."""

from typing import Any

import numpy as np

from .. import _core
from .._backend.cuda import ON_GPU
from .._checks.dtypes import stands_for
from .._interop.libraries import is_pandas, is_tensorflow
from .._interop.read import as_array
from .._ops.dispatch import pick_engine
from .._ragged.array import asragged
from .._ragged.ops.engine import RaggedEngine
from .._types import Array, DType

_PYTHON = (bool, int, float, complex, str, bytes, list, tuple, range)
_OBJECT = np.dtype(object)


def _is_tensor(value: Any) -> bool:
    """Whether it keeps its own dtype. TensorFlow converts NumPy's arrays, as it does lists."""
    return not isinstance(value, (*_PYTHON, np.ndarray, np.generic))


def _is_pandas_text(value: Any) -> bool:
    return is_pandas(value) and isinstance(next(iter(value), None), str)


def _encoded(array: Array) -> Array:
    _core.check_memory(array.size * (array.itemsize + 2 * _OBJECT.itemsize))
    items = (each.encode() if isinstance(each, str) else each for each in array.ravel().tolist())
    return np.fromiter(items, object, array.size).reshape(array.shape)


def _leader(value: Any) -> Any:
    """Return the item of a list that sets its dtype: a tensor, or else the first."""
    while isinstance(value, list | tuple) and value:
        is_mixed = len(set(map(type, value))) > 1
        value = next(filter(is_tensorflow, value), value[0]) if is_mixed else value[0]
    return value


def _own_dtype(value: Any, array: Array) -> DType:
    if array.dtype.kind in "SUTO":
        return _OBJECT
    if hasattr(leader := _leader(value), "dtype"):
        return as_array(leader, "item").dtype
    if array.dtype == np.float64:
        return np.dtype(np.float32)
    if array.dtype == np.int64 and (array.astype(np.int32) == array).all():
        return np.dtype(np.int32)
    return array.dtype


def _converted(value: Any, name: str, dtype: DType | None, beside_ragged: bool) -> Any:
    try:
        array, rows = as_array(value, name), None
    except ValueError:  # an uneven list
        if not beside_ragged:
            raise
        rows = asragged(value)
        array = rows.flat_values
    dtype = _own_dtype(value, array) if dtype is None else dtype
    if dtype == _OBJECT and array.dtype.kind in "SUTO":
        # NumPy's own strings would lose their trailing NULs.
        is_python = isinstance(value, _PYTHON) and rows is None and array.dtype.kind in "SU"
        cast = _encoded(np.array(value, object) if is_python else array)
    elif dtype.kind in "SUT" and array.dtype.kind in "SUT":
        cast = array
    else:
        is_integer = array.dtype.kind in "iu" and dtype.kind in "iu"
        is_text = dtype.kind in "SUTO"
        fits = is_integer or (not is_text and np.can_cast(array.dtype, dtype, "same_kind"))
        if array.size and not fits:
            raise TypeError(f"{name} has dtype {array.dtype}, but the result has dtype {dtype}")
        cast = _core.pooled(array.astype, dtype, copy=False)
        if is_integer and cast is not array and (cast != array).any():
            raise OverflowError(f"{name} does not fit the result's dtype {dtype}")
    return cast if rows is None else rows.with_flat_values(cast)


def of_one_dtype(operands: dict[str, Any], *others: Any) -> list[Any]:
    """The first tensor sets the dtype, or else the first operand. ``others`` join in the call."""
    if all(map(_is_tensor, operands.values())) and len(operands) == 1:
        return list(operands.values())
    on = pick_engine("where", *operands.values(), *others)
    dtypes = {k: on.read(v, k).dtype for k, v in operands.items() if _is_tensor(v)}
    if len(set(dtypes.values())) > 1:
        listed = " and ".join(f"{name} has dtype {dtype}" for name, dtype in dtypes.items())
        raise TypeError(f"{listed}; cast one to the other's")
    dtype, results = next(iter(dtypes.values()), None), []
    if any(map(_is_pandas_text, operands.values())):
        dtype = np.dtypes.StringDType()  # it stays text, and so must what is beside it
    for name, value in operands.items():
        if not _is_tensor(value) and not (dtype and stands_for(dtype)):
            cast = _converted(value, name, dtype, isinstance(on, RaggedEngine))
            dtype = cast.dtype
            # A GPU takes lists, but no host arrays.
            is_list = isinstance(value, list | tuple) and on.arrays == ON_GPU
            value = list(cast) if is_list else cast
        results.append(value)
    return results
