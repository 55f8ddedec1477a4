"""What an array is read as."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from .. import _core
from .._types import ABSENT, INT64_MAX, Array, Packed
from .columns import Purpose, Request
from .deferred import deferred
from .libraries import is_column, null_types
from .owners import column_of
from .read import as_array


@dataclass(frozen=True, eq=False)
class Role:
    convert: Callable[[Any, str], Array]
    ready: str = ""  # the codes of dtypes that are known to need no conversion
    # As in a `Request`, for an engine that reads ragged rows by itself.
    purpose: Purpose = "values"
    fill: Any = ABSENT
    defers: bool = False  # whether the caller can pick from a `Deferred`

    def unconverted(self, value: Any, name: str) -> Any:
        """Return bits or a `Deferred`, if the CPU can work from those, and otherwise None."""
        if self.purpose not in ("truth", "condition"):
            return deferred(value, Request(name, self.purpose, self.fill)) if self.defers else None
        if isinstance(value, Packed):
            return value._bits
        column = column_of(value)
        is_usable = column and (self.purpose == "truth" or not column.has_nulls())
        return column.bits() if column and is_usable else None


class Clamped(np.ndarray[Any, Any]):
    """Python ints that were brought into int64. Errors quote the originals."""

    given: Array


def _is_empty_list(value: Any, array: Array) -> bool:
    """An empty list has no dtype of its own, and neither has a column that was made of one."""
    return array.size == 0 and (isinstance(value, list | tuple | range) or is_column(value))


def as_mask(value: Any, name: str) -> Array:
    mask = as_array(value, name, "truth")
    if mask.dtype.kind != "b" and not _is_empty_list(value, mask):
        raise TypeError(
            f"mask must have dtype bool, not {mask.dtype}; pass mask != 0, or use take for indices"
        )
    return mask.astype(bool, copy=False)


def as_indices(value: Any, name: str, wrap: int | None = None, kinds: str = "iu") -> Array:
    """An int beyond int64 is wrapped into ``range(wrap)``, or else clamped."""
    indices = value if type(value) is Clamped else as_array(value, name)
    if indices.dtype.kind in kinds:
        return indices
    if _is_empty_list(value, indices):
        return indices.astype(np.int64)
    if indices.dtype.kind in "fO" and isinstance(value, int | list | tuple | range):
        given = np.array(value, dtype=object)
        if all(isinstance(each, Integral) and not isinstance(each, bool) for each in given.flat):
            ints = [int(each) % wrap if wrap else int(each) for each in given.flat]
            ints = [max(-INT64_MAX - 1, min(each, INT64_MAX)) for each in ints]
            clamped = np.array(ints, np.int64).reshape(given.shape).view(Clamped)
            clamped.given = given
            return clamped
    raise TypeError(f"{name} must be integers, not {indices.dtype}")


def _as_indices_or_missing(value: Any, name: str) -> Array:
    indices = as_array(value, name, "positions", -1)
    if indices.dtype.kind == "O":
        nulls = null_types()
        is_null = np.reshape([type(each) in nulls for each in indices.flat], indices.shape)
        return as_indices(np.where(is_null, -1, indices).tolist(), name)
    is_python = isinstance(value, int | list | tuple | range)
    return as_indices(value if is_python or not indices.size else indices, name)


def _truth(array: Array) -> Array:
    _core.check_memory(array.size)
    if array.dtype.type not in (np.void, np.record):
        return array.astype(bool)
    truth = np.zeros(array.size, bool)
    truth[np.flatnonzero(array)] = True
    return truth.reshape(array.shape)


def _leading(array: Array, size: int) -> Array:
    """Return a box of about so many of the first items, which keep their positions."""
    cuts: list[slice] = []
    while (inner := math.prod(array.shape[len(cuts) + 1 :])) > size:
        cuts.append(slice(1))
    return array[(*cuts, slice(size // inner))]


def as_testable(value: Any, name: str, limit: int = INT64_MAX, purpose: Purpose = "truth") -> Array:
    """Return an array that the kernels can test, and that has the first hits of ``value``."""
    array = as_array(value, name, purpose)
    if _core.is_comparable(array):
        return array
    size = max(limit, 1024)
    while 4 * size < array.size:
        if np.count_nonzero(truth := _truth(_leading(array, size))) >= limit:
            return truth
        size *= 4
    return _truth(array)


def _for(purpose: Purpose, fill: Any = ABSENT, defers: bool = False) -> Role:
    def convert(value: Any, name: str) -> Array:
        return as_array(value, name, purpose, fill)

    return Role(convert, np.typecodes["All"], purpose, fill, defers)


ARRAY = Role(as_array, np.typecodes["All"])
ORDERED = _for("order")  # keys with the order of the items, and NaN for a null
DEFERRED = _for("picks", defers=True)  # a large array on disk is refused
FILTERED = _for("values", defers=True)
RANKED = _for("values", fill=0, defers=True)  # the items whose keys were read as `ORDERED`
ALTERNATIVE = _for("anything")  # any object is a value
MASK = Role(as_mask, "?", "truth")
INDICES = Role(as_indices, "lqibhBHILQ")
COUNTS = Role(partial(as_indices, kinds="biu"), INDICES.ready + "?")
INDICES_OR_MISSING = Role(_as_indices_or_missing, INDICES.ready, "positions", -1)
TESTABLE = Role(as_testable, "?fdlqibhBHILQeFDMm", "truth")
CONDITION = Role(partial(as_testable, purpose="condition"), TESTABLE.ready, "condition")


def ordered_for_best(value: Any, count: int, largest: bool) -> Role:
    """As `ORDERED`, but a column's library may find the best, and tie all the other items."""
    if not is_column(value):
        return ORDERED
    return Role(
        lambda a, name: as_array(a, name, "order", ABSENT, (count, largest)), ARRAY.ready, "order"
    )


def first_hits(limit: int) -> Role:
    return Role(partial(as_testable, limit=limit), TESTABLE.ready, "truth")


def wrapping(bound: int | None) -> Role:
    return Role(partial(as_indices, wrap=bound), INDICES.ready)
