from typing import Any, SupportsIndex, overload

from numpy.typing import NDArray

from .._ragged.array import Ragged
from .._types import Dense, Indices, Integer, Item, Seed, ShapeLike, Tensor, TensorLike
from .lazy_permutation import LazyPermutation

__all__ = ["LazyPermutation", "choice", "choice_along_axis"]

@overload
def choice(
    a: Integer,
    size: None = ...,
    replace: bool = ...,
    p: Dense | None = ...,
    axis: SupportsIndex = ...,
    shuffle: bool = ...,
    *,
    seed: Seed = ...,
) -> int: ...
@overload
def choice(
    a: Integer | range | LazyPermutation,
    size: ShapeLike,
    replace: bool = ...,
    p: Dense | None = ...,
    axis: SupportsIndex = ...,
    shuffle: bool = ...,
    *,
    seed: Seed = ...,
) -> Indices: ...
@overload
def choice(
    a: NDArray[Item],
    size: ShapeLike,
    replace: bool = ...,
    p: Dense | None = ...,
    axis: SupportsIndex = ...,
    shuffle: bool = ...,
    *,
    seed: Seed = ...,
) -> NDArray[Item]: ...
@overload
def choice(
    a: Ragged,
    size: ShapeLike,
    replace: bool = ...,
    p: Any = ...,
    axis: SupportsIndex = ...,
    shuffle: bool = ...,
    *,
    seed: Seed = ...,
) -> Ragged: ...
@overload
def choice(
    a: TensorLike[Tensor],
    size: ShapeLike | None = ...,
    replace: bool = ...,
    p: Any = ...,
    axis: SupportsIndex = ...,
    shuffle: bool = ...,
    *,
    seed: Seed = ...,
) -> Tensor: ...
@overload
def choice(
    a: Any,
    size: ShapeLike | None = ...,
    replace: bool = ...,
    p: Any = ...,
    axis: SupportsIndex = ...,
    shuffle: bool = ...,
    *,
    seed: Seed = ...,
) -> Any: ...
@overload
def choice_along_axis(
    a: Integer | range | LazyPermutation,
    k: SupportsIndex,
    axis: SupportsIndex = ...,
    *,
    replace: bool = ...,
    p: Dense | None = ...,
    seed: Seed = ...,
) -> Indices: ...
@overload
def choice_along_axis(
    a: NDArray[Item],
    k: SupportsIndex,
    axis: SupportsIndex = ...,
    *,
    replace: bool = ...,
    p: Dense | None = ...,
    seed: Seed = ...,
) -> NDArray[Item]: ...
@overload
def choice_along_axis(
    a: Ragged,
    k: SupportsIndex,
    axis: SupportsIndex = ...,
    *,
    replace: bool = ...,
    p: Any = ...,
    seed: Seed = ...,
) -> Ragged: ...
@overload
def choice_along_axis(
    a: TensorLike[Tensor],
    k: SupportsIndex,
    axis: SupportsIndex = ...,
    *,
    replace: bool = ...,
    p: Any = ...,
    seed: Seed = ...,
) -> Tensor: ...
@overload
def choice_along_axis(
    a: Any,
    k: SupportsIndex,
    axis: SupportsIndex = ...,
    *,
    replace: bool = ...,
    p: Any = ...,
    seed: Seed = ...,
) -> Any: ...
