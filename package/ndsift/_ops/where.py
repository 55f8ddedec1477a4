"""Choosing between two arrays by a condition."""

from typing import Any

from .._checks import shapes
from .._interop import labels
from .._interop.roles import CONDITION
from .._types import ABSENT, Absent
from .dispatch import pick_engine
from .find import nonzero

__all__ = ["where", "where_rows"]


def where(condition: Any, x: Any = ABSENT, y: Any = ABSENT, *, out: Any = None) -> Any:
    """Take each item from ``x`` where ``condition`` is nonzero, and otherwise from ``y``.

    The three broadcast together, and the dtype is NumPy's promotion of ``x`` and ``y``. A Python
    integer that does not fit it is an OverflowError. ``where(condition)`` is `nonzero`.

    Parameters
    ----------
    condition, x, y
        Arrays or scalars. None is a value like any other.
    out
        An array of the result's shape and dtype to fill. It may be ``x`` or ``y``.

    Examples
    --------
    >>> ndsift.where([True, False, True], [1, 2, 3], -1)
    array([ 1, -1,  3])
    """
    if isinstance(x, Absent) or isinstance(y, Absent):
        if x is not y:
            raise ValueError(
                f"{'x' if isinstance(x, Absent) else 'y'} is missing; give both x and y, or neither"
            )
        if out is not None:
            raise ValueError("out needs x and y")
        return nonzero(condition)
    on = pick_engine("where", condition, x, y, out=out)
    flags = on.read(condition, "condition", CONDITION)
    if_true, if_false, dtype = on.alternatives(x, y)
    if not on.plain:
        labels.require_broadcast_alike(
            {"condition": (condition, flags), "x": (x, if_true), "y": (y, if_false)}
        )
    shape = flags.shape
    if not (
        len(shape) == if_true.ndim == if_false.ndim and shape == if_true.shape == if_false.shape
    ):
        shape = shapes.broadcast([flags, if_true, if_false], "condition, x and y")
    return on.where(flags, if_true, if_false, shape, dtype, out)


def where_rows(condition: Any, x: Any, y: Any) -> Any:
    """Take row ``i`` from ``x`` if ``condition[i]`` is nonzero, and otherwise from ``y``.

    ``x`` and ``y`` broadcast together, and the one-dimensional ``condition`` has a flag for each of
    their rows.

    Examples
    --------
    >>> ndsift.where_rows([True, False], [[1, 2], [3, 4]], 0)
    array([[1, 2],
           [0, 0]])
    """
    on = pick_engine("where_rows", condition, x, y)
    flags = on.read(condition, "condition", CONDITION)
    if_true, if_false, dtype = on.alternatives(x, y)
    shapes.require_vector(flags.shape, "condition")
    if not on.plain:
        ndim = max(if_true.ndim, if_false.ndim, 1)
        places = {"x": (x, ndim - if_true.ndim), "y": (y, ndim - if_false.ndim)}
        labels.require_lined_up({"condition": (condition, 0), **places})
    shapes.require_flag_per_row(flags.shape, if_true.shape, if_false.shape)
    return on.where_rows(flags, if_true, if_false, dtype)
