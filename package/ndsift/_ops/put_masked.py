"""Writing in place under a mask."""

import math
from typing import Any, SupportsIndex

import numpy as np
from numpy import ndarray

from .._backend.cpu import shortcuts
from .._checks import options, shapes
from .._interop import labels
from .._interop.fitting import surely_fits
from .._interop.roles import MASK
from .dispatch import pick_engine
from .masks import Mask

__all__ = ["put_masked"]


def put_masked(a: Any, mask: Any, values: Any, axis: SupportsIndex = 0) -> None:
    """Write ``values`` to the slices of ``a`` where ``mask`` is true, as ``a[mask] = values`` does.

    It is the inverse of `boolean_mask`. Nothing else in ``a`` is written, and a call that fails
    writes nothing.

    Parameters
    ----------
    a
        A writable array, which is changed in place.
    mask
        A bool array or a `Mask`, which covers axes from ``axis`` on as in `boolean_mask`.
    values
        They broadcast to the shape of ``boolean_mask(a, mask, axis)``, so there is one for each
        true item of the mask, or one for all. They must fit the dtype of ``a``, and may overlap it.
    axis
        The first axis that the mask covers.

    Examples
    --------
    >>> a = np.array([[1, 2, 3], [4, 5, 6]])
    >>> ndsift.put_masked(a, a % 2 == 0, [20, 40, 60])
    >>> ndsift.put_masked(a, [True, False, False], 0, axis=1)
    >>> a
    array([[ 0, 20,  3],
           [ 0,  5, 60]])
    """
    if type(a) is ndarray:
        if isinstance(values, np.generic) and values.dtype == a.dtype:
            values = np.asarray(values)
        elif surely_fits(values, a.dtype):
            values = np.array(values, a.dtype)
        bits = mask._bits if type(mask) is Mask else mask
        if type(values) is ndarray and shortcuts.put_masked(a, bits, values, axis):
            return None
    on = pick_engine("put_masked", a, mask, values)
    target, flags = on.target(a, "a"), on.read(mask, "mask", MASK)
    first, items = options.axis_index(axis, target.ndim), on.assigned(values, target, "values")
    if not on.plain:
        labels.require_lined_up({"a": (a, 0), "mask": (mask, first)})
    shapes.require_mask_fits(target.shape, flags.shape, first)
    if items.ndim:  # how many items are selected is not known yet
        shapes.require_selection_fits(items.shape, target.shape, first, flags.ndim, math.nan)
        if not on.plain:
            labels.require_selection_lined_up(a, mask, first, values)
    return on.put_masked(target, flags, items, first)
