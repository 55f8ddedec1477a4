"""Recognising other libraries' objects without importing those libraries."""

import functools
import importlib.util
import sys
from typing import Any, NamedTuple

import numpy as np

from .._types import ABSENT
from .columns import Column

# The types that belong to no other library. They are the keys of a dict, since Dynamo cannot look
# into a set.
PLAIN = dict.fromkeys([np.ndarray, list, tuple, range, bool, int, float, complex, str, type(None)])
PLAIN |= dict.fromkeys([type(ABSENT), *np.sctypeDict.values()])

# Each library's arrays: a module, and the names of classes in it.
_CLASSES = [
    ("ragged", "ndsift", "Ragged"),
    ("pandas", "pandas", "Series", "Index"),
    ("pandas", "pandas.api.extensions", "ExtensionArray"),
    ("polars", "polars", "Series"),
    ("table", "pyarrow", "RecordBatchReader"),
    ("xarray", "xarray", "DataArray", "Variable"),
    ("awkward", "awkward", "Array"),
    ("dask", "dask.array", "Array"),
    ("cupy", "cupy", "ndarray"),
    ("tensorflow", "tensorflow", "Tensor", "Variable", "RaggedTensor"),
    ("masked", "numpy.ma", "MaskedArray"),
    ("masked", "astropy.utils.masked", "Masked"),
]


class Origin(NamedTuple):
    """What follows from the type of a value."""

    library: str = ""  # "torch", "column", one of `_CLASSES`, or none
    offers_arrow: bool = False
    is_column: bool = False  # one column of a table, whose library works on it row by row


_OURS, _TORCH = Origin(), Origin("torch")


def origin_of(value: Any) -> Origin:
    """Dynamo can trace this for all that a graph can hold, which never reaches the cache."""
    if type(value) in PLAIN:
        return _OURS
    if isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ())):
        return _TORCH
    return _origin_of_type(value.__class__)


@functools.lru_cache(256)
def _origin_of_type(cls: type) -> Origin:
    if Column in cls.__mro__:
        return Origin("column", is_column=True)
    library = next((name for name, *classes in _CLASSES if is_subclass(cls, *classes)), "")
    # An xarray's capsule holds a table of its coordinates, and not the array.
    capsules = hasattr(cls, "__arrow_c_array__") or hasattr(cls, "__arrow_c_stream__")
    offers_arrow = capsules and library != "xarray"
    return Origin(library, offers_arrow, offers_arrow or library in ("pandas", "awkward"))


def is_subclass(cls: type, module: str, *class_names: str) -> bool:
    bases = [getattr(sys.modules.get(module), name, None) for name in class_names]
    return any(isinstance(base, type) and issubclass(cls, base) for base in bases)


def is_instance(value: object, module: str, *class_names: str) -> bool:
    """A module that is not imported has no instances."""
    if loaded := sys.modules.get(module):
        for name in class_names:
            if isinstance(cls := getattr(loaded, name, None), type) and isinstance(value, cls):
                return True
    return False


def is_pandas(value: Any) -> bool:
    return origin_of(value).library == "pandas"


def is_xarray(value: Any) -> bool:
    return origin_of(value).library == "xarray"


def is_tensorflow(value: Any) -> bool:
    return origin_of(value).library == "tensorflow"


def is_masked(value: Any) -> bool:
    return origin_of(value).library == "masked"


def offers_arrow(value: Any) -> bool:
    return origin_of(value).offers_arrow


def is_column(value: Any) -> bool:
    return origin_of(value).is_column


def null_types() -> set[type]:
    """Return the types of the objects that stand for a null."""
    return {type(None), type(getattr(sys.modules.get("pandas"), "NA", None))}


@functools.cache
def has_pyarrow() -> bool:
    return importlib.util.find_spec("pyarrow") is not None


def is_tracked(tensor: Any) -> bool:
    """Whether torch is recording a gradient, backward or forward, through a tensor."""
    torch = sys.modules["torch"]
    if tensor.requires_grad and torch.is_grad_enabled():
        return True
    return torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None
