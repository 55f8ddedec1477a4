from typing import Any, Literal, SupportsIndex, overload

from numpy.typing import NDArray

from .._checks.options import Mode
from .._ragged.array import Ragged
from .._types import Array, Dense, Integer, Item, ModeName, Tensor, TensorLike

__all__ = ["boolean_mask", "take"]

@overload
def boolean_mask(
    a: Ragged, mask: Any, axis: SupportsIndex = ..., *, keep_rows: bool = ..., out: Any = ...
) -> Ragged: ...
@overload
def boolean_mask(
    a: NDArray[Item],
    mask: Dense,
    axis: SupportsIndex = ...,
    *,
    keep_rows: Literal[False] = ...,
    out: Any = ...,
) -> NDArray[Item]: ...
@overload
def boolean_mask(
    a: Dense,
    mask: Dense,
    axis: SupportsIndex = ...,
    *,
    keep_rows: Literal[False] = ...,
    out: Any = ...,
) -> Array: ...
@overload
def boolean_mask(
    a: TensorLike[Tensor],
    mask: Any,
    axis: SupportsIndex = ...,
    *,
    keep_rows: Literal[False] = ...,
    out: Any = ...,
) -> Tensor: ...
@overload
def boolean_mask(
    a: Any, mask: Any, axis: SupportsIndex = ..., *, keep_rows: bool = ..., out: Any = ...
) -> Any: ...
@overload
def take(  # type: ignore[overload-overlap]
    a: NDArray[Item],
    indices: Integer,
    axis: None = ...,
    out: Any = ...,
    mode: ModeName | Mode = ...,
) -> Item: ...
@overload
def take(
    a: NDArray[Item],
    indices: Dense | Integer,
    axis: SupportsIndex | None = ...,
    out: Any = ...,
    mode: ModeName | Mode = ...,
) -> NDArray[Item]: ...
@overload
def take(
    a: Dense,
    indices: Dense,
    axis: SupportsIndex | None = ...,
    out: Any = ...,
    mode: ModeName | Mode = ...,
) -> Array: ...
@overload
def take(
    a: Ragged, indices: Dense, axis: SupportsIndex, out: Any = ..., mode: ModeName | Mode = ...
) -> Ragged: ...
@overload
def take(
    a: Any,
    indices: Ragged,
    axis: SupportsIndex | None = ...,
    out: Any = ...,
    mode: ModeName | Mode = ...,
) -> Ragged: ...
@overload
def take(
    a: TensorLike[Tensor],
    indices: Any,
    axis: SupportsIndex | None = ...,
    out: Any = ...,
    mode: ModeName | Mode = ...,
) -> Tensor: ...
@overload
def take(
    a: Any,
    indices: Any,
    axis: SupportsIndex | None = ...,
    out: Any = ...,
    mode: ModeName | Mode = ...,
) -> Any: ...
