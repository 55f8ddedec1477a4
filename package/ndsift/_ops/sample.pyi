from typing import Any, SupportsIndex, overload

from numpy.typing import NDArray

from .._ragged.array import Ragged
from .._types import Dense, Indices, Integer, Item, Seed, ShapeLike, Tensor, TensorLike
from .lazy_permutation import LazyPermutation

__all__ = ["LazyPermutation", "choice"]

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
