"""Arranging the chunks of operands."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.base import tokenize

from .._checks import shapes
from .._types import Array, Shape

# Chunks are joined up to so many bytes, where Dask's cost for a task stops mattering.
_TASK_BYTES = 8 << 20


def token_of(x: Array, *settings: Any) -> str:
    """Dask's own token is the same for a matrix and its transpose, and for some sets of strings."""
    items = x.tolist() if x.dtype.hasobject else x
    return str(tokenize(items, x.shape, x.strides, x.dtype, settings))


def lazy(x: Array | Any, chunks: Any = "auto") -> Any:
    if isinstance(x, da.Array):
        return x
    x = np.asarray(x)
    return da.from_array(x, -1 if x.dtype.hasobject else chunks, f"array-{token_of(x, chunks)}")


def is_known(extents: Sequence[int]) -> bool:
    return not any(map(math.isnan, extents))


def misaligned() -> ValueError:
    return ValueError("chunks of unknown size do not line up; call compute_chunk_sizes()")


def require_known(x: Any, axes: Sequence[int], name: str) -> None:
    shapes.require_known(tuple(x.shape[axis] for axis in axes), name)


def bounds(sizes: Sequence[int]) -> list[int]:
    return [0, *itertools.accumulate(sizes)]


def blocks(x: Any) -> Iterator[tuple[Shape, Shape]]:
    """Yield each chunk's number and first coordinates, in C order."""
    starts = itertools.product(*(bounds(sizes)[:-1] for sizes in x.chunks))
    return zip(np.ndindex(x.numblocks), starts, strict=True)


def flat_position(coords: Shape, shape: Shape) -> int:
    return sum(at * math.prod(shape[axis + 1 :]) for axis, at in enumerate(coords))


def chunk_bytes() -> int:
    return int(dask.utils.parse_bytes(dask.config.get("array.chunk-size")))


def slices_per_task(x: Any, axes: Sequence[int], most: int = _TASK_BYTES) -> int:
    """Return how many slices across some axes, each of one chunk's width, a task may gather."""
    others = [max(sizes) for axis, sizes in enumerate(x.chunks) if axis not in axes]
    if x.dtype.hasobject or not is_known(others):  # only the chunks tell what fits in memory
        own = [max(x.chunks[axis]) for axis in axes]
        return max(math.prod(own), 1) if is_known(own) else 1 << 16
    # Each slice has an index beside it.
    return int(max(min(most, chunk_bytes()) // max(x.dtype.itemsize * math.prod(others), 8), 1))


def without_empty_chunks(x: Any) -> Any:
    """Dask broadcasts an axis of length 1 only if it is a single chunk."""
    return x.rechunk({axis: 1 for axis in range(x.ndim) if x.shape[axis] == 1 < x.numblocks[axis]})


def c_order_chunks(shape: Shape, most_items: int) -> Shape:
    """Return the shape of chunks of up to ``most_items`` items that are runs in C order."""
    sizes: list[int] = []
    for extent in reversed(shape):
        sizes.insert(0, max(min(most_items, extent), 1))
        most_items //= max(extent, 1)
    return tuple(sizes)


def in_c_order(x: Any, axes: range, name: str) -> Any:
    """Rechunk so that, over some axes, each chunk is one run of positions in C order.

    The chunks stay about as large as they were, unless the first axis has unknown sizes.
    """
    split = [axis for axis in axes if x.numblocks[axis] > 1]
    if not split or all(max(x.chunks[axis]) <= 1 for axis in range(axes.start, split[-1])):
        return x
    require_known(x, axes[1:], name)
    if not is_known(x.chunks[axes.start]):
        return x.rechunk(dict.fromkeys(axes[1:], -1))
    most_items = math.prod(max(x.chunks[axis]) for axis in axes)
    sizes = c_order_chunks(x.shape[axes.start : axes.stop], most_items)
    return x.rechunk(dict(zip(axes, sizes, strict=True)))
