"""Columns and lazy sequences, whose items are converted or computed only when they are picked."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from .._types import ABSENT, INT64, INT64_MAX, Array, DType
from .columns import Request
from .owners import column_of

# A shorter column costs less to convert than to ask its library twice.
_SHORTEST = 256


class Deferred:
    """Stands for a one-dimensional array. ``take`` gives the items at int64 positions in range."""

    ndim = 1

    def __init__(self, size: int, dtype: DType, take: Callable[[Array], Array]) -> None:
        self.size, self.shape, self.dtype, self.take = size, (size,), dtype, take

    def __len__(self) -> int:
        return self.size

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return self.take(np.arange(self.size)).astype(self.dtype)

    def _deferred(self) -> "Deferred":
        return self


def of_range(items: range, name: str) -> Deferred:
    """Its dtype is the first of int64, uint64 and object that holds every item."""
    size = items.index(items[-1]) + 1 if items else 0  # `len` would overflow
    if size > INT64_MAX:
        raise ValueError(f"len({name}) = {size} is outside 0 to 2**63 - 1")
    least, most = sorted((items[0], items[-1])) if items else (0, 0)
    is_signed = least >= -INT64_MAX - 1 and most <= INT64_MAX
    dtype = INT64 if is_signed else np.dtype(np.uint64 if least >= 0 and most < 2**64 else object)

    def take(positions: Array) -> Any:
        if dtype.hasobject:
            return positions.astype(object) * items.step + items.start
        # A product may wrap, but the sum wraps back.
        sums = positions.view(np.uint64) * (items.step % 2**64) + items.start % 2**64
        return sums.view(dtype)

    return Deferred(size, dtype, take)


def deferred(value: Any, request: Request) -> Deferred | None:
    """Return None for what is cheap to read whole, or would be refused for its nulls."""
    if type(value) is range:
        return of_range(value, request.name)
    if hasattr(type(value), "_deferred"):
        return cast(Deferred, value._deferred())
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
