from typing import Any, Literal, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from .._types import Array, DenseOrScalar, Inexact, Item, ShapeLike, Tensor, TensorLike

__all__ = ["group_reduce"]

_Op = Literal["sum", "mean", "min", "max", "argmin", "argmax", "count", "first", "last"]
# A tuple of keys may hold tensors, so it does not settle the result's library.
_DenseKeys = Array | list[Any] | range | tuple[Array | list[Any] | range, ...]

@overload
def group_reduce(
    values: DenseOrScalar,
    keys: _DenseKeys,
    op: Literal["argmin", "argmax", "count"],
    ngroups: ShapeLike | None = ...,
    *,
    weights: None = ...,
    skipnan: bool = ...,
    dtype: None = ...,
    empty: SupportsIndex = ...,
    ignore: SupportsIndex | None = ...,
) -> NDArray[np.int64]: ...
@overload
def group_reduce(
    values: NDArray[Item],
    keys: _DenseKeys,
    op: Literal["min", "max", "first", "last"],
    ngroups: ShapeLike | None = ...,
    *,
    weights: None = ...,
    skipnan: bool = ...,
    dtype: None = ...,
    empty: Any = ...,
    ignore: SupportsIndex | None = ...,
) -> NDArray[Item]: ...
@overload
def group_reduce(
    values: NDArray[Inexact],
    keys: _DenseKeys,
    op: Literal["sum", "mean"],
    ngroups: ShapeLike | None = ...,
    *,
    weights: None = ...,
    skipnan: bool = ...,
    dtype: None = ...,
    empty: Any = ...,
    ignore: SupportsIndex | None = ...,
) -> NDArray[Inexact]: ...
@overload
def group_reduce(
    values: DenseOrScalar,
    keys: _DenseKeys,
    op: _Op,
    ngroups: ShapeLike | None = ...,
    *,
    weights: DenseOrScalar | None = ...,
    skipnan: bool = ...,
    dtype: Any = ...,
    empty: Any = ...,
    ignore: SupportsIndex | None = ...,
) -> Array: ...
@overload
def group_reduce(
    values: DenseOrScalar,
    keys: _DenseKeys,
    op: tuple[str, ...],
    ngroups: ShapeLike | None = ...,
    *,
    weights: DenseOrScalar | None = ...,
    skipnan: bool = ...,
    dtype: Any = ...,
    empty: Any = ...,
    ignore: SupportsIndex | None = ...,
) -> tuple[Array, ...]: ...
@overload
def group_reduce(
    values: TensorLike[Tensor],
    keys: Any,
    op: _Op,
    ngroups: ShapeLike | None = ...,
    *,
    weights: Any = ...,
    skipnan: bool = ...,
    dtype: Any = ...,
    empty: Any = ...,
    ignore: SupportsIndex | None = ...,
) -> Tensor: ...
@overload
def group_reduce(
    values: TensorLike[Tensor],
    keys: Any,
    op: tuple[str, ...],
    ngroups: ShapeLike | None = ...,
    *,
    weights: Any = ...,
    skipnan: bool = ...,
    dtype: Any = ...,
    empty: Any = ...,
    ignore: SupportsIndex | None = ...,
) -> tuple[Tensor, ...]: ...
@overload
def group_reduce(
    values: Any,
    keys: Any,
    op: _Op,
    ngroups: ShapeLike | None = ...,
    *,
    weights: Any = ...,
    skipnan: bool = ...,
    dtype: Any = ...,
    empty: Any = ...,
    ignore: SupportsIndex | None = ...,
) -> Any: ...
@overload
def group_reduce(
    values: Any,
    keys: Any,
    op: tuple[str, ...],
    ngroups: ShapeLike | None = ...,
    *,
    weights: Any = ...,
    skipnan: bool = ...,
    dtype: Any = ...,
    empty: Any = ...,
    ignore: SupportsIndex | None = ...,
) -> tuple[Any, ...]: ...
