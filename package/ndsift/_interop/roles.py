"""What an array is read as."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from .. import _core
from .._types import INT64_MAX, Array
from .read import as_array


@dataclass(frozen=True, eq=False)
class Role:
    convert: Callable[[Any, str], Array]
    ready: str = ""  # the codes of dtypes that are known to need no conversion


class Clamped(np.ndarray[Any, Any]):
    """Python ints that were brought into int64. Errors quote the originals."""

    given: Array


def _is_empty_list(value: Any, array: Array) -> bool:
    """An empty list has no dtype of its own."""
    return array.size == 0 and isinstance(value, list | tuple | range)


def as_mask(value: Any, name: str) -> Array:
    mask = as_array(value, name)
    if mask.dtype.kind != "b" and not _is_empty_list(value, mask):
        raise TypeError(
            f"mask must have dtype bool, not {mask.dtype}; pass mask != 0, or use take for indices"
        )
    return mask.astype(bool, copy=False)


def as_indices(value: Any, name: str, wrap: int | None = None) -> Array:
    """An int beyond int64 is wrapped into ``range(wrap)``, or else clamped."""
    indices = value if type(value) is Clamped else as_array(value, name)
    if indices.dtype.kind in "iu":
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


def as_testable(value: Any, name: str) -> Array:
    """Return an array that is nonzero where ``value`` is, in a dtype that the kernels can test."""
    array = as_array(value, name)
    if _core.is_comparable(array):
        return array
    if array.dtype.type not in (np.void, np.record):
        return array.astype(bool)
    truth = np.zeros(array.size, bool)
    truth[np.flatnonzero(array)] = True
    return truth.reshape(array.shape)


ARRAY = Role(as_array)
ORDERED = Role(as_array, "?fdlqibhBHILQe")  # only the order of the items matters
MASK = Role(as_mask, "?")
INDICES = Role(as_indices, "lqibhBHILQ")
TESTABLE = Role(as_testable, "?fdlqibhBHILQeFDMm")


def wrapping(bound: int | None) -> Role:
    return Role(partial(as_indices, wrap=bound), INDICES.ready)
