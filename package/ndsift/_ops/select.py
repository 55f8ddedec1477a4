"""Picking slices by mask or by index."""

from typing import Any, SupportsIndex

from numpy import ndarray

from .._backend.cpu import shortcuts
from .._checks import options, shapes
from .._checks.options import FROM_END, WRAP, Mode
from .._interop import labels
from .._interop.roles import DEFERRED, FILTERED, INDICES, MASK, wrapping
from .._types import ModeName
from .dispatch import pick_engine, ragged_engine
from .masks import Mask

__all__ = ["boolean_mask", "take"]


def boolean_mask(
    a: Any, mask: Any, axis: SupportsIndex = 0, *, keep_rows: bool = False, out: Any = None
) -> Any:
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
    keep_rows
        Shrink only the mask's last axis, so that for K >= 2 the result is a `Ragged`. This needs
        axis 0. On ragged input, rows are always kept.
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
    >>> ndsift.boolean_mask(np.array([[1, 2], [3, 4]]), np.eye(2) == 0, keep_rows=True)
    Ragged([[2], [3]], dtype=int64)
    """
    if type(a) is ndarray and out is None and not keep_rows:
        kept = shortcuts.boolean_mask(a, mask._bits if type(mask) is Mask else mask, axis)
        if kept is not None:
            return kept
    on = pick_engine("boolean_mask", a, mask, out=out)
    source, flags = on.read(a, "a", FILTERED), on.read(mask, "mask", MASK)
    first = options.axis_index(axis, source.ndim)
    if not on.plain:
        labels.require_lined_up({"a": (a, 0), "mask": (mask, first)})
    if keep_rows and first != 0:
        raise ValueError(f"keep_rows needs axis 0, not {axis}")
    shapes.require_mask_fits(source.shape, flags.shape, first)
    if keep_rows and flags.ndim > 1 and None not in source.shape + flags.shape:
        pick_engine("boolean_mask with keep_rows", a, mask)  # dense operands, for a ragged result
        on = ragged_engine(out)
        source, flags = on.read(a, "a"), on.read(mask, "mask", MASK)
    return on.boolean_mask(source, flags, first, out)


def take(
    a: Any,
    indices: Any,
    axis: SupportsIndex | None = None,
    out: Any = None,
    mode: ModeName | Mode = "raise",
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
    on = pick_engine("take", a, indices, out=out)
    source = on.read(a, "a", DEFERRED)
    checked_mode = options.index_mode(mode, FROM_END)
    # As in NumPy, a 0-d array may be picked from along axis 0.
    along = None if axis is None else options.axis_index(axis, source.ndim or 1)
    along = along if source.ndim else None
    role = INDICES
    if checked_mode is WRAP:
        role = wrapping(source.size if along is None else source.shape[along])
    return on.take(source, on.read(indices, "indices", role), along, checked_mode, out)
