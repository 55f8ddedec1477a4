"""The types of arguments and results."""

from collections.abc import Sequence
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    Literal,
    NamedTuple,
    Protocol,
    SupportsIndex,
    TypeAlias,
    TypeVar,
)

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._core import Bits

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

Item = TypeVar("Item", bound=np.generic)
Inexact = TypeVar("Inexact", bound=np.inexact[Any])
Tensor = TypeVar("Tensor")
_Tensor_co = TypeVar("_Tensor_co", covariant=True)


class TensorLike(Protocol[_Tensor_co]):
    """Stands for a torch tensor, so that types need no torch."""

    def detach(self) -> _Tensor_co: ...
    def is_floating_point(self) -> bool: ...


class Packed:
    """What the lower layers know of a `Mask`."""

    __slots__ = ("_bits",)
    _bits: "Bits"


Indices: TypeAlias = NDArray[np.signedinteger[Any]]
Integer: TypeAlias = int | np.integer[Any]
# Operands that give NumPy results.
Dense: TypeAlias = Array | list[Any] | tuple[Any, ...] | range | Packed
DenseOrScalar: TypeAlias = Dense | np.generic | complex

ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | Array
SomeAxes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Axes: TypeAlias = SomeAxes | None
Order: TypeAlias = Literal["C", "F"]
Reduce: TypeAlias = Literal["sum", "min", "max"]
ModeName: TypeAlias = Literal["raise", "wrap", "clip", 0, 1, 2]
# The options of the `argmin` family: keepdims, maximum, skipnan and empty.
Search: TypeAlias = tuple[bool, bool, bool, int | None]
# Quoted, so that numpy.random is not imported until it is needed.
Seed: TypeAlias = """
    SupportsIndex | Sequence[SupportsIndex] | Array | np.random.SeedSequence | np.random.Generator
    | None
"""

INT32 = np.dtype(np.int32)
FLOAT64 = np.dtype(np.float64)
INT64 = np.dtype(np.int64)
INT64_MAX = 2**63 - 1
# For isinstance, since `tuple | list` would be built anew on each call.
SEQUENCES = (tuple, list)


class Absent:
    """The default of an argument for which None is a value.

    Traced code uses `isinstance`, since on torch 2.11 ``is`` fails beside a symbolic number.
    """

    def __repr__(self) -> str:
        return "<absent>"


ABSENT: Any = Absent()

_Values_co = TypeVar("_Values_co", covariant=True)
_Indices_co = TypeVar("_Indices_co", covariant=True)


class TopKResult(NamedTuple, Generic[_Values_co, _Indices_co]):
    """What `top_k` returns: the named tuple ``(values, indices)``.

    Examples
    --------
    >>> ndsift.top_k([3, 9, 4], 2).indices
    array([1, 2])
    """

    values: _Values_co
    indices: _Indices_co


TopKResult.__module__ = "ndsift"  # so that pickles do not name a private module
