"""The types of arguments and results."""

from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | Array
Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
# Quoted, so that numpy.random is not imported until it is needed.
Seed: TypeAlias = (
    "SupportsIndex | Sequence[int] | Array | np.random.SeedSequence | np.random.Generator | None"
)

# For isinstance, since `tuple | list` would be built anew on each call.
SEQUENCES = (tuple, list)


class _Absent:
    """The default of an argument for which None is a value."""

    def __repr__(self) -> str:
        return "<absent>"


ABSENT = _Absent()


def rows(block: Any) -> tuple[Any, ...]:
    """Split a block of coordinates, of any library, into one array per dimension."""
    # Iterating over an array would end with a costly IndexError.
    return tuple(map(block.__getitem__, range(len(block))))


def shape_of(operand: Any) -> Shape:
    """Return the shape of an array of any library, or of a Python scalar."""
    return tuple(getattr(operand, "shape", ()))
