from typing import Any, Literal, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from .._ragged.array import Ragged
from .._types import Axes, DenseOrScalar, Tensor, TensorLike

__all__ = ["argmax", "argmax_coords", "argmin", "argmin_coords"]

def search(
    given: Any,
    axis: Axes,
    out: Any,
    keepdims: bool,
    maximum: bool,
    skipnan: bool | None,
    empty: Any,
    as_coords: bool,
) -> Any: ...
@overload
def argmin(
    a: DenseOrScalar | Ragged,
    axis: None = ...,
    out: None = ...,
    *,
    keepdims: Literal[False] = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> np.intp: ...
@overload
def argmin(
    a: DenseOrScalar,
    axis: Axes = ...,
    out: Any = ...,
    *,
    keepdims: bool = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> NDArray[np.intp]: ...
@overload
def argmin(
    a: TensorLike[Tensor],
    axis: Axes = ...,
    out: Any = ...,
    *,
    keepdims: bool = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> Tensor: ...
@overload
def argmin(
    a: Any,
    axis: Axes = ...,
    out: Any = ...,
    *,
    keepdims: bool = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> Any: ...
@overload
def argmax(
    a: DenseOrScalar | Ragged,
    axis: None = ...,
    out: None = ...,
    *,
    keepdims: Literal[False] = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> np.intp: ...
@overload
def argmax(
    a: DenseOrScalar,
    axis: Axes = ...,
    out: Any = ...,
    *,
    keepdims: bool = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> NDArray[np.intp]: ...
@overload
def argmax(
    a: TensorLike[Tensor],
    axis: Axes = ...,
    out: Any = ...,
    *,
    keepdims: bool = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> Tensor: ...
@overload
def argmax(
    a: Any,
    axis: Axes = ...,
    out: Any = ...,
    *,
    keepdims: bool = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> Any: ...
@overload
def argmin_coords(
    a: DenseOrScalar | Ragged,
    axis: None = ...,
    *,
    keepdims: Literal[False] = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> tuple[np.intp, ...]: ...
@overload
def argmin_coords(
    a: DenseOrScalar,
    axis: Axes = ...,
    *,
    keepdims: bool = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> tuple[NDArray[np.intp], ...]: ...
@overload
def argmin_coords(
    a: TensorLike[Tensor],
    axis: Axes = ...,
    *,
    keepdims: bool = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> tuple[Tensor, ...]: ...
@overload
def argmin_coords(
    a: Any,
    axis: Axes = ...,
    *,
    keepdims: bool = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> tuple[Any, ...]: ...
@overload
def argmax_coords(
    a: DenseOrScalar | Ragged,
    axis: None = ...,
    *,
    keepdims: Literal[False] = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> tuple[np.intp, ...]: ...
@overload
def argmax_coords(
    a: DenseOrScalar,
    axis: Axes = ...,
    *,
    keepdims: bool = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> tuple[NDArray[np.intp], ...]: ...
@overload
def argmax_coords(
    a: TensorLike[Tensor],
    axis: Axes = ...,
    *,
    keepdims: bool = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> tuple[Tensor, ...]: ...
@overload
def argmax_coords(
    a: Any,
    axis: Axes = ...,
    *,
    keepdims: bool = ...,
    skipnan: bool | None = ...,
    empty: SupportsIndex | None = ...,
) -> tuple[Any, ...]: ...
