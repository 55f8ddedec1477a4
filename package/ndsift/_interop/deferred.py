"""Columns whose items are converted only when they are picked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._types import ABSENT, Array, DType
from .columns import Request
from .owners import column_of

# A shorter column costs less to convert than to ask its library twice.
_SHORTEST = 256


class Deferred:
    """Stands for a one-dimensional array. ``take`` gives the items at int64 positions in range."""

    ndim = 1

    def __init__(self, size: int, dtype: DType, take: Callable[[Array], Array]) -> None:
        self.size, self.shape, self.dtype, self.take = size, (size,), dtype, take


def deferred(value: Any, request: Request) -> Deferred | None:
    """Return None for what is cheap to read whole, or would be refused for its nulls."""
    column = column_of(value)
    if column is None or column.kind not in ("dates", "zoned times", "categories", "other"):
        return None
    size = column.size()
    if size < _SHORTEST or (request.fill is ABSENT and column.has_nulls()):
        return None

    def take(positions: Array) -> Array:
        if 2 * len(positions) > size:
            return column.read(request).values.take(positions)
        return column.take(positions).read(request).values

    return Deferred(size, take(np.zeros(0, np.int64)).dtype, take)


def encoded(value: Any, name: str) -> tuple[Array, Callable[[Array], Array]] | None:
    """Return the codes of a column of categories, and a function from codes to their values.

    Different codes may stand for equal values. A column with nulls, or of any other kind, is None.
    """
    column = column_of(value)
    if column is None or column.kind != "categories" or column.has_nulls():
        return None
    codes, categories = column.encoded()
    return codes, lambda picked: categories.take(picked).read(Request(name)).values
