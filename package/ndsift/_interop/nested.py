"""Reading rows of uneven length: nested lists, columns of objects, and other libraries' lists."""

from collections import deque
from itertools import chain, pairwise
from typing import Any

import numpy as np

from .. import _core
from .._nest import Nest, checked, deepened, offsets_of_lengths
from .._types import ABSENT, Array
from . import awkward, columns, libraries
from .columns import Purpose, Request
from .libraries import is_instance
from .read import as_array, as_nest

_LISTS = (list, tuple, range, deque)


def _is_row(item: Any) -> bool:
    if isinstance(item, _LISTS):
        return True
    return not isinstance(item, np.generic) and (
        getattr(item, "ndim", 0) > 0 or libraries.is_column(item)
    )


def is_nested_list(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and _is_row(value[0])


def is_foreign(value: Any) -> bool:
    """Whether another library's type says that the rows may differ in length."""
    if is_instance(value, "awkward", "Array"):
        return awkward.has_lists(value.layout)
    if libraries.is_pandas(value):
        from . import pandas

        return pandas.has_lists(value)
    if is_instance(value, "polars", "Series"):
        from . import polars

        return polars.has_lists(value.dtype)
    # A stream that is an iterator can be read only once.
    if libraries.offers_arrow(value) and not hasattr(value, "__next__") and libraries.has_pyarrow():
        from . import arrow

        return arrow.holds_lists(value)
    return is_instance(value, "tensorflow", "RaggedTensor")


def _typed(items: list[Any], name: str, in_column: bool) -> Array:
    """A column's objects keep their values whole, where NumPy would coerce those of a list."""
    types = set(map(type, items)) if in_column else set()
    if types == {str}:
        return np.array(items, np.dtypes.StringDType())
    if all(each in (bool, int, float, complex) or issubclass(each, np.generic) for each in types):
        array = as_array(items, name)
        if not in_column or (len(types) <= 1 and int not in types) or array.tolist() == items:
            return array
        if array.dtype.kind == "f" and all(
            a == b or b != b for a, b in zip(array.tolist(), items, strict=True)
        ):
            return array
    return np.fromiter(items, object, len(items))


def _leaves(items: list[Any], request: Request, in_column: bool = False) -> Array:
    """Read single values, among which None is a null."""
    present = (
        [each for each in items if each is not None]
        if type(None) in set(map(type, items))
        else items
    )
    values = _typed(present, request.name, in_column)
    if present is items:
        return values
    request.allow_nulls()
    valid = np.array([each is not None for each in items])
    return columns.with_fills(values, valid, request, bool(present)).values


def _joined(rows: list[Any], arrays: list[Array], name: str) -> Array:
    # An empty row has no say in the dtype or the inner shape. An empty list has neither.
    typed = [each for each in arrays if len(each)]
    typed = typed or [a for a, row in zip(arrays, rows, strict=True) if not isinstance(row, _LISTS)]
    try:
        values = np.concatenate(typed)
    except ValueError as error:
        raise ValueError(f"the arrays in {name} may differ only in their first axis") from error
    if values.dtype.kind in "fc" and len({each.dtype for each in typed}) > 1:
        for each in typed:
            if each.dtype.kind in "iu" and each.astype(values.dtype).tolist() != each.tolist():
                raise TypeError(
                    f"the rows of {name} promote to {values.dtype}, which would round their "
                    f"{each.dtype} values; give the rows one dtype"
                )
    return values


def _hides_entries(nest: Nest, in_column: bool) -> bool:
    """Whether a row must be taken apart: it holds rows, nulls, or objects that have a type."""
    if nest.levels or nest.dtype.kind != "O":
        return bool(nest.levels)
    return in_column or any(each is None or _is_row(each) for each in nest.values.flat)


def _entries(nest: Nest) -> Any:
    entries: Any = nest.values
    for offsets in reversed(nest.levels):
        entries = [entries[start:end] for start, end in pairwise(offsets)]
    return entries


def _read_lists(rows: Any, request: Request, in_column: bool) -> Nest:
    levels: list[Array] = []
    while len(levels) < _core.MAX_DIMS - 1:
        samples = dict(zip(map(type, rows), rows, strict=True))
        has_nulls = samples.pop(type(None), 0) is None
        are_rows = set(map(_is_row, samples.values()))
        if levels and True not in are_rows:
            return Nest(tuple(levels), _leaves(rows, request, in_column))
        if False in are_rows:
            raise ValueError(
                f"{request.name} must hold rows, nested equally deep, but a row is a single value"
            )
        if has_nulls:
            request.allow_nulls()
            rows = [() if row is None else row for row in rows]
        if not all(isinstance(each, _LISTS) for each in samples.values()):
            inner = request._replace(name=f"a row of {request.name}")
            nests = [Nest((), row) if type(row) is np.ndarray else _row(row, inner) for row in rows]
            if not any(_hides_entries(nest, in_column) for nest in nests if nest.ndim):
                arrays = [nest.values for nest in nests]
                levels.append(_offsets(arrays, request.name))
                return Nest(tuple(levels), _joined(rows, arrays, request.name))
            rows = list(map(_entries, nests))
        levels.append(_offsets(rows, request.name))
        rows = list(chain.from_iterable(rows))
    raise ValueError(f"{request.name} is nested more than {_core.MAX_DIMS} deep")


def _row(row: Any, request: Request) -> Nest:
    if is_instance(row, "ndsift", "Ragged"):
        return Nest((), np.fromiter(row, object, len(row)))
    try:
        return checked(as_nest(row, request))
    except ValueError:  # an uneven list beside arrays
        if not isinstance(row, _LISTS):
            raise
        return Nest((), np.fromiter(row, object, len(row)))


def _offsets(rows: list[Any], name: str) -> Array:
    try:
        return offsets_of_lengths(np.fromiter(map(len, rows), np.int64, len(rows)))
    except TypeError:
        raise ValueError(f"{name} must hold rows, but a row is a single value") from None


def read(value: Any, name: str, purpose: Purpose = "values", fill: Any = ABSENT) -> Nest:
    """Return a checked nest of at least one level."""
    request = Request(name, purpose, fill)
    if isinstance(value, list | tuple | deque):
        return _read_lists(list(value), request, False)
    nest = as_nest(value, request)
    if nest.ndim == 1 and nest.dtype.kind == "O":
        if not libraries.is_pandas(value):
            return _read_lists(nest.values.tolist(), request, True)
        from . import pandas

        return _read_lists(pandas.objects(value), request, True)
    if nest.ndim < 2:
        raise ValueError(f"{name} has no rows: it needs two or more dimensions, not {nest.ndim}")
    return deepened(checked(nest), 1)
