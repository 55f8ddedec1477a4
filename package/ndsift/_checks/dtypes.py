"""Type promotion, and stand-ins for the dtypes that NumPy lacks."""

from typing import Any

import numpy as np

from .._types import FLOAT64, Array, DType

# Their type yields to an array's, as in NumPy.
PYTHON_SCALARS = (bool, int, float, complex)

_STAND_IN = "ndsift:"


def stand_in(name: str, itemsize: int) -> DType:
    """Return a record dtype that carries the bits of, say, torch's bfloat16 through the kernels."""
    return np.dtype([(_STAND_IN + name, f"V{itemsize}")])


def stands_for(dtype: DType) -> str | None:
    names = dtype.names
    return names[0].removeprefix(_STAND_IN) if names and names[0].startswith(_STAND_IN) else None


def native(values: Array) -> Array:
    return values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("="))


def promoted(x: Any, y: Any) -> DType:
    """Return the dtype that `numpy.where` gives. Each operand is a dtype or a Python scalar."""
    if getattr(x, "kind", "b") in "biufc" and getattr(y, "kind", "b") in "biufc":
        return np.result_type(x, y)
    for own, other in (x, y), (y, x):
        if type(own) not in PYTHON_SCALARS and (name := stands_for(own)):
            # The rules of ml_dtypes, which gives NumPy these types.
            if type(other) in PYTHON_SCALARS:
                yields = type(other) is not complex
            else:
                yields = other == own or (other.kind in "biu" and other.itemsize == 1)
            wider = np.dtype(np.complex64 if name.startswith("complex") else np.float32)
            return own if yields else promoted(wider, other)
    samples = [each if type(each) in PYTHON_SCALARS else np.zeros(0, each) for each in (x, y)]
    return np.where(False, *samples).dtype


def added_as(dtype: DType) -> DType:
    """Return the dtype for what is added to such items, so that only the sum is rounded."""
    if dtype.char in "efd" or (stands_for(dtype) or dtype.type.__name__) == "bfloat16":
        return FLOAT64
    return np.dtype(np.complex128) if dtype.char in "FD" else dtype


def type_of(operand: Any) -> Any:
    """Return what `promoted` needs of an array or a Python scalar."""
    return operand if type(operand) in PYTHON_SCALARS else operand.dtype
