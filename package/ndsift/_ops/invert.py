"""Undoing a permutation."""

from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._checks import faults, shapes
from .._interop.roles import INDICES
from .._types import INT64, Dense, Tensor, TensorLike
from .dispatch import engine_of

__all__ = ["invert_permutation"]


@overload
def invert_permutation(p: Dense) -> NDArray[np.int64]: ...
@overload
def invert_permutation(p: TensorLike[Tensor]) -> Tensor: ...
@overload
def invert_permutation(p: Any) -> Any: ...
def invert_permutation(p: Any) -> Any:
    """Return the int64 indices that undo a permutation. Anything but one is a ValueError.

    Examples
    --------
    >>> order = ndsift.permutation(4, seed=7)
    >>> shuffled = ndsift.take([10, 20, 30, 40], order)
    >>> ndsift.take(shuffled, ndsift.invert_permutation(order))
    array([10, 20, 30, 40])
    """
    on = engine_of(p)
    order = on.read(p, "p", INDICES)
    if not on.has_kernels:
        return on.invert_permutation(order, 0)
    shapes.require_vector(order.shape, "p")
    inverse = on.empty(order.shape, INT64)
    try:
        on.kernels.invert_permutation(order, inverse)
    except _core.Fault as fault:
        raise faults.in_invert(fault, order) from None
    return on.deliver(inverse)
