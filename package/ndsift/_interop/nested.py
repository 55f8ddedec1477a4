"""Reading nested lists and other libraries' ragged arrays."""

from itertools import chain
from typing import Any

import numpy as np

from .. import _core
from .._nest import Nest, checked, deepened, offsets_of_lengths
from .._types import Array
from . import awkward, columns
from .columns import nulls_error
from .read import as_array, column, is_arrow, is_instance

_LISTS = (list, tuple, range)


def _is_row(item: Any) -> bool:
    return isinstance(item, _LISTS) or (
        not isinstance(item, np.generic) and getattr(item, "ndim", 0) > 0
    )


def is_nested_list(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and _is_row(value[0])


def _is_tensorflow(value: Any) -> bool:
    return is_instance(value, "tensorflow", "RaggedTensor")


def is_foreign(value: Any) -> bool:
    """Whether another library's type says that the rows may differ in length."""
    if is_arrow(value):
        return str(value.type).startswith(("list", "large_list", "fixed_size_list"))
    if is_instance(value, "polars", "Series"):
        return str(value.dtype).startswith("List")
    return (
        awkward.has_lists(value.layout)
        if is_instance(value, "awkward", "Array")
        else _is_tensorflow(value)
    )


def _read_tensorflow(tensor: Any, name: str) -> Nest:
    if not _is_tensorflow(tensor):
        return columns.leaf(as_array(tensor, name))
    inner, length = _read_tensorflow(tensor.values, name), tensor.uniform_row_length
    offsets = as_array(tensor.row_splits, name)
    if length is not None:
        return columns.in_uniform_rows(inner, len(offsets) - 1, int(length))
    return columns.in_rows(inner, offsets)


def _join_arrays(rows: list[Any], name: str) -> Nest:
    arrays = [as_array(row, f"a row of {name}") for row in rows]
    if any(each is None for a in arrays if a.dtype.kind == "O" for each in a.flat):
        raise nulls_error(name)
    # An empty list has no dtype or inner shape of its own.
    typed = [
        a for a, row in zip(arrays, rows, strict=True) if a.size or not isinstance(row, _LISTS)
    ]
    try:
        return Nest((), np.concatenate(typed))
    except ValueError as error:
        raise ValueError(f"the arrays in {name} may differ only in their first axis") from error


def _read_lists(rows: Any, name: str) -> Nest:
    levels: list[Array] = []
    while len(levels) < _core.MAX_DIMS - 1:
        samples = dict(zip(map(type, rows), rows, strict=True)).values()
        are_rows = set(map(_is_row, samples))
        if any(each is None for each in samples):
            raise nulls_error(name)
        if levels and True not in are_rows:
            return Nest(tuple(levels), as_array(rows, name))
        if False in are_rows:
            raise ValueError(
                f"{name} must hold rows, nested equally deep, but a row is a single value"
            )
        levels.append(offsets_of_lengths(np.fromiter(map(len, rows), np.int64, len(rows))))
        if not all(isinstance(each, _LISTS) for each in samples):
            return _join_arrays(rows, name).under(*levels)
        rows = list(chain.from_iterable(rows))
    raise ValueError(f"{name} is nested more than {_core.MAX_DIMS} deep")


def read(value: Any, name: str) -> Nest:
    """Return a checked nest of at least one level."""
    if isinstance(value, list | tuple):
        return _read_lists(value, name)
    nest = _read_tensorflow(value, name) if _is_tensorflow(value) else column(value, name)
    if nest is None:
        nest = Nest((), as_array(value, name))
        if nest.ndim == 1 and nest.values.dtype.kind == "O":
            return _read_lists(nest.values.tolist(), name)
    if nest.ndim < 2:
        raise ValueError(f"{name} has no rows: it needs two or more dimensions, not {nest.ndim}")
    return deepened(checked(nest), 1)
