"""Undoing a permutation."""

import contextlib
from typing import Any, SupportsIndex

from .. import _core
from .._checks import faults, options
from .._interop.roles import INDICES
from .._types import INT64, Array
from .dispatch import cpu_for, engine_of

__all__ = ["invert_permutation"]


def _invert_batch(orders: Array, axis: int) -> Array:
    """A transposed batch goes in its memory order. Only C order finds the first flaw, though."""
    if orders.flags.fnc:
        with contextlib.suppress(_core.Fault):
            return _invert_batch(orders.T, orders.ndim - 1 - axis).T
    inverse = _core.empty(orders.shape, INT64)
    _core.invert_permutations(orders, axis, inverse.reshape(-1))
    return inverse


def invert_permutation(p: Any, axis: SupportsIndex = -1) -> Any:
    """Return the int64 indices that undo a permutation. Anything but one is a ValueError.

    Parameters
    ----------
    p
        A permutation of ``range(n)``, or on the CPU an array of them.
    axis
        The axis along which each permutation runs.

    Examples
    --------
    >>> order = ndsift.permutation(4, seed=7)
    >>> shuffled = ndsift.take([10, 20, 30, 40], order)
    >>> ndsift.take(shuffled, ndsift.invert_permutation(order))
    array([10, 20, 30, 40])
    >>> ndsift.invert_permutation([[1, 2, 0], [0, 2, 1]])
    array([[2, 0, 1],
           [0, 2, 1]])
    """
    on = engine_of(p)
    order = on.read(p, "p", INDICES)
    axis = options.axis_index(axis, order.ndim)
    if not on.has_kernels:
        return on.invert_permutation(order, axis)
    if order.ndim > 1:
        cpu_for("invert_permutation of a batch", p)
    try:
        if order.ndim == 1:
            inverse = on.empty(order.shape, INT64)
            on.kernels.invert_permutation(order, inverse)
        else:
            inverse = _invert_batch(order, axis)
    except _core.Fault as fault:
        flaw = "is repeated" if isinstance(fault, _core.Repeated) else "is out of range"
        bad = faults.quote("p", order, fault.position)
        raise ValueError(
            f"p is not a permutation of range({order.shape[axis]}): {bad} {flaw}"
        ) from None
    return on.deliver(inverse)
