"""Recognising other libraries' objects without importing those libraries."""

import functools
import importlib.util
import sys
from typing import Any


def is_instance(value: object, module: str, *class_names: str) -> bool:
    """A module that is not imported has no instances."""
    if loaded := sys.modules.get(module):
        for name in class_names:
            if isinstance(cls := getattr(loaded, name, None), type) and isinstance(value, cls):
                return True
    return False


def is_pandas(value: Any) -> bool:
    is_array = is_instance(value, "pandas.api.extensions", "ExtensionArray")
    return is_array or is_instance(value, "pandas", "Series", "Index")


def is_xarray(value: Any) -> bool:
    return is_instance(value, "xarray", "DataArray", "Variable")


def is_tensorflow(value: Any) -> bool:
    return is_instance(value, "tensorflow", "Tensor", "Variable", "RaggedTensor")


def is_masked(value: Any) -> bool:
    is_astropys = is_instance(value, "astropy.utils.masked", "Masked")
    return is_astropys or is_instance(value, "numpy.ma", "MaskedArray")


def offers_arrow(value: Any) -> bool:
    """An xarray's capsule holds a table of its coordinates, and not the array."""
    cls = type(value)
    offers = hasattr(cls, "__arrow_c_array__") or hasattr(cls, "__arrow_c_stream__")
    return offers and not is_xarray(value)


def null_types() -> set[type]:
    """Return the types of the objects that stand for a null."""
    return {type(None), type(getattr(sys.modules.get("pandas"), "NA", None))}


@functools.cache
def has_pyarrow() -> bool:
    return importlib.util.find_spec("pyarrow") is not None


def is_column(value: Any) -> bool:
    """Whether it is one column of a table, whose library works on it row by row."""
    return is_pandas(value) or offers_arrow(value) or is_instance(value, "awkward", "Array")


def is_tracked(tensor: Any) -> bool:
    """Whether torch is recording a gradient, backward or forward, through a tensor."""
    torch = sys.modules["torch"]
    if tensor.requires_grad and torch.is_grad_enabled():
        return True
    return torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None
