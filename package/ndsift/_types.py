"""Type aliases."""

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
