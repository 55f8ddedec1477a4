from collections.abc import Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike

from .._types import Array, Dense, Indices, Integer, ModeName, Order, ShapeLike, Tensor, TensorLike

__all__ = ["ravel_multi_index", "unravel_index"]

@overload
def unravel_index(
    indices: Integer,
    shape: ShapeLike,
    order: Order = ...,
    *,
    dtype: DTypeLike = ...,
    out: Any = ...,
) -> tuple[np.signedinteger[Any], ...]: ...
@overload
def unravel_index(
    indices: Dense, shape: ShapeLike, order: Order = ..., *, dtype: DTypeLike = ..., out: Any = ...
) -> tuple[Indices, ...]: ...
@overload
def unravel_index(
    indices: TensorLike[Tensor],
    shape: ShapeLike,
    order: Order = ...,
    *,
    dtype: DTypeLike = ...,
    out: Any = ...,
) -> tuple[Tensor, ...]: ...
@overload
def unravel_index(
    indices: Any, shape: ShapeLike, order: Order = ..., *, dtype: DTypeLike = ..., out: Any = ...
) -> tuple[Any, ...]: ...
def coordinate_block(
    indices: Any, shape: Any, order: Order, dtype: Any, out: Any = None
) -> Any: ...
@overload
def ravel_multi_index(  # type: ignore[overload-overlap]
    multi_index: Sequence[Integer],
    dims: ShapeLike,
    mode: ModeName | Sequence[ModeName] = ...,
    order: Order = ...,
    *,
    dtype: DTypeLike = ...,
    out: Any = ...,
) -> np.signedinteger[Any]: ...
@overload
def ravel_multi_index(
    multi_index: Array | Sequence[Dense | Integer],
    dims: ShapeLike,
    mode: ModeName | Sequence[ModeName] = ...,
    order: Order = ...,
    *,
    dtype: DTypeLike = ...,
    out: Any = ...,
) -> Indices: ...
@overload
def ravel_multi_index(
    multi_index: TensorLike[Tensor] | Sequence[TensorLike[Tensor]],
    dims: ShapeLike,
    mode: ModeName | Sequence[ModeName] = ...,
    order: Order = ...,
    *,
    dtype: DTypeLike = ...,
    out: Any = ...,
) -> Tensor: ...
@overload
def ravel_multi_index(
    multi_index: Any,
    dims: ShapeLike,
    mode: ModeName | Sequence[ModeName] = ...,
    order: Order = ...,
    *,
    dtype: DTypeLike = ...,
    out: Any = ...,
) -> Any: ...
