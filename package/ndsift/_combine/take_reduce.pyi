from typing import Any, Literal, overload

from numpy.typing import NDArray

from .._ragged.array import Ragged
from .._types import Array, Inexact, Item, Tensor, TensorLike

__all__ = ["take_reduce"]

_Op = Literal["sum", "mean", "min", "max"]

# These are for indices with one ragged axis, or with two dense ones or more. Deeper ragged indices
# give a `Ragged`, and a single row of single numbers gives a scalar.
@overload
def take_reduce(
    a: NDArray[Item],
    indices: Array | Ragged | list[Any],
    op: Literal["min", "max"],
    *,
    weights: None = ...,
    empty: Any = ...,
) -> NDArray[Item]: ...
@overload
def take_reduce(
    a: NDArray[Inexact],
    indices: Array | Ragged | list[Any],
    op: Literal["sum", "mean"],
    *,
    weights: float | None = ...,
    empty: Any = ...,
) -> NDArray[Inexact]: ...
@overload
def take_reduce(
    a: Array | list[Any],
    indices: Array | Ragged | list[Any],
    op: _Op,
    *,
    weights: Array | Ragged | list[Any] | float | None = ...,
    empty: Any = ...,
) -> Array: ...
@overload
def take_reduce(
    a: TensorLike[Tensor], indices: Any, op: _Op, *, weights: Any = ..., empty: Any = ...
) -> Tensor: ...
@overload
def take_reduce(a: Any, indices: Any, op: _Op, *, weights: Any = ..., empty: Any = ...) -> Any: ...
