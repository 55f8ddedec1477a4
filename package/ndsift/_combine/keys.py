"""Keys: reading them, finding how many groups they make, and the errors for bad ones."""

import math
from typing import Any

import numpy as np

from .. import _core
from .._checks import options
from .._checks.dtypes import native
from .._checks.faults import quote
from .._interop.read import as_array
from .._interop.roles import INDICES, Role, as_indices
from .._types import SEQUENCES, Array, DType, Shape

_NUMBER_THEM = "number the keys first, as unique(keys, return_inverse=True) does"
# Without `ngroups`, a key above both of these is taken for a sparse id.
_DENSE_GROUPS, _GROUPS_PER_KEY = 2**24, 16
_ADDRESSABLE_BYTES = 2**47


def _as_keys(value: Any, name: str) -> Array:
    keys = as_array(value, name)
    if keys.dtype.kind in "biu":
        return keys
    if not keys.size and type(value) is not np.ndarray:  # an empty list has no dtype of its own
        return keys.astype(np.int64)
    try:  # Python's integers may be too large for any dtype
        return as_indices(value if isinstance(value, (*SEQUENCES, int, range)) else keys, name)
    except TypeError:
        message = f"{name} must be integers or bools, not {keys.dtype}; {_NUMBER_THEM}"
        raise TypeError(message) from None


KEYS = Role(_as_keys, INDICES.ready + "?")


def ignored_key(ignore: Any) -> int | None:
    if isinstance(ignore, (bool, np.bool)):
        return int(ignore)
    return None if ignore is None else options.integer(ignore, "ignore")


def count_groups(keys: dict[str, Array], size: int, ignore: int | None) -> Shape:
    """Return the default ``ngroups`` for ``size`` keys, given each coordinate of them by name."""
    shape = tuple([_core.largest_key(each, ignore) + 1 for each in keys.values()])
    if math.prod(shape) - 1 > max(_DENSE_GROUPS, _GROUPS_PER_KEY * size):
        name, widest = list(keys.items())[shape.index(max(shape))]
        flat = native(widest.flatten())  # NumPy 2.0 crashes if it must buffer such comparisons
        position = int(np.argmax((flat >= max(shape) - 1) & (flat != ignore)))
        raise ValueError(
            f"{quote(name, widest, position)} would make {math.prod(shape)} groups for {size} "
            f"keys; pass ngroups if that is meant, or {_NUMBER_THEM}"
        )
    return shape


def new_result(shape: Shape, dtype: DType) -> Array:
    """NumPy would call the largest sizes a ValueError."""
    if math.prod(shape) * dtype.itemsize > _ADDRESSABLE_BYTES:
        raise MemoryError(f"a result of shape {shape} and dtype {dtype} is too large for memory")
    return _core.empty(shape, dtype)


def out_of_range(
    fault: _core.Fault, keys: dict[str, Array], shape: Shape, groups: Shape
) -> ValueError:
    name, given = list(keys.items())[fault.operand]
    bad = quote(name, given, fault.position, shape)
    bound = f"ngroups[{fault.operand}]" if len(keys) > 1 else "ngroups"
    is_negative = np.broadcast_to(given, shape).flat[fault.position] < 0
    flaw = "negative" if is_negative else f"not below {bound} = {groups[fault.operand]}"
    return ValueError(f"{bad} is {flaw}; pass it as ignore= to leave that key out")
