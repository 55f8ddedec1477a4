from typing import Any, SupportsIndex, overload

from numpy.typing import NDArray

from .._ragged.array import Ragged
from .._types import (
    Array,
    Axes,
    Dense,
    DenseOrScalar,
    Integer,
    Item,
    Reduce,
    ShapeLike,
    Tensor,
    TensorLike,
)

__all__ = ["scatter", "take_along_axis"]

@overload
def take_along_axis(
    arr: NDArray[Item], indices: Dense, axis: Axes = ..., *, fill_value: Any = ...
) -> NDArray[Item]: ...
@overload
def take_along_axis(
    arr: Dense, indices: Dense, axis: Axes = ..., *, fill_value: Any = ...
) -> Array: ...
@overload
def take_along_axis(
    arr: Any, indices: Ragged, axis: Axes = ..., *, fill_value: Any = ...
) -> Ragged: ...
@overload
def take_along_axis(
    arr: TensorLike[Tensor], indices: Any, axis: Axes = ..., *, fill_value: Any = ...
) -> Tensor: ...
@overload
def take_along_axis(arr: Any, indices: Any, axis: Axes = ..., *, fill_value: Any = ...) -> Any: ...
@overload
def scatter(
    indices: Dense | Integer,
    values: NDArray[Item] | Item,
    shape: ShapeLike,
    *,
    batch_dims: SupportsIndex | None = ...,
    fill_value: Any = ...,
    reduce: Reduce | None = ...,
    out: Any = ...,
) -> NDArray[Item]: ...
@overload
def scatter(
    indices: Dense | Integer,
    values: DenseOrScalar,
    shape: ShapeLike,
    *,
    batch_dims: SupportsIndex | None = ...,
    fill_value: Any = ...,
    reduce: Reduce | None = ...,
    out: Any = ...,
) -> Array: ...
@overload
def scatter(
    indices: Any,
    values: TensorLike[Tensor],
    shape: ShapeLike,
    *,
    batch_dims: SupportsIndex | None = ...,
    fill_value: Any = ...,
    reduce: Reduce | None = ...,
    out: Any = ...,
) -> Tensor: ...
@overload
def scatter(
    indices: Any,
    values: Any,
    shape: ShapeLike,
    *,
    batch_dims: SupportsIndex | None = ...,
    fill_value: Any = ...,
    reduce: Reduce | None = ...,
    out: Any = ...,
) -> Any: ...
