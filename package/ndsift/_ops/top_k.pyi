from typing import Any, Literal, SupportsIndex, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from .._ragged.array import Ragged
from .._types import Array, Axes, Dense, Item, SomeAxes, Tensor, TensorLike, TopKResult

__all__ = ["TopKResult", "top_k"]
_End: TypeAlias = Literal["largest", "smallest"]

@overload
def top_k(
    a: NDArray[Item], k: SupportsIndex, /, *, axis: Axes = ..., mode: _End = ..., sorted: bool = ...
) -> TopKResult[NDArray[Item], NDArray[np.int64]]: ...
@overload
def top_k(
    a: Dense, k: SupportsIndex, /, *, axis: Axes = ..., mode: _End = ..., sorted: bool = ...
) -> TopKResult[Array, NDArray[np.int64]]: ...
@overload
def top_k(
    a: Ragged, k: SupportsIndex, /, *, axis: SomeAxes = ..., mode: _End = ..., sorted: bool = ...
) -> TopKResult[Ragged, Ragged]: ...
@overload
def top_k(
    a: TensorLike[Tensor],
    k: SupportsIndex,
    /,
    *,
    axis: Axes = ...,
    mode: _End = ...,
    sorted: bool = ...,
) -> TopKResult[Tensor, Tensor]: ...
@overload
def top_k(
    a: Any, k: SupportsIndex, /, *, axis: Axes = ..., mode: _End = ..., sorted: bool = ...
) -> TopKResult[Any, Any]: ...
