"""Flat indices to coordinates, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .._core import rows
from .._dispatch import engine_for
from .._types import SEQUENCES, ShapeLike


def unravel_index(
    indices: Any, shape: ShapeLike, order: str = "C", *, dtype: DTypeLike = np.intp, out: Any = None
) -> Any:
    """Turn flat indices into coordinates, as `numpy.unravel_index` does.

    Parameters
    ----------
    indices
        Integers from 0 to below the size of ``shape``. Any other is a ValueError.
    shape
        Of at most 2**63 - 1 elements.
    order
        "C" if the last axis varies fastest, "F" if the first does.
    dtype
        int32 or int64.
    out
        A block of shape ``(len(shape), *indices.shape)`` to fill.

    Returns
    -------
    tuple
        One array per dimension: the rows of one block.

    Examples
    --------
    >>> ndsift.unravel_index([22, 41, 37], (7, 6))
    (array([3, 6, 6]), array([4, 5, 1]))
    """
    return rows(engine_for(indices, out).unravel_index(indices, shape, order, dtype, out))


def ravel_multi_index(
    multi_index: Any,
    dims: ShapeLike,
    mode: str | Sequence[str] = "raise",
    order: str = "C",
    *,
    dtype: DTypeLike = np.intp,
    out: Any = None,
) -> Any:
    """Turn coordinates into flat indices, as `numpy.ravel_multi_index` does.

    Parameters
    ----------
    multi_index
        One integer array per dimension. They broadcast together.
    dims
        The shape, of at most 2**63 - 1 elements.
    mode
        For a coordinate out of bounds: "raise" a ValueError, "wrap" or "clip". May be given per
        dimension.
    order
        "C" if the last axis varies fastest, "F" if the first does.
    dtype
        int32 or int64.
    out
        An array of the result's shape and dtype to fill.

    Examples
    --------
    >>> ndsift.ravel_multi_index(([3, 6, 6], [4, 5, 1]), (7, 6))
    array([22, 41, 37])
    >>> ndsift.ravel_multi_index(([3, 9], [4, -1]), (7, 6), mode=("clip", "wrap"))
    array([22, 41])
    """
    parts = multi_index if isinstance(multi_index, SEQUENCES) else (multi_index,)
    return engine_for(*parts, out).ravel_multi_index(multi_index, dims, mode, order, dtype, out)
