from typing import Any, SupportsIndex, overload

from numpy.typing import NDArray

from .._types import Array, Dense, DenseOrScalar, Integer, Item, Tensor, TensorLike

__all__ = ["repeat"]

@overload
def repeat(
    a: NDArray[Item], repeats: Dense | Integer, axis: SupportsIndex | None = ...
) -> NDArray[Item]: ...
@overload
def repeat(
    a: DenseOrScalar, repeats: Dense | Integer, axis: SupportsIndex | None = ...
) -> Array: ...
@overload
def repeat(a: TensorLike[Tensor], repeats: Any, axis: SupportsIndex | None = ...) -> Tensor: ...
@overload
def repeat(a: Any, repeats: Any, axis: SupportsIndex | None = ...) -> Any: ...
