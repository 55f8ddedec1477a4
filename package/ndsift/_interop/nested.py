"""Reading rows of uneven length: nested lists, columns of objects, and other libraries' lists."""

from collections import deque
from collections.abc import Sequence
from itertools import chain, compress, pairwise
from numbers import Integral
from operator import attrgetter
from typing import Any

import numpy as np

from .. import _core
from .._ragged_layout import Layout, checked, deepened, offsets_of_lengths
from .._types import ABSENT, Array
from . import awkward, libraries, nulls
from .columns import Purpose, Request
from .fitting import fitted
from .libraries import is_instance, null_types
from .owners import column_of, kind_of
from .read import as_array, as_layout, as_list_item

_LISTS = (list, tuple, range, deque)
_OBJECT = np.dtype(object)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray)


def is_array_row(item: Any) -> bool:
    if getattr(item, "ndim", 0) > 0 or libraries.is_column(item):
        return True
    return is_instance(item, "tensorflow", "RaggedTensor")


def _is_row(item: Any) -> bool:
    return _is_sequence(item) or is_array_row(item)


def _samples(items: list[Any]) -> tuple[list[Any], bool]:
    """Return one item of each type that is no null, and whether there are nulls."""
    samples, missing = dict(zip(map(type, items), items, strict=True)), null_types()
    return [samples[each] for each in samples.keys() - missing], not missing.isdisjoint(samples)


def _objects(items: Any) -> Array:
    return np.fromiter(items, object, len(items))


def is_nested_list(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and _is_row(value[0])


def is_foreign(value: Any) -> bool:
    """Whether another library's type says that the rows may differ in length."""
    if is_instance(value, "awkward", "Array"):
        return awkward.has_lists(value.layout)
    return kind_of(value) == "lists" or is_instance(value, "tensorflow", "RaggedTensor")


def _typed(items: list[Any], request: Request, in_column: bool) -> Array:
    """A column's objects keep their values whole, where NumPy would coerce those of a list."""
    types = set(map(type, items)) if in_column else set()
    if types == {str}:
        return np.array(items, np.dtypes.StringDType())
    if all(each in (bool, int, float, complex) or issubclass(each, np.generic) for each in types):
        array = _with_exact_integers(as_array(items, *request), items)
        if not in_column or (len(types) <= 1 and int not in types):
            return array
        if all(a == b or b != b for a, b in zip(array.tolist(), items, strict=True)):
            return array
    return _objects(items)


def _with_nulls(items: list[Any], request: Request, in_column: bool) -> Array:
    request.require_fill()
    missing = null_types()
    valid = np.array([type(each) not in missing for each in items])
    present = _typed(list(compress(items, valid)), request, in_column)
    return nulls.filled(present, valid, request, len(present) > 0)


def _with_exact_integers(array: Array, items: Any) -> Array:
    """NumPy rounds a list of integers to floats if some need int64 and some uint64."""
    if array.dtype.char != "d" or float in map(type, items) or not (abs(array) >= 2**53).any():
        return array
    objects = np.array(items, object)
    if not all(isinstance(each, Integral) for each in objects.flat):
        return array
    integers = list(map(int, objects.flat))
    dtype = np.uint64 if min(integers) >= 0 else np.int64 if max(integers) < 2**63 else object
    return np.array(integers, dtype).reshape(array.shape)


def _in_one_dtype(rows: list[Any], arrays: list[Array], name: str) -> list[Array]:
    """Promote the rows, which ``arrays`` holds each in its own dtype, and change no value."""
    dtype = np.result_type(*{each.dtype for each in arrays})
    is_list = [isinstance(row, _LISTS) for row in rows]
    if dtype.kind == "O":  # a list may have become text or floats
        return [
            np.array(row, object) if flag else each
            for row, each, flag in zip(rows, arrays, is_list, strict=True)
        ]
    if dtype.kind == "f" and all(
        each.dtype.kind in "bu" or (flag and each.dtype.kind == "i" and (each >= 0).all())
        for each, flag in zip(arrays, is_list, strict=True)
    ):
        return [each.astype(np.uint64) for each in arrays]
    if dtype.kind in "Mm":
        return [fitted(each, dtype, f"a row of {name}") for each in arrays]
    for each in arrays:
        may_round = each.dtype.kind in "iu" and dtype.kind in "fc"
        if may_round and each.astype(dtype).tolist() != each.tolist():
            raise TypeError(
                f"the rows of {name} promote to {dtype}, which would round their "
                f"{each.dtype} values; give the rows one dtype"
            )
    return arrays


def _joined(rows: list[Any], arrays: list[Array], name: str) -> Array:
    # An empty row has no say in the dtype or the inner shape. An empty list has neither.
    kept = list(map(len, arrays))
    kept = kept if any(kept) else [not isinstance(row, _LISTS) for row in rows]
    arrays = list(compress(arrays, kept))
    if len(set(map(attrgetter("dtype"), arrays))) > 1:
        arrays = _in_one_dtype(list(compress(rows, kept)), arrays, name)
    try:
        return np.concatenate(arrays)
    except ValueError as error:
        raise ValueError(f"the arrays in {name} may differ only in their first axis") from error


def _hides_entries(entries: list[Any]) -> bool:
    """Whether the objects in some arrays are nulls or rows. A tuple there is one value."""
    samples, has_nulls = _samples(entries)
    are_rows = {_is_row(each) and not isinstance(each, tuple) for each in samples}
    return has_nulls or are_rows == {True}


def _read_lists(rows: list[Any], request: Request, in_column: bool) -> Layout:
    levels: list[Array] = []
    inner = request._replace(name=f"a row of {request.name}")
    while len(levels) < _core.MAX_DIMS - 1:
        samples, has_nulls = _samples(rows)
        are_rows = set(map(_is_row, samples))
        if levels and True not in are_rows:
            values = (_with_nulls if has_nulls else _typed)(rows, request, in_column)
            return Layout(tuple(levels), values)
        if False in are_rows:
            raise ValueError(
                f"{request.name} must hold rows, nested equally deep, but a row is a single value"
            )
        if has_nulls:
            request.require_fill()
            missing = null_types()
            rows = [() if type(row) in missing else row for row in rows]
        if all(isinstance(each, _LISTS) for each in samples):
            levels.append(_offsets(rows, request.name))
            rows = list(chain.from_iterable(rows))
            continue
        arrays = [row if type(row) is np.ndarray else _row(row, inner) for row in rows]
        levels.append(_offsets(arrays, request.name))
        if _OBJECT in set(map(attrgetter("dtype"), arrays)):
            parts = [
                a.tolist() if a.dtype == _OBJECT else row if isinstance(row, _LISTS) else a
                for row, a in zip(rows, arrays, strict=True)
            ]
            entries = list(chain.from_iterable(parts))
            if in_column or _hides_entries(entries):
                rows, in_column = entries, True
                continue
        return Layout(tuple(levels), _joined(rows, arrays, request.name))
    raise ValueError(f"{request.name} is nested more than {_core.MAX_DIMS} deep")


def _row(row: Any, request: Request) -> Array:
    """Return a row's entries, as objects if those are rows of uneven length."""
    if is_instance(row, "ndsift", "Ragged"):
        return _objects(row)
    try:
        layout = checked(as_layout(*as_list_item(row, request)))
    except ValueError:  # an uneven list beside arrays
        if not _is_sequence(row):
            raise
        return _objects(row)
    entries = layout.values
    if isinstance(row, _LISTS):
        return _with_exact_integers(entries, row)
    for offsets in reversed(layout.levels):
        entries = _objects([entries[start:end] for start, end in pairwise(offsets)])
    return entries


def _offsets(rows: list[Any], name: str) -> Array:
    try:
        return offsets_of_lengths(np.fromiter(map(len, rows), np.int64, len(rows)))
    except TypeError:
        raise ValueError(f"{name} must hold rows, but a row is a single value") from None


def read(value: Any, name: str, purpose: Purpose = "values", fill: Any = ABSENT) -> Layout:
    """Return a checked layout of at least one level."""
    if is_instance(fill, "pyarrow", "Scalar") or libraries.is_tensorflow(fill):
        fill = as_array(fill, "fill_value")[()]
    request = Request(name, purpose, fill)
    column = column_of(value)
    is_array = column or hasattr(value, "__array__") or isinstance(value, memoryview)
    if _is_sequence(value) and not is_array:
        return _read_lists(list(value), request, False)
    layout = as_layout(value, request)
    if layout.ndim == 1 and layout.dtype.kind == "O":
        if not libraries.is_pandas(value):
            return _read_lists(layout.values.tolist(), request, True)
        from . import pandas

        return _read_lists(pandas.objects(value), request, True)
    is_untyped = is_instance(value, "awkward", "Array") and "unknown" in str(value.type)
    if layout.ndim == 1 and (is_untyped or (column and column.kind == "untyped")):
        return _read_lists([None] * layout.count(0), request, True)
    if layout.ndim < 2:
        raise ValueError(f"{name} has no rows: it needs two or more dimensions, not {layout.ndim}")
    return deepened(checked(layout), 1)
