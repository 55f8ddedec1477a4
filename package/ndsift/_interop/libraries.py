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


def skips_nan(value: Any) -> bool:
    """Whether its library passes over NaN when it looks for an extreme."""
    return is_column(value) or is_xarray(value)


def is_tracked(tensor: Any) -> bool:
    """Whether torch is recording a gradient, backward or forward, through a tensor."""
    torch = sys.modules["torch"]
    if tensor.requires_grad and torch.is_grad_enabled():
        return True
    return torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None


def arrow_type(value: Any) -> Any:
    """Return the type of a column of Arrow data, or None if it is none or cannot be asked."""
    # An iterator can be read only once, and a table would be converted in vain.
    if not offers_arrow(value) or hasattr(value, "__next__") or hasattr(type(value), "columns"):
        return None
    if is_arrow(value):
        return value.type
    if not has_pyarrow():
        return None
    import pyarrow as pa

    return (pa.array if hasattr(value, "__arrow_c_array__") else pa.chunked_array)(value).type


def _spelled_type(value: Any) -> str:
    if is_instance(value, "awkward", "Array"):
        return str(value.type.content)
    has_own = is_pandas(value) or is_instance(value, "polars", "Series")
    return str(value.dtype if has_own else arrow_type(value))


def is_untyped(value: Any) -> bool:
    """Whether it is a column that got no type, since it was empty or all null."""
    return _spelled_type(value) in ("null", "Null", "null[pyarrow]", "unknown", "?unknown")


def has_ranks(value: Any) -> bool:
    """Whether it holds categories that are ordered by their declaration, not by their values."""
    kind = _spelled_type(value.data if is_xarray(value) else value)
    return kind == "category" or "ordered=1" in kind or "Enum(" in kind
