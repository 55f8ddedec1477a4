"""Moving items that own memory, such as objects.

The kernels work out positions, and NumPy moves the items, because only it can count references.
Only `take` moves them: before NumPy 2.2, indexing with an array can corrupt StringDType items.
"""

import math

import numpy as np

from ..._types import Array


def numbered(a: Array) -> Array:
    """Return each item's flat position, for a kernel to move in its stead."""
    return np.arange(a.size).reshape(a.shape)


def take_owned(a: Array, first: int, count: int, positions: Array, result: Array) -> None:
    """Fill ``result`` with the slices at ``positions`` along ``count`` axes from ``first``."""
    end = first + count
    merged = a.reshape(*a.shape[:first], math.prod(a.shape[first:end]), *a.shape[end:])
    result[...] = merged.take(positions.ravel(), first).reshape(result.shape)


def take_owned_or_fill(a: Array, positions: Array, fill: Array | None, result: Array) -> None:
    """Fill ``result`` from flat positions, where -1 stands for ``fill``."""
    items = a.ravel() if fill is None else np.concatenate([a.ravel(), fill.ravel()])
    take_owned(items, 0, 1, positions, result)
