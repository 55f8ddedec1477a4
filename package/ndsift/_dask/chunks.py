"""Arranging the chunks of operands."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._checks import shapes
from .._types import Shape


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
