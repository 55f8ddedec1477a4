"""Turning arguments into NumPy arrays, and refusing those that would lose something on the way."""

import sys
from itertools import chain
from typing import Any

import numpy as np
from numpy import ndarray

from .. import _core
from .._nest import Nest
from .._types import Array
from . import awkward, columns

_PLAIN = frozenset([bool, int, float, complex, str, bytes, type(None), ndarray, np.memmap, range])
_NESTED = frozenset([list, tuple])

_DATA_FRAME = "a data frame, whose labels would be lost; pass {0}.to_numpy()"
_UNITS = "an array with units, which would be lost; pass {0}.%s and put the unit back"
_TRACED = "being traced, so it has no values yet; call ndsift inside %s"
_SPARSE = "a sparse matrix; pass {0}.%s()"

# (module, class, what it is and what to pass instead). A module that is not imported has no
# instances, so none of these is ever imported here.
_REFUSED = [
    ("numpy.ma", "MaskedArray", "a masked array, whose mask would be lost; pass {0}.filled(value)"),
    ("astropy.utils.masked", "Masked", "a masked array; pass {0}.filled(value)"),
    ("astropy.units", "Quantity", _UNITS % "value"),
    ("pint.facets.plain", "PlainQuantity", _UNITS % "magnitude"),
    ("unyt", "unyt_array", _UNITS % "value"),
    ("quantities", "Quantity", _UNITS % "magnitude"),
    ("scipy.sparse", "sparray", _SPARSE % "toarray"),
    ("scipy.sparse", "spmatrix", _SPARSE % "toarray"),
    ("sparse", "SparseArray", _SPARSE % "todense"),
    ("pandas", "DataFrame", _DATA_FRAME),
    ("polars", "DataFrame", _DATA_FRAME),
    ("polars", "LazyFrame", "a lazy data frame; pass {0}.collect().to_numpy()"),
    ("pyarrow", "Table", "a table; pass its columns one by one"),
    ("pyarrow", "RecordBatch", "a table; pass its columns one by one"),
    ("tensorflow", "SparseTensor", "a sparse tensor; pass tf.sparse.to_dense({0})"),
    ("jax.experimental.sparse", "JAXSparse", _SPARSE % "todense"),
    ("jax.core", "Tracer", _TRACED % "jax.pure_callback"),
    ("cupy", "ndarray", "a CuPy array, where a host array is needed; pass {0}.get()"),
    ("dask.array", "Array", "a Dask array, where one in memory is needed; pass {0}.compute()"),
]


def is_instance(value: object, module: str, class_name: str) -> bool:
    """Test for a class of an optional library without importing it."""
    cls = getattr(sys.modules.get(module), class_name, None)
    return isinstance(cls, type) and isinstance(value, cls)


def is_tracked(tensor: Any) -> bool:
    """Whether torch is recording a gradient, backward or forward, through a tensor."""
    torch = sys.modules["torch"]
    if tensor.requires_grad and torch.is_grad_enabled():
        return True
    return torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None


def _is_traced_by_tensorflow(value: Any) -> bool:
    tensorflow = sys.modules.get("tensorflow")
    if tensorflow is None or not type(value).__module__.startswith("tensorflow."):
        return False
    is_variable = isinstance(value, tensorflow.Variable)
    return (
        not tensorflow.executing_eagerly() if is_variable else tensorflow.is_symbolic_tensor(value)
    )


def _has_nulls(value: Any) -> bool:
    library = type(value).__module__.partition(".")[0]
    if library == "pyarrow":
        return not getattr(value, "is_valid", True)  # of a scalar
    if library == "pandas":
        # NaN in a NumPy dtype is a value. In an extension dtype it marks a missing one.
        dtype = getattr(value, "dtype", None)
        return dtype is not None and not isinstance(dtype, np.dtype) and bool(value.isna().any())
    return False


def refuse_lossy(value: Any, name: str) -> None:
    if type(value) in _PLAIN or isinstance(value, np.generic):
        return
    for module, class_name, advice in _REFUSED:
        if module in sys.modules and is_instance(value, module, class_name):
            raise TypeError(f"{name} is {advice.format(name)}")
    if is_instance(value, "torch", "Tensor") and (is_tracked(value) or not value.is_cpu):
        raise TypeError(
            f"{name} is a tensor with a gradient or on a device, where plain values are needed; "
            f"pass {name}.detach().cpu()"
        )
    if _is_traced_by_tensorflow(value):
        raise TypeError(f"{name} is {_TRACED % 'tf.numpy_function'}")
    if _has_nulls(value):
        raise columns.nulls_error(name)
    if is_instance(value, "xarray", "DataArray"):
        refuse_lossy(value.data, f"{name}.data")


def _convertible(value: Any, name: str) -> Any:
    """Return what NumPy can convert with no loss."""
    refuse_lossy(value, name)
    if is_instance(value, "torch", "Tensor"):
        try:
            return value.numpy(force=True)
        except TypeError as error:
            raise TypeError(
                f"{name} is a {value.dtype} tensor that NumPy cannot hold here: {error}; "
                f"pass a plain tensor of another dtype, such as {name}.float()"
            ) from None
    nest = column(value, name)
    return value if nest is None else columns.dense(nest, name)


def column(value: Any, name: str) -> Nest | None:
    """Read the libraries whose types can hold lists. Return None for any other."""
    if is_instance(value, "awkward", "Array"):
        return awkward.read(value.layout, name)
    if is_instance(value, "polars", "Series"):
        kind = value.dtype
        # Plain numbers need no pyarrow, and objects would reach it as addresses.
        if kind.is_integer() or kind.is_float() or str(kind) in ("Boolean", "Object"):
            if value.has_nulls():
                raise columns.nulls_error(name)
            return columns.leaf(np.asarray(value))
        value = value.to_arrow()
    if is_arrow(value):
        from . import arrow

        return arrow.read(value, name)
    return None


def is_arrow(value: Any) -> bool:
    return is_instance(value, "pyarrow", "Array") or is_instance(value, "pyarrow", "ChunkedArray")


def _refuse_lossy_items(items: Any) -> None:
    """NumPy strips masks and units from the arrays inside a list, too."""
    for _ in range(_core.MAX_DIMS):
        types = set(map(type, items))
        others = {cls for cls in types - _PLAIN - _NESTED if not issubclass(cls, np.generic)}
        for item in items if others else ():
            if type(item) in others:
                _convertible(item, "item")
        if types.isdisjoint(_NESTED):
            return
        items = list(chain.from_iterable(item for item in items if type(item) in _NESTED))


def as_array(value: Any, name: str) -> Array:
    if type(value) is ndarray:
        return value
    if not isinstance(value, list | tuple):
        return np.asarray(value if type(value) in _PLAIN else _convertible(value, name))
    try:
        _refuse_lossy_items(value)
    except TypeError as error:
        raise TypeError(f"{name} holds an item that cannot be read: {error}") from None
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(
            f"{name} is a list with rows of uneven length; pass asragged({name})"
        ) from error


def as_writable(value: Any, name: str) -> Array:
    """Return a plain array that shares the memory of ``value``."""
    refuse_lossy(value, name)
    if not isinstance(value, ndarray):
        raise TypeError(
            f"{name} must be a writable NumPy array, not {type(value).__name__}, "
            "which would be copied and left unchanged"
        )
    return np.asarray(value)
