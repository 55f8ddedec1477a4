"""What NumPy's own functions do with a `Ragged`."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .._interop.items import as_items
from .._interop.tensor_view import note_write
from .._ragged_layout import Layout, checked, deepened
from .._types import SEQUENCES, Array
from . import join
from .assignment import require_writable
from .elementwise import apply, with_numpy_times
from .sort import sort
from .storage import Storage, operand, stored

_signature = functools.cache(inspect.signature)


def _concatenate(
    arrays: Any, /, axis: Any = 0, out: Any = None, *, dtype: Any = None, casting: Any = "same_kind"
) -> Layout:
    if out is not None:
        raise TypeError("out is not supported with ragged arguments")
    arrays = list(arrays)
    layouts = [operand(each, f"array {k}") for k, each in enumerate(arrays)]
    # Lists with no items have no dtype of their own.
    samples = [
        np.empty(0, layout.dtype)
        for layout, each in zip(layouts, arrays, strict=True)
        if layout.values.size or not isinstance(each, SEQUENCES)
    ]
    joined = np.concatenate(samples, dtype=dtype, casting=casting).dtype
    if dtype is None and joined.kind in "Mm":  # a time may not fit the finest unit
        layouts = [
            each.with_values(as_items(each.values, joined, f"array {k}"))
            for k, each in enumerate(map(checked, layouts))
        ]
    return join.concatenate(layouts, axis, joined)


def _array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    a, b = checked(operand(a1, "a1")), checked(operand(a2, "a2"))
    if a.ndim != b.ndim:
        return False
    a, b = deepened(a, b.depth), deepened(b, a.depth)
    same_rows = all(map(np.array_equal, a.levels, b.levels))
    return same_rows and np.array_equal(a.values, b.values, equal_nan)


def _sort(a: Storage, axis: Any = -1, kind: Any = None, order: Any = None, **how: Any) -> Layout:
    """A stable sort serves for every ``kind``, and whatever ``stable`` says."""
    if order is not None:
        raise TypeError("order is not supported with ragged arguments; use a[field].argsort()")
    return sort(stored(a), axis, how.get("descending", False), indices=how.get("indices", False))


# For each element-wise function that is not a ufunc, the other parameters that broadcast.
_ELEMENTWISE = {"clip": ["a_min", "a_max", "min", "max"], "full_like": ["fill_value"]}
_ELEMENTWISE |= {name: [] for name in ["round", "around", "isin", "nan_to_num"]}
_ELEMENTWISE |= {name: [] for name in ["zeros_like", "ones_like", "empty_like"]}


def _elementwise(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Call the function on the items, as for a ufunc."""
    signature = _signature(np.zeros_like if function is np.empty_like else function)
    (first, a), *rest = signature.bind(*args, **kwargs).arguments.items()
    options = dict(rest)
    out, names = options.pop("out", None), _ELEMENTWISE[function.__name__]
    options |= options.pop("kwargs", {})
    if "where" in options or options.get("shape") is not None:
        raise TypeError("where and shape are not supported with a Ragged; use its flat_values")
    given = {first: a} | {k: options.pop(k) for k in names if options.get(k) is not None}
    if "test_elements" in options:
        tests = checked(operand(options["test_elements"], "test_elements")).values
        options["test_elements"] = with_numpy_times(tests, operand(a, first).dtype, "test_elements")

    def on_items(a: Array, *others: Any, out: tuple[Array, ...] = ()) -> Any:
        named = dict(zip(list(given)[1:], others, strict=True)) | ({"out": out[0]} if out else {})
        if "fill_value" in named:
            dtype = np.dtype(options.get("dtype") or a.dtype)
            named["fill_value"] = as_items(named["fill_value"], dtype, "fill_value")
        if not options.get("copy", True):
            require_writable(a)
            note_write(a)
        return function(a, **named, **options)

    (result,) = apply(on_items, given, () if out is None else (out,), {})
    return result if out is None else out


_OWN: dict[str, Callable[..., Any]] = {
    "argsort": functools.partial(_sort, indices=True),
    "array_equal": _array_equal,
    "concatenate": _concatenate,
    "sort": _sort,
}


def call(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Find the function of that name here or in ndsift, or else the method.

    A `Layout` is returned for the caller to wrap.
    """
    name = function.__name__
    if getattr(np, name, None) is function:
        if name in _ELEMENTWISE:
            return _elementwise(function, args, kwargs)
        public = sys.modules["ndsift"]
        if own := _OWN.get(name) or (name in public.__all__ and getattr(public, name)):
            return own(*args, **kwargs)
        method = getattr(public.Ragged, {"amax": "max", "amin": "min"}.get(name, name), None)
        if inspect.isfunction(method):
            signature = _signature(function)
            (_, array), *rest = signature.bind(*args, **kwargs).arguments.items()
            given = {k: v for k, v in rest if v is not signature.parameters[k].default}
            if isinstance(array, Storage):
                return method(array, **given)
    raise TypeError(
        f"{function.__module__}.{name} does not take a Ragged; pass its flat_values or to_dense()"
    )
