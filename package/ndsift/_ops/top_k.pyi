from typing import Any, Generic, Literal, NamedTuple, SupportsIndex, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from .._ragged.array import Ragged
from .._types import Array, Axes, Dense, Item, SomeAxes, Tensor, TensorLike

__all__ = ["TopKResult", "top_k"]
_End: TypeAlias = Literal["largest", "smallest"]
_Values_co = TypeVar("_Values_co", covariant=True)
_Indices_co = TypeVar("_Indices_co", covariant=True)

class TopKResult(NamedTuple, Generic[_Values_co, _Indices_co]):
    values: _Values_co
    indices: _Indices_co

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
