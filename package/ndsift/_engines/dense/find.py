"""Where an array is nonzero, and how often."""

from typing import Any

import numpy as np
from numpy import ndarray

from ... import _core
from ..._arguments import checks
from ..._arguments.inputs import as_array
from ..._core import rows
from ..._types import Array


def testable(a: Any, name: str) -> Array:
    """Return an array that is nonzero where ``a`` is, in a dtype that the kernels can test."""
    array = a if type(a) is ndarray else as_array(a, name)
    if _core.is_comparable(array):
        return array
    if array.dtype.type not in (np.void, np.record):
        return array.astype(bool)
    truth = np.zeros(array.size, bool)
    truth[np.flatnonzero(array)] = True
    return truth.reshape(array.shape)


def flatnonzero(a: Any, limit: Any, dtype: Any) -> Array:
    a = testable(a, "a")
    dtype = checks.index_dtype(dtype, a.size)
    return _core.Hits(a, checks.hit_limit(limit)).flat(dtype)


def _coordinates(a: Array, limit: Any, dtype: Any, interleaved: bool) -> Array:
    dtype = checks.index_dtype(dtype, max(a.shape) if a.ndim else 0)
    return _core.Hits(a, checks.hit_limit(limit)).coords(a.shape, interleaved, dtype)


def nonzero(a: Any, limit: Any, dtype: Any) -> tuple[Array, ...]:
    a = testable(a, "a")
    if a.ndim == 1:
        dtype = checks.index_dtype(dtype, a.size)
        return (_core.Hits(a, checks.hit_limit(limit)).flat(dtype),)
    checks.has_coordinates(a.ndim)
    return rows(_coordinates(a, limit, dtype, False))


def argwhere(a: Any, limit: Any, dtype: Any) -> Array:
    return _coordinates(testable(a, "a"), limit, dtype, True)


def count_nonzero(a: Any, axis: Any, keepdims: bool) -> Any:
    if type(a) is not ndarray or not _core.is_comparable(a):
        a = testable(a, "a")
    reduced = (1 << a.ndim) - 1 if axis is None else checks.axis_bits(axis, a.ndim)
    return _core.count_nonzero(a, reduced, keepdims)
