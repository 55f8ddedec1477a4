from abc import ABCMeta
from collections.abc import Iterator
from typing import Any, overload

from .._types import Array
from .array import Ragged
from .storage import Storage

class Indexing(Storage, metaclass=ABCMeta):
    __slots__ = ()
    def __iter__(self) -> Iterator[Any]: ...
    @overload
    def __getitem__(self, key: slice | str | list[Any] | Ragged) -> Ragged: ...
    @overload
    def __getitem__(self, key: tuple[slice | list[Any] | Array, slice]) -> Ragged: ...
    @overload
    def __getitem__(self, key: Any) -> Any: ...
    def __setitem__(self, key: Any, values: Any) -> None: ...
