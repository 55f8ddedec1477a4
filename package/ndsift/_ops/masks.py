"""Masks at one bit per item."""

from typing import Any, Literal, NoReturn, Self

import numpy as np
from numpy import ndarray
from numpy.typing import DTypeLike, NDArray

from .. import _core
from .._backend import compare as comparing
from .._backend.cpu import CPU, Cpu
from .._checks import shapes
from .._checks.dtypes import PYTHON_SCALARS, stands_for
from .._interop import labels
from .._interop.items import compared_with
from .._interop.libraries import has_ranks, is_instance
from .._interop.roles import ALTERNATIVE, ARRAY, MASK, ORDERED, TESTABLE, Role
from .._types import Packed, Shape
from .dispatch import cpu_for, treat_as_plain

__all__ = ["Mask", "compare"]

_LOGIC = {np.bitwise_and: _core.AND, np.bitwise_or: _core.OR, np.bitwise_xor: _core.XOR}
_FLOAT32 = np.dtype(np.float32)


def _reader(function: str, operand: Any) -> Cpu:
    """A mask has no gradient, so a tensor that needs one is read like any other."""
    return cpu_for(function, operand, gradients=False)


def _holding(bits: _core.Bits) -> "Mask":
    mask = object.__new__(Mask)
    mask._bits = bits
    return mask


def _combined(a: Any, logic: int, b: Any) -> "Mask":
    left, right = (
        each._bits
        if type(each) is Mask
        else _core.pack(_reader("Mask", each).read(each, "mask", MASK))
        for each in (a, b)
    )
    if left.shape != right.shape:
        raise ValueError(f"masks must have equal shapes, not {left.shape} and {right.shape}")
    return _holding(left.combine(logic, right))


def _unpacked(operand: Any) -> Any:
    return np.asarray(operand) if isinstance(operand, Mask) else operand


class Mask(Packed):
    """Where an array is nonzero, at one bit per item: an immutable snapshot in C order.

    It goes wherever a bool array does as a mask or condition, and is never packed again. ``&``,
    ``|``, ``^``, ``==`` and ``!=`` take a mask or a bool array of the same shape, ``~`` inverts,
    and `numpy.asarray` gives the bool array.

    Parameters
    ----------
    a
        An array. NaN is nonzero, and -0.0 is not.

    Examples
    --------
    >>> mask = ndsift.Mask([3, 0, 5, 1]) & np.array([True, True, True, False])
    >>> mask
    <Mask of shape (4,), 2 set>
    >>> ndsift.boolean_mask(["a", "b", "c", "d"], mask).tolist()
    ['a', 'c']
    """

    __slots__ = ()
    __module__ = "ndsift"  # so that pickles do not name a private module

    def __new__(cls, a: Any) -> Self:
        self = super().__new__(cls)
        self._bits = _core.pack(_reader("Mask", a).read(a, "a", TESTABLE))
        return self

    @property
    def shape(self) -> Shape:
        """The shape of the array that it stands for."""
        return self._bits.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self._bits.ndim

    @property
    def size(self) -> int:
        """The number of items."""
        return self._bits.size

    @property
    def count(self) -> int:
        """The number of items that are true."""
        return self._bits.hits.count

    def __and__(self, other: Any) -> "Mask":
        return _combined(self, _core.AND, other)

    def __or__(self, other: Any) -> "Mask":
        return _combined(self, _core.OR, other)

    def __xor__(self, other: Any) -> "Mask":
        return _combined(self, _core.XOR, other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __invert__(self) -> "Mask":
        return _holding(self._bits.invert())

    def __eq__(self, other: object) -> "Mask":  # type: ignore[override]
        return NotImplemented if other is None else ~(self ^ other)

    def __ne__(self, other: object) -> "Mask":  # type: ignore[override]
        return NotImplemented if other is None else self ^ other

    def __bool__(self) -> NoReturn:
        raise ValueError(
            "a Mask has no single truth value; combine masks with & | ~, and test mask.count"
        )

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[np.bool]:
        if copy is False:
            raise ValueError("a Mask holds bits, so it cannot become an array without a copy")
        flags = self._bits.__array__()
        return flags if dtype is None else flags.astype(dtype, copy=False)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if ufunc in _LOGIC and method == "__call__" and not options:
            return _combined(inputs[0], _LOGIC[ufunc], inputs[1])
        written = inputs[:1] if method == "at" else options.get("out", ())
        if any(isinstance(each, Mask) for each in written):
            raise TypeError("a Mask is immutable")
        unpacked = {name: _unpacked(value) for name, value in options.items()}
        return getattr(ufunc, method)(*map(_unpacked, inputs), **unpacked)

    def __reduce__(self) -> tuple[Any, ...]:
        return Mask, (False,), (self.shape, self._bits.to_bytes())

    def __setstate__(self, state: tuple[Shape, bytes]) -> None:
        self._bits = _core.bits_from_bytes(state[1], state[0])

    def __repr__(self) -> str:
        return f"<Mask of shape {self.shape}, {self.count} set>"


treat_as_plain(Mask)


def _read_compared(value: Any, name: str, comparison: int, role: Role) -> tuple[Cpu, Any]:
    if type(value) is ndarray:
        return CPU, value
    on = _reader("compare", value)
    if not on.plain and comparison not in (_core.EQUAL, _core.NOT_EQUAL) and has_ranks(value):
        raise TypeError(
            f"{name} holds categories in a declared order, which NumPy's operators would ignore; "
            "pass their own comparison to Mask, as in Mask(a < b)"
        )
    return on, on.read(value, name, ORDERED if is_instance(value, "torch", "Tensor") else role)


def _widened(on: Cpu, array: Any) -> Any:
    return on.cast(array, _FLOAT32, "a") if stands_for(array.dtype) else array


def compare(a: Any, op: Literal["<", "<=", ">", ">=", "==", "!="], b: Any) -> Mask:
    """Return the `Mask` of ``a op b``, which agrees with NumPy's operator on every item.

    For a scalar ``b`` and bools, integers, floats or times, it is one pass that never makes the
    bool array.

    Parameters
    ----------
    a
        An array.
    op
        "<", "<=", ">", ">=", "==" or "!=".
    b
        A scalar, or an array that broadcasts to the shape of ``a``.

    Examples
    --------
    >>> x = np.array([0.5, 3.0, np.nan, 7.0])
    >>> ndsift.boolean_mask(x, ndsift.compare(x, ">", 1))
    array([3., 7.])
    """
    comparison = comparing.COMPARISONS.get(op) if isinstance(op, str) else None
    if comparison is None:
        raise ValueError(f"op must be one of {', '.join(comparing.COMPARISONS)}, not {op!r}")
    on, items = (CPU, a) if type(a) is ndarray else _read_compared(a, "a", comparison, ARRAY)
    if not on.plain:
        b = compared_with(b, a, items.dtype, "b")
    if type(b) not in PYTHON_SCALARS and not (on.plain and isinstance(b, np.generic)):
        other_on, other = _read_compared(b, "b", comparison, ALTERNATIVE)
        if not (on.plain and other_on.plain):
            labels.require_broadcast_alike({"a": (a, items), "b": (b, other)})
        if other.ndim and shapes.broadcast([items, other], "a and b") != items.shape:
            raise ValueError(f"b has shape {other.shape}, which is more than a's {items.shape}")
        if other.ndim or not other.dtype.hasobject:  # any other object keeps its own operators
            items, b = _widened(on, items), _widened(other_on, other)
    elif not on.plain and stands_for(items.dtype):  # torch rounds the number to bfloat16
        with np.errstate(over="ignore"):
            item = on.cast(np.array(b, _FLOAT32), items.dtype, "b")
        return _holding(_core.compare(items, comparison, item))
    return _holding(comparing.compare(items, comparison, b))
