"""Where the least or greatest item is, over any set of axes."""

from typing import Any, SupportsIndex

from numpy import ndarray

from .._backend.cpu import Cpu, shortcuts
from .._checks import options
from .._core import per_axis
from .._interop.owners import skips_nan
from .._interop.roles import ORDERED, ordered_for_best
from .._types import Axes
from .dispatch import pick_index_engine

__all__ = ["argmax", "argmax_coords", "argmin", "argmin_coords"]


def search(
    given: Any,
    axis: Axes,
    out: Any,
    keepdims: bool,
    maximum: bool,
    skipnan: bool | None,
    empty: Any,
    as_coords: bool,
) -> Any:
    """Define all four functions.

    Coordinates come as one block, with the axes ascending. If ``axis`` is None they may be a tuple.
    """
    if (
        type(given) is ndarray
        and out is empty is skipnan is None
        and keepdims is as_coords is False
    ):
        found = shortcuts.arg_extremum(given, axis, maximum)
        if found is not None:
            return found
    on = pick_index_engine("arg_extremum", given, out)
    a = on.read(given, "a", ORDERED if on.plain else ordered_for_best(given, 1, maximum))
    axes = None if axis is None else options.sorted_axes(axis, a.ndim)
    empty = empty if empty is None else options.empty_result(empty)
    if skipnan is None:
        skipnan = not on.plain and skips_nan(given)
    if not as_coords:
        return on.arg_extremum(a, axes, (keepdims, maximum, skipnan, empty), out)
    if axes == () or not a.ndim:
        return ()
    if axis is None and keepdims is skipnan is False and isinstance(on, Cpu):
        point = shortcuts.extremum_coords(a, maximum, on.deliver)
        if point is not None:
            return point
    return on.arg_extremum_coords(a, axes, (keepdims, maximum, skipnan, empty))


def _coords(
    a: Any, axis: Axes, keepdims: bool, maximum: bool, skipnan: bool | None, empty: Any
) -> tuple[Any, ...]:
    coords = per_axis(search(a, axis, None, keepdims, maximum, skipnan, empty, True))
    if axis is None or len(coords) < 2:
        return coords
    given = options.axis_indices(axis, coords[0].ndim + (0 if keepdims else len(coords)))
    ascending = sorted(given)
    return tuple([coords[ascending.index(each)] for each in given])


def argmin(
    a: Any,
    axis: Axes = None,
    out: Any = None,
    *,
    keepdims: bool = False,
    skipnan: bool | None = None,
    empty: SupportsIndex | None = None,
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
        Pass over NaN and NaT, which otherwise win. None does as the library of ``a`` does: pandas,
        Polars, Arrow, Awkward and xarray pass over them.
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
    return search(a, axis, out, keepdims, False, skipnan, empty, False)


def argmax(
    a: Any,
    axis: Axes = None,
    out: Any = None,
    *,
    keepdims: bool = False,
    skipnan: bool | None = None,
    empty: SupportsIndex | None = None,
) -> Any:
    """Return the position of the first maximum. The options are `argmin`'s.

    Examples
    --------
    >>> ndsift.argmax([[[1, 9], [3, 4]], [[5, 6], [8, 7]]], axis=(1, 2))
    array([1, 2])
    """
    return search(a, axis, out, keepdims, True, skipnan, empty, False)


def argmin_coords(
    a: Any,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    skipnan: bool | None = None,
    empty: SupportsIndex | None = None,
) -> tuple[Any, ...]:
    """Return the coordinates of the first minimum: one array per axis, in the order given.

    With ``axis=None``, ``a[argmin_coords(a)]`` is the minimum. The options are `argmin`'s, and
    ``empty`` stands in for every coordinate.

    Examples
    --------
    >>> row, column = ndsift.argmin_coords([[4, 1, 1], [2, 3, 0]])
    >>> print(row, column)
    1 2
    """
    return _coords(a, axis, keepdims, False, skipnan, empty)


def argmax_coords(
    a: Any,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    skipnan: bool | None = None,
    empty: SupportsIndex | None = None,
) -> tuple[Any, ...]:
    """Return the coordinates of the first maximum. The options are `argmin_coords`'s.

    Examples
    --------
    >>> ndsift.argmax_coords([[[1, 9], [3, 4]], [[5, 6], [8, 7]]], axis=(1, 2))
    (array([0, 1]), array([1, 0]))
    """
    return _coords(a, axis, keepdims, True, skipnan, empty)
