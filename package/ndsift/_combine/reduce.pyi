from typing import Any, Literal, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from .._types import Array, Dense, Inexact, Item, ShapeLike, Tensor, TensorLike

__all__ = ["group_reduce"]

_Op = Literal["sum", "mean", "min", "max", "argmin", "argmax"]
# A tuple of keys may hold tensors, so it does not settle the result's library.
_DenseKeys = Array | list[Any] | range | tuple[Array | list[Any] | range, ...]

@overload
def group_reduce(
    values: Dense,
    keys: _DenseKeys,
    op: Literal["argmin", "argmax"],
    ngroups: ShapeLike | None = ...,
    *,
    empty: SupportsIndex = ...,
    ignore: SupportsIndex | None = ...,
) -> NDArray[np.int64]: ...
@overload
def group_reduce(
    values: NDArray[Item],
    keys: _DenseKeys,
    op: Literal["min", "max"],
    ngroups: ShapeLike | None = ...,
    *,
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
    empty: Any = ...,
    ignore: SupportsIndex | None = ...,
) -> NDArray[Inexact]: ...
@overload
def group_reduce(
    values: Dense,
    keys: _DenseKeys,
    op: _Op,
    ngroups: ShapeLike | None = ...,
    *,
    empty: Any = ...,
    ignore: SupportsIndex | None = ...,
) -> Array: ...
@overload
def group_reduce(
    values: TensorLike[Tensor],
    keys: Any,
    op: _Op,
    ngroups: ShapeLike | None = ...,
    *,
    empty: Any = ...,
    ignore: SupportsIndex | None = ...,
) -> Tensor: ...
@overload
def group_reduce(
    values: Any,
    keys: Any,
    op: _Op,
    ngroups: ShapeLike | None = ...,
    *,
    empty: Any = ...,
    ignore: SupportsIndex | None = ...,
) -> Any: ...
