"""What the conversions from other libraries share."""

from .._arguments.columns import with_row_axis
from .._types import Array
from .nest import Nest, uniform_offsets


def leaf(values: Array) -> Nest:
    return Nest((), values, narrow=True)


def in_rows(inner: Nest, offsets: Array) -> Nest:
    return Nest((offsets, *inner.levels), inner.values, inner.narrow and offsets.itemsize == 4)


def in_uniform_rows(inner: Nest, rows: int, length: int) -> Nest:
    if inner.levels:
        return inner.under(uniform_offsets(rows, length))
    return inner.around(with_row_axis(inner.values, rows, length))
