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


def shape_of(operand: Any) -> Shape:
    """Return the shape of an array of any library, or of a Python scalar."""
    return tuple(getattr(operand, "shape", ()))
