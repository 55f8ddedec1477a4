"""Recognising other libraries' objects without importing those libraries."""

import functools
import importlib.util
import sys
from typing import Any


def is_instance(value: object, module: str, class_name: str) -> bool:
    """A module that is not imported has no instances."""
    cls = getattr(sys.modules.get(module), class_name, None)
    return isinstance(cls, type) and isinstance(value, cls)


def is_arrow(value: Any) -> bool:
    return any(is_instance(value, "pyarrow", cls) for cls in ("Array", "ChunkedArray", "Scalar"))


def is_pandas(value: Any) -> bool:
    is_array = is_instance(value, "pandas.api.extensions", "ExtensionArray")
    return (
        is_array or is_instance(value, "pandas", "Series") or is_instance(value, "pandas", "Index")
    )


def is_xarray(value: Any) -> bool:
    return is_instance(value, "xarray", "DataArray") or is_instance(value, "xarray", "Variable")


def is_tensorflow(value: Any) -> bool:
    return any(is_instance(value, "tensorflow", c) for c in ("Tensor", "Variable", "RaggedTensor"))


def offers_arrow(value: Any) -> bool:
    cls = type(value)
    return hasattr(cls, "__arrow_c_array__") or hasattr(cls, "__arrow_c_stream__")


@functools.cache
def has_pyarrow() -> bool:
    return importlib.util.find_spec("pyarrow") is not None


def is_column(value: Any) -> bool:
    """Whether it is one column of a table, whose library works on it row by row."""
    return is_pandas(value) or offers_arrow(value) or is_instance(value, "awkward", "Array")


def skips_nan(value: Any) -> bool:
    """Whether its library passes over NaN when it looks for an extreme."""
    return is_column(value) or is_xarray(value)


def is_tracked(tensor: Any) -> bool:
    """Whether torch is recording a gradient, backward or forward, through a tensor."""
    torch = sys.modules["torch"]
    if tensor.requires_grad and torch.is_grad_enabled():
        return True
    return torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None


def has_ranks(value: Any) -> bool:
    """Whether it holds categories that are ordered by their declaration, not by their values."""
    value = value.data if is_xarray(value) else value
    if is_pandas(value) and str(value.dtype) == "category":
        return True
    kind = getattr(value, "type", None) or getattr(value, "dtype", "")
    return is_column(value) and any(mark in str(kind) for mark in ("ordered=1", "Enum("))
