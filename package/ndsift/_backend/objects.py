"""Moving items that own memory, such as objects and StringDType strings.

The kernels work out positions, and NumPy moves the items, because only it can count references.
"""

import math

import numpy as np

from .. import _core
from .._checks.options import STRICT, axes_in
from .._interop.deferred import Deferred
from .._types import INT64, Array

_NONE = np.array(-1, np.int64)


def numbered(a: Array) -> Array:
    """Return each item's flat position, for a kernel to move in its stead."""
    return np.arange(a.size).reshape(a.shape)


def gather(a: Array | Deferred, first: int, count: int, positions: Array, out: Array) -> None:
    """Fill ``out`` with the slices at ``positions`` along ``count`` axes from ``first``."""
    end, positions = first + count, positions.ravel()
    if isinstance(a, Deferred):
        picked = a.take(positions)
    # `take` would first copy all of an array that is not contiguous.
    elif 0 < 4 * out.size < a.size and not a.flags.c_contiguous and can_index(a):
        picked = a[(slice(None),) * first + np.unravel_index(positions, a.shape[first:end])]
    else:
        merged = a.reshape(*a.shape[:first], math.prod(a.shape[first:end]), *a.shape[end:])
        picked = merged.take(positions, first)
    out[...] = picked.reshape(out.shape)


def can_index(a: Array) -> bool:
    """Before NumPy 2.2, indexing with an array can corrupt StringDType items."""
    return a.dtype.kind != "T" or np.lib.NumpyVersion(np.__version__) >= "2.2.0"


def boolean_mask(a: Array, first: int, count: int, hits: _core.Hits, out: Array) -> None:
    gather(a, first, count, hits.flat(INT64), out)


def take(a: Array, first: int, count: int, indices: Array, mode: int, out: Array) -> None:
    positions = _core.empty(indices.shape, INT64)
    bound = math.prod(a.shape[first : first + count])
    _core.ravel_multi_index([indices], (bound,), [mode], False, positions)
    gather(a, first, count, positions, out)


def take_along(a: Array, axes: int, indices: Array, fill: Array | None, out: Array) -> None:
    # The kernel checks the indices, and says which give the fill.
    is_fill, mark = _core.empty(out.shape, np.dtype(bool)), np.array(True)
    _core.take_along(
        np.broadcast_to(False, a.shape), axes, indices, None if fill is None else mark, is_fill
    )
    if a.size and out.size:
        coords = [
            np.arange(n).reshape(-1, *[1] * (a.ndim - 1 - axis)) if not axes >> axis & 1 else 0
            for axis, n in enumerate(a.shape)
        ]
        rest = indices.astype(np.int64)
        for axis in reversed(axes_in(axes)):
            rest, coords[axis] = np.divmod(rest, a.shape[axis])
        positions = _core.empty(out.shape, INT64)
        _core.ravel_multi_index(
            list(map(np.asarray, coords)), a.shape, [STRICT] * a.ndim, False, positions
        )
        gather(a, 0, a.ndim, positions, out)
    if fill is not None:
        np.copyto(out, fill, where=is_fill)


def coordinates(arr: Array, axes: int, indices: Array) -> tuple[Array, ...]:
    """Return those of the item that each index names."""
    coords = []
    for grid in np.ix_(*map(np.arange, arr.shape)):
        found = _core.empty(indices.shape, INT64)
        _core.take_along(np.broadcast_to(grid, arr.shape), axes, indices, None, found)
        coords.append(found.ravel())
    return tuple(coords)


def put_along(arr: Array, axes: int, indices: Array, values: Array) -> None:
    """The kernels find each item's coordinates, and NumPy moves the items, in order."""
    coords = coordinates(arr, axes, indices)
    items = np.broadcast_to(values, indices.shape).copy().ravel()
    if not can_index(arr):
        for item, *place in zip(items.tolist(), *coords, strict=True):
            arr[tuple(place)] = item
    else:
        arr[coords] = items


def put_masked(a: Array, first: int, count: int, hits: _core.Hits, values: Array) -> None:
    """Each item is a slice of length 1, so `put_along` writes them at their flat positions."""
    end = first + count
    shape = *a.shape[:first], hits.count, *a.shape[end:]
    ones = tuple(range(first + 1, end))
    items = np.expand_dims(np.broadcast_to(values, shape), ones)
    positions = hits.flat(INT64).reshape(-1, *[1] * (a.ndim - first - 1))
    put_along(a, 2**end - 2**first, np.broadcast_to(positions, items.shape), items)


def scatter(indices: Array, values: Array, batch_dims: int, fill: Array, out: Array) -> None:
    positions = _core.empty(out.shape, INT64)
    _core.scatter(indices, numbered(values), batch_dims, _NONE, positions)
    gather(np.concatenate([values.ravel(), fill.ravel()]), 0, 1, positions, out)  # -1 is the fill


def choice_slices(
    a: Array, axis: int, replace: bool, weights: Array | None, key: int, out: Array
) -> None:
    positions = _core.empty(out.shape[axis : axis + out.ndim - a.ndim + 1], INT64)
    _core.choice(a.shape[axis], replace, weights, key, positions)
    gather(a, axis, 1, positions, out)
