"""Reading an argument by a rule or a protocol that keeps its meaning, or not at all."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, time, timedelta
from itertools import chain
from numbers import Number
from typing import Any

import numpy as np
from numpy import ndarray

from .. import _core
from .._ragged_layout import Layout
from .._types import ABSENT, Array
from . import awkward, devices, libraries, nulls
from .columns import Request, leaf
from .fitting import as_object
from .libraries import is_instance, is_masked
from .owners import column_of, exported, has_masked_items, kind_of
from .refused import TABLE, refuse_lossy
from .tensor_view import for_writing, plain

_PLAIN = frozenset([bool, int, float, complex, str, bytes, type(None), ndarray, np.memmap, range])
_PLAIN |= set(np.sctypeDict.values())
_NESTED = frozenset([list, tuple])
_SCALARS = (Number, np.generic, str, bytes, date, time, timedelta)
_NUMPY_PROTOCOLS = ("__array__", "__array_interface__", "__array_struct__")
_ARRAY_MARKS = (*_NUMPY_PROTOCOLS, "__dlpack__", "__cuda_array_interface__", "__getitem__")
# A larger array on disk is not loaded whole for the sake of a few items.
_MOST_LOADED = 64 << 20


def _require_small(value: Any, request: Request) -> None:
    size = math.prod(value.shape or ()) * getattr(value.dtype, "itemsize", 8)
    if request.purpose == "picks" and size > _MOST_LOADED:
        name = request.name
        raise TypeError(
            f"{name} is a stored {type(value).__name__} of {size >> 20} MiB, which would be loaded "
            f"whole; let Dask read only what is picked, with dask.array.from_array({name}), or "
            f"load it with np.asarray({name})"
        )


def unmasked(value: Any) -> Any:
    """Return the data of a masked array, in the class that it had before it was masked."""
    while is_masked(value):
        value = value.unmasked if hasattr(type(value), "unmasked") else value.data
    return value


def _read_masked(value: Any, request: Request) -> Layout:
    data = as_array(unmasked(value), request.name)
    if not has_masked_items(value):
        return leaf(data)
    has_rule = request.purpose == "order" or (request.purpose == "truth" and data.dtype == bool)
    if data.dtype.names or (request.fill is ABSENT and not has_rule):
        raise TypeError(
            f"{request.name} is a masked array, whose masked items need a value; "
            f"pass {request.name}.filled(value)"
        )
    valid = np.asarray(~value.mask)
    return leaf(nulls.filled(data[valid], valid, request))


def _by_library(value: Any, request: Request) -> Layout | None:
    if column := column_of(value):
        return column.read(request)
    if is_masked(value):
        return _read_masked(value, request)
    refuse_lossy(value, request.name)
    if isinstance(value, ndarray):
        return leaf(np.asarray(plain(value)))
    if is_instance(value, "torch", "Tensor"):
        try:
            return leaf(value.numpy(force=True))
        except TypeError as error:
            raise TypeError(
                f"{request.name} is a {value.dtype} tensor that NumPy cannot hold here: {error}; "
                f"pass a plain tensor of another dtype, such as {request.name}.float()"
            ) from None
    if is_instance(value, "awkward", "Array"):
        return awkward.read(value.layout, request)
    if libraries.is_xarray(value):
        if not getattr(value, "_in_memory", True):
            _require_small(value, request)
        return as_layout(value.data, request._replace(name=f"{request.name}.data"))
    if is_instance(value, "keras", "Variable"):
        return as_layout(value.value, request)
    if is_instance(value, "pyarrow", "Scalar"):
        from .arrow import read_scalar

        return read_scalar(value, request)
    if libraries.is_tensorflow(value):
        from . import tensorflow

        return tensorflow.read(value, request)
    return _by_protocol(value, request)


def _by_protocol(value: Any, request: Request) -> Layout | None:
    name, offers_numpy = request.name, any(hasattr(value, each) for each in _NUMPY_PROTOCOLS)
    if libraries.offers_arrow(value) and (libraries.has_pyarrow() or not offers_numpy):
        advice = TABLE if libraries.has_pyarrow() else "Arrow data; install pyarrow"
        raise TypeError(f"{name} is a {type(value).__name__}, which is {advice}")
    if offers_numpy:
        if hasattr(value, "dtype") and (hasattr(value, "chunks") or hasattr(value, "chunking")):
            _require_small(value, request)
        # A search would not know to pass over the masked items that this may reveal.
        request = Request(f"{name}[...]") if request.purpose == "order" else request
        return _by_library(np.asanyarray(value), request)
    if devices.is_foreign(value):
        raise devices.foreign_refusal(value, name)
    if hasattr(value, "__dlpack__"):
        try:
            return leaf(np.from_dlpack(value))
        except (BufferError, RuntimeError) as error:
            raise TypeError(
                f"{name} is a {type(value).__name__} that NumPy cannot read: {error}; "
                "pass plain numbers in host memory"
            ) from None
    try:
        return leaf(np.asarray(memoryview(value)))
    except TypeError:
        return None


def _is_scalar(value: Any) -> bool:
    return isinstance(value, _SCALARS) and not hasattr(value, "shape")


def as_layout(value: Any, request: Request) -> Layout:
    if type(value) in _PLAIN or _is_scalar(value):
        return leaf(np.asarray(value))
    if type(value) not in _NESTED and (layout := _by_library(value, request)):
        return layout
    if isinstance(value, Sequence):
        return leaf(_from_sequence(value, request))
    if request.purpose == "anything" and not isinstance(value, Iterator):
        return leaf(as_object(value))
    advice = "a NumPy array, a list, or an object that offers __array__, DLPack or Arrow"
    if isinstance(value, Mapping):
        advice = "its values one by one"
    elif hasattr(value, "__iter__") or hasattr(value, "__len__"):
        advice = f"list({request.name})"
    raise TypeError(
        f"{request.name} is a {type(value).__name__}, which is not an array; pass {advice}"
    )


def is_one_value(item: Any) -> bool:
    if type(item) is dict or _is_scalar(item):
        return True
    if any(hasattr(item, each) for each in _ARRAY_MARKS) or libraries.offers_arrow(item):
        return False
    refuse_lossy(item, "item")
    return not is_instance(item, "pyarrow", "Scalar")


def _holds_other_arrays(items: Any) -> bool:
    """Whether there are arrays inside that are not NumPy's. One item speaks for its type."""
    for _ in range(_core.MAX_DIMS):
        types = set(map(type, items))
        nested = {t for t in types if t in _NESTED or (t.__base__ is tuple and hasattr(t, "_make"))}
        if others := types - nested - _PLAIN:
            samples = dict(zip(map(type, items), items, strict=True))
            if not all(is_one_value(samples[each]) for each in others):
                return True
        if not nested:
            break
        rows = items if types == nested else [item for item in items if type(item) in nested]
        items = list(chain.from_iterable(rows))
    return False


def as_list_item(item: Any, request: Request) -> tuple[Any, Request]:
    """Return what to ask of an array in a list, whose ranks would mean nothing beside the rest."""
    if request.purpose == "order" and not libraries.is_tensorflow(item):
        item, request = exported(item), Request(request.name)
        if kind_of(item.data if libraries.is_xarray(item) else item) == "categories":
            raise TypeError("its categories have an order of their own; pass their codes")
    return item, request


def _with_items_read(item: Any, request: Request, depth_left: int = _core.MAX_DIMS) -> Any:
    """NumPy would convert the arrays inside a list by itself, and drop their masks and nulls."""
    if type(item) in _PLAIN or not depth_left:
        return item
    if type(item) not in _NESTED:
        if is_one_value(item):
            return item
        if layout := _by_library(*as_list_item(item, request)):
            values = _dense(layout, request.name)
            return values if values.ndim else values[()]
    if hasattr(item, "__len__") and hasattr(item, "__getitem__") and not isinstance(item, Mapping):
        return [_with_items_read(each, request, depth_left - 1) for each in item]
    return item


def _from_sequence(items: Sequence[Any], request: Request) -> Array:
    name = request.name
    try:
        if _holds_other_arrays(items):
            inner = request._replace(name="item")
            items = [_with_items_read(each, inner) for each in items]
    except TypeError as error:
        raise TypeError(f"{name} holds an item that cannot be read: {error}") from None
    try:
        return np.asarray(items)
    except UnicodeError:  # bytes beside text, which NumPy would decode as ASCII
        return np.array(items, object)
    except ValueError as error:
        raise ValueError(
            f"{name} is a list with rows of uneven length; pass asragged({name})"
        ) from error


def _dense(layout: Layout, name: str) -> Array:
    if layout.levels:
        raise TypeError(f"{name} holds lists; pass it to asragged by itself")
    return layout.values


def as_array(value: Any, name: str, *options: Any) -> Array:
    """The options are those of a `Request`."""
    if type(value) in _PLAIN:
        if type(value) is range:
            _core.check_memory(48 * len(value))  # NumPy makes a list of Python's integers first
        return np.asarray(value)
    return _dense(as_layout(value, Request(name, *options)), name)


def as_writable(value: Any, name: str) -> Array:
    """Return a plain array that shares the memory of ``value``."""
    value = unmasked(value) if is_masked(value) and not has_masked_items(value) else value
    refuse_lossy(value, name)
    if not isinstance(value, ndarray):
        raise TypeError(
            f"{name} must be a writable NumPy array, not {type(value).__name__}, "
            "which would be copied and left unchanged"
        )
    return np.asarray(for_writing(value))
