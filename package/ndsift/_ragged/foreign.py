"""What the conversions from other libraries share."""

import numpy as np

from .._types import Array
from .nest import Nest, uniform_offsets


def nulls_error(name: str) -> TypeError:
    return TypeError(f"{name} has nulls; fill or drop them first")


def leaf(values: Array) -> Nest:
    return Nest((), values, narrow=True)


def in_rows(inner: Nest, offsets: Array) -> Nest:
    return Nest((offsets, *inner.levels), inner.values, inner.narrow and offsets.itemsize == 4)


def in_uniform_rows(inner: Nest, rows: int, length: int) -> Nest:
    if inner.levels:
        return inner.under(uniform_offsets(rows, length))
    return inner.around(inner.values.reshape(rows, length, *inner.values.shape[1:]))


def records(fields: dict[str, Nest], count: int, name: str) -> Nest:
    """Copy columns into one structured array."""
    columns = {}
    for field, nest in fields.items():
        if nest.levels:
            raise TypeError(f"field {field!r} of {name} holds lists; convert that field by itself")
        # A structured dtype cannot hold StringDType.
        columns[field] = (
            nest.values.astype(object) if nest.values.dtype.kind == "T" else nest.values
        )
    values = np.empty(count, [(field, a.dtype, a.shape[1:]) for field, a in columns.items()])
    for field, column in columns.items():
        values[field] = column
    return leaf(values)


def native(values: Array) -> Array:
    return values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("="))
