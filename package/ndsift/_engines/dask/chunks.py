"""Reading operands, and arranging their chunks."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import dask.array as da
import numpy as np

from ..._arguments.inputs import as_array, refuse_lossy
from ..._types import Array, Shape


def as_lazy(value: Any, name: str, read: Callable[[Any, str], Array] = as_array) -> Any:
    if not isinstance(value, da.Array):
        array = read(value, name)
        return da.from_array(array, -1 if array.dtype.hasobject else "auto")
    refuse_lossy(value._meta, f"each chunk of {name}")
    read(np.empty(0, value.dtype), name)
    if value.size == 0 and value.npartitions > 1:  # Dask cannot rechunk it
        return da.from_array(np.empty(value.shape, value.dtype), -1)
    return value


def require_no_out(out: Any) -> None:
    if out is not None:
        raise TypeError("out is not supported with Dask arrays; use dask.array.store on the result")


def require_known(x: Any, axes: Sequence[int], name: str) -> None:
    if any(math.isnan(x.shape[axis]) for axis in axes):
        raise ValueError(f"{name} has unknown chunk sizes; call {name}.compute_chunk_sizes() first")


def bounds(sizes: Sequence[int]) -> list[int]:
    return [0, *itertools.accumulate(sizes)]


def blocks(x: Any) -> Iterator[tuple[Shape, Shape]]:
    """Yield each chunk's number and first coordinates, in C order."""
    starts = itertools.product(*(bounds(sizes)[:-1] for sizes in x.chunks))
    return zip(np.ndindex(x.numblocks), starts, strict=True)


def flat_position(coords: Shape, shape: Shape) -> int:
    return sum(at * math.prod(shape[axis + 1 :]) for axis, at in enumerate(coords))


def in_c_order(x: Any, axes: range, name: str) -> Any:
    """Rechunk so that, over some axes, each chunk is one run of positions in C order.

    The chunks stay about as large as they were.
    """
    require_known(x, axes, name)
    split = [axis for axis in axes if x.numblocks[axis] > 1]
    if not split or all(max(x.chunks[axis]) <= 1 for axis in range(axes.start, split[-1])):
        return x
    room, sizes = math.prod(max(x.chunks[axis]) for axis in axes), {}
    for axis in reversed(axes):
        sizes[axis] = max(min(room, x.shape[axis]), 1)
        room //= max(x.shape[axis], 1)
    return x.rechunk(sizes)
