"""Selecting items by mask or by index."""

from typing import Any

from ._engines import dense


def boolean_mask(a: Any, mask: Any, axis: int = 0, *, out: Any = None) -> Any:
    """Keep the slices of ``a`` where ``mask`` is true.

    Parameters
    ----------
    a
        An array.
    mask
        A bool array of K >= 1 dimensions, shaped exactly as axes ``axis`` to ``axis + K - 1`` of
        ``a``. Those axes become one axis of the kept slices, in C order.
    axis
        The first axis that the mask covers. A negative one counts from the end of ``a``.
    out
        An array to fill, which may be longer than needed on the new axis. The result is a view of
        the filled part.

    Examples
    --------
    >>> ndsift.boolean_mask([0, 1, 2, 3], [True, False, True, False])
    array([0, 2])
    >>> ndsift.boolean_mask([[1, 2, 3], [4, 5, 6]], [True, False, True], axis=-1)
    array([[1, 3],
           [4, 6]])
    """
    return dense.boolean_mask(a, mask, axis, out)


def take(
    a: Any, indices: Any, axis: int | None = None, out: Any = None, mode: str = "raise"
) -> Any:
    """Pick slices by index, as `numpy.take` does.

    Parameters
    ----------
    a
        An array.
    indices
        Integers, whose axes replace ``axis`` in the result.
    axis
        None picks from the flattened array.
    out
        An array of the result's shape and dtype to fill. It may overlap the inputs.
    mode
        "raise" counts negative indices from the end, and gives an IndexError for one out of
        bounds. "wrap" and "clip" bring every index into range.

    Examples
    --------
    >>> ndsift.take([[1, 2, 3], [4, 5, 6]], [-1, 0], axis=1)
    array([[3, 1],
           [6, 4]])
    """
    return dense.take(a, indices, axis, out, mode)
