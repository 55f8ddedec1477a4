"""Single values, such as ``fill_value``, in a dtype that another argument sets."""

from typing import Any

import numpy as np

from .._checks.dtypes import PYTHON_SCALARS, stands_for
from .._types import Array, DType
from .fills import fitted
from .libraries import is_instance
from .read import as_array


def as_item(value: Any, dtype: DType, name: str) -> Array:
    if stands_for(dtype):
        from .tensors import converted

        wider = np.dtype(np.complex64 if "complex" in str(dtype) else np.float32)
        return converted(as_item(value, wider, name), dtype)
    if type(value) not in PYTHON_SCALARS:
        if is_instance(value, "torch", "Tensor") or is_instance(value, "cupy", "ndarray"):
            value = value.tolist()
        elif dtype.kind not in "OV":
            given = as_array(value, name, "anything")
            value = value if isinstance(value, str | bytes) or given.dtype.hasobject else given[()]
    return fitted(value, dtype, name)


def scalar_as(value: Any, dtype: DType, name: str) -> Array:
    """Return a Python scalar in the dtype that it was promoted to."""
    if dtype.names:
        return as_item(value, dtype, name)
    try:
        return np.array(value, dtype)
    except OverflowError:
        raise OverflowError(f"{name} = {value} does not fit the result's dtype {dtype}") from None
