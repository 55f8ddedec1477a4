"""Where the least or greatest item is, over any set of axes."""

from typing import Any

from .._dispatch import engine_for
from .._types import Axes


def argmin(
    a: Any,
    axis: Axes = None,
    out: Any = None,
    *,
    keepdims: bool = False,
    skipnan: bool = False,
    empty: int | None = None,
) -> Any:
    """Return the position of the first minimum, as `numpy.argmin` does, over any axes.

    Parameters
    ----------
    a
        An array.
    axis
        An axis, a tuple of axes, or None for all. For several, the position is the flat C-order
        index within them, taken in ascending order.
    out
        An int64 array of the result's shape to fill.
    keepdims
        Keep the reduced axes, with length 1.
    skipnan
        Pass over NaN and NaT, which otherwise win.
    empty
        The result for a slice with nothing to choose from, such as -1. Without it, such a slice is
        a ValueError.

    Examples
    --------
    >>> ndsift.argmin([[4, 1, 1], [0, 2, 3]], axis=1)
    array([1, 0])
    >>> ndsift.argmin([[np.nan, 5], [np.nan, np.nan]], axis=1, skipnan=True, empty=-1)
    array([ 1, -1])
    """
    return engine_for(a, out).arg_extremum(a, axis, out, keepdims, False, skipnan, empty)


def argmax(
    a: Any,
    axis: Axes = None,
    out: Any = None,
    *,
    keepdims: bool = False,
    skipnan: bool = False,
    empty: int | None = None,
) -> Any:
    """Return the position of the first maximum. The options are `argmin`'s.

    Examples
    --------
    >>> ndsift.argmax([[[1, 9], [3, 4]], [[5, 6], [8, 7]]], axis=(1, 2))
    array([1, 2])
    """
    return engine_for(a, out).arg_extremum(a, axis, out, keepdims, True, skipnan, empty)


def argmin_coords(
    a: Any,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    skipnan: bool = False,
    empty: int | None = None,
) -> Any:
    """Return the coordinates of the first minimum: one array per axis, in the order given.

    With ``axis=None``, ``a[argmin_coords(a)]`` is the minimum. The options are `argmin`'s, and
    ``empty`` stands in for every coordinate.

    Examples
    --------
    >>> row, column = ndsift.argmin_coords([[4, 1, 1], [2, 3, 0]])
    >>> print(row, column)
    1 2
    """
    return engine_for(a).arg_extremum_coords(a, axis, keepdims, False, skipnan, empty)


def argmax_coords(
    a: Any,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    skipnan: bool = False,
    empty: int | None = None,
) -> Any:
    """Return the coordinates of the first maximum. The options are `argmin_coords`'s.

    Examples
    --------
    >>> ndsift.argmax_coords([[[1, 9], [3, 4]], [[5, 6], [8, 7]]], axis=(1, 2))
    (array([0, 1]), array([1, 0]))
    """
    return engine_for(a).arg_extremum_coords(a, axis, keepdims, True, skipnan, empty)
