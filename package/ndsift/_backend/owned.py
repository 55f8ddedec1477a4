"""Moving items that own memory, such as objects.

The kernels work out positions, and NumPy moves the items, because only it can count references.
Only `take` moves them: before NumPy 2.2, indexing with an array can corrupt StringDType items.
"""

import math

import numpy as np

from .. import _core
from .._types import INT64, Array

_NONE = np.array(-1, np.int64)


def numbered(a: Array) -> Array:
    """Return each item's flat position, for a kernel to move in its stead."""
    return np.arange(a.size).reshape(a.shape)


def gather(a: Array, first: int, count: int, positions: Array, result: Array) -> None:
    """Fill ``result`` with the slices at ``positions`` along ``count`` axes from ``first``."""
    end = first + count
    merged = a.reshape(*a.shape[:first], math.prod(a.shape[first:end]), *a.shape[end:])
    result[...] = merged.take(positions.ravel(), first).reshape(result.shape)


def _take_or_fill(a: Array, positions: Array, fill: Array | None, result: Array) -> None:
    """Fill ``result`` from flat positions, where -1 stands for ``fill``."""
    items = a.ravel() if fill is None else np.concatenate([a.ravel(), fill.ravel()])
    gather(items, 0, 1, positions, result)


def boolean_mask(a: Array, first: int, count: int, hits: _core.Hits, out: Array) -> None:
    gather(a, first, count, hits.flat(INT64), out)


def take(a: Array, first: int, count: int, indices: Array, mode: int, out: Array) -> None:
    positions = _core.empty(indices.shape, INT64)
    bound = math.prod(a.shape[first : first + count])
    _core.ravel_multi_index([indices], (bound,), [mode], False, positions)
    gather(a, first, count, positions, out)


def take_along(a: Array, axes: int, indices: Array, fill: Array | None, out: Array) -> None:
    positions = _core.empty(out.shape, INT64)
    _core.take_along(numbered(a), axes, indices, None if fill is None else _NONE, positions)
    _take_or_fill(a, positions, fill, out)


def scatter(indices: Array, values: Array, batch_dims: int, fill: Array, out: Array) -> None:
    positions = _core.empty(out.shape, INT64)
    _core.scatter(indices, numbered(values), batch_dims, _NONE, positions)
    _take_or_fill(values, positions, fill, out)


def shuffle(a: Array, first: int, count: int, key: int, out: Array) -> None:
    order = _core.permutation(math.prod(a.shape[first : first + count]), key, INT64)
    gather(a, first, count, order, out)


def permuted(a: Array, axis: int, key: int, out: Array) -> None:
    positions = numbered(a)
    _core.permuted(positions, axis, key, positions)
    gather(a, 0, a.ndim, positions, out)
