from typing import Any, SupportsIndex, TypeVar, overload

from numpy.typing import DTypeLike, NDArray

from .._ragged.array import Ragged
from .._types import Array, Dense, Indices, Integer, Item, Seed, Tensor, TensorLike

__all__ = ["permutation", "permute_together", "permuted", "shuffle"]
_Same = TypeVar("_Same", bound=Array | Ragged | TensorLike[Any])
_Other = TypeVar("_Other", bound=Array | Ragged | TensorLike[Any])

@overload
def permutation(
    x: Integer,
    axis: SupportsIndex = ...,
    *,
    seed: Seed = ...,
    dtype: DTypeLike | None = ...,
    out: Any = ...,
    allow_file: bool = ...,
) -> Indices: ...
@overload
def permutation(
    x: NDArray[Item],
    axis: SupportsIndex = ...,
    *,
    seed: Seed = ...,
    dtype: None = ...,
    out: Any = ...,
    allow_file: bool = ...,
) -> NDArray[Item]: ...
@overload
def permutation(
    x: Dense,
    axis: SupportsIndex = ...,
    *,
    seed: Seed = ...,
    dtype: None = ...,
    out: Any = ...,
    allow_file: bool = ...,
) -> Array: ...
@overload
def permutation(
    x: Ragged,
    axis: SupportsIndex = ...,
    *,
    seed: Seed = ...,
    dtype: None = ...,
    out: Any = ...,
    allow_file: bool = ...,
) -> Ragged: ...
@overload
def permutation(
    x: TensorLike[Tensor],
    axis: SupportsIndex = ...,
    *,
    seed: Seed = ...,
    dtype: None = ...,
    out: Any = ...,
    allow_file: bool = ...,
) -> Tensor: ...
@overload
def permutation(
    x: Any,
    axis: SupportsIndex = ...,
    *,
    seed: Seed = ...,
    dtype: DTypeLike | None = ...,
    out: Any = ...,
    allow_file: bool = ...,
) -> Any: ...
def shuffle(
    x: Any, axis: SupportsIndex = 0, *, seed: Seed = None, allow_file: bool = False
) -> None: ...
@overload
def permuted(
    x: NDArray[Item],
    axis: SupportsIndex | None = ...,
    *,
    seed: Seed = ...,
    out: Any = ...,
    allow_file: bool = ...,
) -> NDArray[Item]: ...
@overload
def permuted(
    x: Dense,
    axis: SupportsIndex | None = ...,
    *,
    seed: Seed = ...,
    out: Any = ...,
    allow_file: bool = ...,
) -> Array: ...
@overload
def permuted(
    x: Ragged,
    axis: SupportsIndex | None = ...,
    *,
    seed: Seed = ...,
    out: Any = ...,
    allow_file: bool = ...,
) -> Ragged: ...
@overload
def permuted(
    x: TensorLike[Tensor],
    axis: SupportsIndex | None = ...,
    *,
    seed: Seed = ...,
    out: Any = ...,
    allow_file: bool = ...,
) -> Tensor: ...
@overload
def permuted(
    x: Any,
    axis: SupportsIndex | None = ...,
    *,
    seed: Seed = ...,
    out: Any = ...,
    allow_file: bool = ...,
) -> Any: ...
@overload
def permute_together(
    a: _Same, b: _Other, /, *, axis: SupportsIndex = ..., seed: Seed = ...
) -> tuple[_Same, _Other]: ...
@overload
def permute_together(
    *arrays: _Same, axis: SupportsIndex = ..., seed: Seed = ...
) -> tuple[_Same, ...]: ...
@overload
def permute_together(
    *arrays: Any, axis: SupportsIndex = ..., seed: Seed = ...
) -> tuple[Any, ...]: ...
