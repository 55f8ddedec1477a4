"""The pieces from which each library's reader builds a nest."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._nest import Nest, uniform_offsets
from .._types import Array


def nulls_error(name: str) -> TypeError:
    return TypeError(f"{name} has nulls; fill or drop them first")


def dense(nest: Nest, name: str) -> Array:
    if nest.levels:
        raise TypeError(f"{name} holds lists; pass it to asragged by itself")
    return nest.values


def leaf(values: Array) -> Nest:
    return Nest((), values, narrow=True)


def in_rows(inner: Nest, offsets: Array) -> Nest:
    return Nest((offsets, *inner.levels), inner.values, inner.narrow and offsets.itemsize == 4)


def in_uniform_rows(inner: Nest, rows: int, length: int) -> Nest:
    if inner.levels:
        return inner.under(uniform_offsets(rows, length))
    return inner.around(inner.values.reshape(rows, length, *inner.values.shape[1:]))


def records(
    fields: list[tuple[str, Any]], count: int, name: str, read: Callable[[Any, str], Nest]
) -> Nest:
    columns = {k: dense(read(v, at := f"field {k!r} of {name}"), at) for k, v in fields}
    if len(columns) < len(fields):
        raise TypeError(f"{name} has fields of the same name; rename them first")
    # A structured dtype cannot hold StringDType.
    columns = {k: a.astype(object) if a.dtype.kind == "T" else a for k, a in columns.items()}
    values = np.empty(count, [(field, a.dtype, a.shape[1:]) for field, a in columns.items()])
    for field, column in columns.items():
        values[field] = column
    return leaf(values)
