from abc import ABCMeta
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias, overload

from numpy.typing import DTypeLike

from .._types import Array
from .array import Ragged
from .storage import Storage

_Axis: TypeAlias = SupportsIndex | None

class Methods(Storage, metaclass=ABCMeta):
    __slots__ = ()
    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Ragged: ...
    def copy(self) -> Ragged: ...
    def sum(
        self, axis: _Axis = None, *, dtype: Any = None, empty: Any = ..., keepdims: bool = False
    ) -> Any: ...
    def mean(
        self, axis: _Axis = None, *, dtype: Any = None, empty: Any = ..., keepdims: bool = False
    ) -> Any: ...
    def min(
        self, axis: _Axis = None, *, empty: Any = ..., initial: Any = None, keepdims: bool = False
    ) -> Any: ...
    def max(
        self, axis: _Axis = None, *, empty: Any = ..., initial: Any = None, keepdims: bool = False
    ) -> Any: ...
    def any(self, axis: _Axis = None, *, keepdims: bool = False) -> Any: ...
    def all(self, axis: _Axis = None, *, keepdims: bool = False) -> Any: ...
    @overload
    def argsort(self, axis: SupportsIndex = ..., *, descending: bool = ...) -> Ragged: ...
    @overload
    def argsort(self, axis: None, *, descending: bool = ...) -> Array: ...
    def to_dense(
        self,
        fill_value: Any = 0,
        *,
        width: SupportsIndex | Sequence[SupportsIndex | None] | None = None,
        side: Literal["left", "right"] = "right",
    ) -> Array: ...
