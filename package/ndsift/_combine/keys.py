"""Reading keys, and the options that go with them."""

from typing import Any

import numpy as np

from .._backend.base import Engine
from .._checks import options, shapes
from .._checks.groups import NUMBER_THEM, Keys
from .._interop.read import as_array
from .._interop.roles import INDICES, Role, as_indices
from .._types import INT64_MAX, SEQUENCES, Array, Shape


def _as_keys(value: Any, name: str) -> Array:
    keys = as_array(value, name)
    if keys.dtype.kind in "biu":
        return keys
    if not keys.size and type(value) is not np.ndarray:  # an empty list has no dtype of its own
        return keys.astype(np.int64)
    try:  # Python's integers may be too large for any dtype
        return as_indices(value if isinstance(value, (*SEQUENCES, int, range)) else keys, name)
    except TypeError:
        message = f"{name} must be integers or bools, not {keys.dtype}; {NUMBER_THEM}"
        raise TypeError(message) from None


KEYS = Role(_as_keys, INDICES.ready + "?")


def named(keys: Any) -> Keys:
    return {f"keys[{k}]": x for k, x in enumerate(keys)} if type(keys) is tuple else {"keys": keys}


def read_keys(on: Engine, given: Keys) -> tuple[Keys, Shape]:
    """Return each coordinate, and the shape that they broadcast to."""
    if "keys" in given:
        keys = on.read(given["keys"], "keys", KEYS)
        return {"keys": keys}, keys.shape
    read = {name: on.read(each, name, KEYS) for name, each in given.items()}
    if not (shape := shapes.broadcast(list(read.values()), "keys")):
        raise TypeError("a tuple of keys holds an array for each coordinate; pass keys as a list")
    return read, shape


def placed(given: Keys, read: Keys, ndim: int) -> dict[str, tuple[Any, int]]:
    """Return each operand with the place of its first axis, as `labels` takes them."""
    return {name: (given[name], ndim - each.ndim) for name, each in read.items()}


def group_shape(ngroups: Any, keys: Keys) -> Shape:
    if type(ngroups) is int and len(keys) == 1 and ngroups <= INT64_MAX:
        if ngroups < 0:
            raise ValueError(f"ngroups = {ngroups} is negative")
        return (ngroups,)
    groups = options.shape_tuple(ngroups, "ngroups")
    if len(groups) != len(keys):
        raise ValueError(f"ngroups = {ngroups} must have one entry for each array of keys")
    return groups


def ignored_key(ignore: Any) -> int:
    return int(ignore) if isinstance(ignore, (bool, np.bool)) else options.integer(ignore, "ignore")
