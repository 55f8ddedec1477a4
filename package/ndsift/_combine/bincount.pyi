from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from .._types import Dense, DenseOrScalar, Tensor, TensorLike

__all__ = ["bincount"]

@overload
def bincount(
    x: Dense,
    /,
    weights: None = ...,
    minlength: SupportsIndex = ...,
    *,
    axis: SupportsIndex | None = ...,
) -> NDArray[np.int64]: ...
@overload
def bincount(
    x: Dense,
    /,
    weights: DenseOrScalar,
    minlength: SupportsIndex = ...,
    *,
    axis: SupportsIndex | None = ...,
) -> NDArray[np.float64]: ...
@overload
def bincount(
    x: TensorLike[Tensor],
    /,
    weights: Any = ...,
    minlength: SupportsIndex = ...,
    *,
    axis: SupportsIndex | None = ...,
) -> Tensor: ...
@overload
def bincount(
    x: Any,
    /,
    weights: Any = ...,
    minlength: SupportsIndex = ...,
    *,
    axis: SupportsIndex | None = ...,
) -> Any: ...
