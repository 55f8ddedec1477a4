from typing import Any, Literal, SupportsIndex, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from .._types import Indices, Item, Tensor, TensorLike

__all__ = ["unique"]
_No: TypeAlias = Literal[False]
_Yes: TypeAlias = Literal[True]
_Axis: TypeAlias = SupportsIndex | None
_Integers: TypeAlias = NDArray[np.int64]

@overload
def unique(
    a: NDArray[Item],
    return_index: _No = ...,
    return_inverse: _No = ...,
    return_counts: _No = ...,
    axis: _Axis = ...,
    *,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> NDArray[Item]: ...
@overload
def unique(
    a: NDArray[Item],
    return_index: _No = ...,
    return_inverse: _No = ...,
    *,
    return_counts: _Yes,
    axis: _Axis = ...,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> tuple[NDArray[Item], _Integers]: ...
@overload
def unique(
    a: NDArray[Item],
    return_index: _No = ...,
    *,
    return_inverse: _Yes,
    return_counts: _No = ...,
    axis: _Axis = ...,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> tuple[NDArray[Item], _Integers]: ...
@overload
def unique(
    a: NDArray[Item],
    return_index: _Yes,
    return_inverse: _No = ...,
    return_counts: _No = ...,
    axis: _Axis = ...,
    *,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> tuple[NDArray[Item], _Integers]: ...
@overload
def unique(
    a: NDArray[Item],
    return_index: _No = ...,
    *,
    return_inverse: _Yes,
    return_counts: _Yes,
    axis: _Axis = ...,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> tuple[NDArray[Item], _Integers, _Integers]: ...
@overload
def unique(
    a: NDArray[Item],
    return_index: _Yes,
    return_inverse: _No = ...,
    *,
    return_counts: _Yes,
    axis: _Axis = ...,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> tuple[NDArray[Item], _Integers, _Integers]: ...
@overload
def unique(
    a: NDArray[Item],
    return_index: _Yes,
    return_inverse: _Yes,
    return_counts: _No = ...,
    axis: _Axis = ...,
    *,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> tuple[NDArray[Item], _Integers, _Integers]: ...
@overload
def unique(
    a: NDArray[Item],
    return_index: _Yes,
    return_inverse: _Yes,
    return_counts: _Yes,
    axis: _Axis = ...,
    *,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> tuple[NDArray[Item], _Integers, _Integers, _Integers]: ...
@overload
def unique(
    a: NDArray[Item],
    return_index: _No = ...,
    *,
    return_inverse: _Yes,
    return_counts: _No = ...,
    axis: _Axis = ...,
    equal_nan: bool = ...,
    sorted: bool = ...,
    dtype: Any,
) -> tuple[NDArray[Item], Indices]: ...
@overload
def unique(
    a: TensorLike[Tensor],
    return_index: _No = ...,
    return_inverse: _No = ...,
    return_counts: _No = ...,
    axis: _Axis = ...,
    *,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> Tensor: ...
@overload
def unique(
    a: Any,
    return_index: bool = ...,
    return_inverse: bool = ...,
    return_counts: bool = ...,
    axis: _Axis = ...,
    *,
    equal_nan: bool = ...,
    sorted: bool = ...,
    dtype: Any = ...,
) -> Any: ...
