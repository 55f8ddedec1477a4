"""Undoing a permutation."""

from typing import Any, SupportsIndex

from .._checks import options
from .._interop.roles import INDICES
from .dispatch import pick_index_engine

__all__ = ["invert_permutation"]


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
    on = pick_index_engine("invert_permutation", p)
    order = on.read(p, "p", INDICES)
    return on.invert_permutation(order, options.axis_index(axis, order.ndim))
