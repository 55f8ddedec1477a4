"""Masks at one bit per item."""

from typing import Any, Literal, NoReturn, Self

import numpy as np
from numpy import ndarray
from numpy.typing import DTypeLike, NDArray

from .. import _core
from .._backend.cpu import CPU, shortcuts
from .._core import EQUAL, GREATER, GREATER_EQUAL, LESS, LESS_EQUAL, NOT_EQUAL
from .._interop.roles import MASK, TESTABLE, Role
from .._types import Order, Packed, Shape
from .dispatch import pick_engine, pick_index_engine, treat_as_plain

__all__ = ["Mask", "compare"]

_LOGIC = {np.bitwise_and: _core.AND, np.bitwise_or: _core.OR, np.bitwise_xor: _core.XOR}
_COMPARISONS = {"<": LESS, "<=": LESS_EQUAL, ">": GREATER, ">=": GREATER_EQUAL}
_COMPARISONS |= {"==": EQUAL, "!=": NOT_EQUAL}


def _packed(value: Any, name: str, role: Role) -> _core.Bits:
    """A mask has no gradient, so a tensor that needs one is read like any other."""
    return _core.pack(pick_index_engine("Mask", value).read(value, name, role))


def _holding(bits: _core.Bits) -> "Mask":
    mask = object.__new__(Mask)
    mask._bits = bits
    return mask


def _combined(a: Any, logic: int, b: Any) -> "Mask":
    left, right = (
        each._bits if type(each) is Mask else _packed(each, "mask", MASK) for each in (a, b)
    )
    if left.shape != right.shape:
        raise ValueError(f"masks must have equal shapes, not {left.shape} and {right.shape}")
    return _holding(left.combine(logic, right))


def _unpacked(operand: Any) -> Any:
    return np.asarray(operand) if isinstance(operand, Mask) else operand


class Mask(Packed):
    """Where an array is nonzero, at one bit per item: an immutable snapshot.

    It goes wherever a bool array does as a mask or condition, except beside an array on a GPU, and
    is never packed again. ``&``, ``|``, ``^``, ``==`` and ``!=`` take a mask or a bool array of the
    same shape, ``~`` inverts, and `numpy.asarray` gives the bool array.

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
    __pandas_priority__ = 5000  # above all of pandas' types, which then leave ``&`` to the mask

    def __new__(cls, a: Any) -> Self:
        self = super().__new__(cls)
        self._bits = _packed(a, "a", TESTABLE)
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
        return self._bits.count

    def any(self, axis: int | Shape | None = None, **options: Any) -> Any:
        """Return whether any item is true. With an axis or an option, it is `numpy.any`."""
        is_whole = axis is None and not any(each is not None for each in options.values())
        return self.count > 0 if is_whole else np.any(np.asarray(self), axis, **options)

    def all(self, axis: int | Shape | None = None, **options: Any) -> Any:
        """Return whether every item is true. With an axis or an option, it is `numpy.all`."""
        is_whole = axis is None and not any(each is not None for each in options.values())
        return self.count == self.size if is_whole else np.all(np.asarray(self), axis, **options)

    def reshape(self, *shape: Any, order: Order = "C") -> "Mask":
        """Return the same items in another shape, as `numpy.ndarray.reshape` does."""
        if order != "C":
            return Mask(np.asarray(self).reshape(*shape, order=order))
        return _holding(self._bits.reshape(np.broadcast_to(False, self.size).reshape(*shape).shape))

    def __and__(self, other: Any) -> "Mask":
        return _combined(self, _core.AND, other)

    def __or__(self, other: Any) -> "Mask":
        return _combined(self, _core.OR, other)

    def __xor__(self, other: Any) -> "Mask":
        return _combined(self, _core.XOR, other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __rmul__(self, other: Any) -> Any:
        return other * np.asarray(self)

    def __radd__(self, other: Any) -> Any:
        return other + np.asarray(self)

    def __invert__(self) -> "Mask":
        return _holding(self._bits.invert())

    def __eq__(self, other: object) -> "Mask":  # type: ignore[override]
        return NotImplemented if other is None else ~(self ^ other)

    def __ne__(self, other: object) -> "Mask":  # type: ignore[override]
        return NotImplemented if other is None else self ^ other

    def __bool__(self) -> NoReturn:
        raise ValueError(
            "a Mask has no single truth value; combine masks with & | ~, and test mask.any()"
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


def compare(a: Any, op: Literal["<", "<=", ">", ">=", "==", "!="], b: Any) -> Mask:
    """Return the `Mask` of ``a op b``, which agrees with NumPy's operator on every item.

    For a scalar ``b`` and bools, integers, floats or times, it is one pass that never makes the
    bool array. Times are compared exactly in any units. Another library compares its own text,
    decimals and categories, and a null gives what that library's filter would.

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
    comparison = _COMPARISONS.get(op) if isinstance(op, str) else None
    if comparison is None:
        raise ValueError(f"op must be one of {', '.join(_COMPARISONS)}, not {op!r}")
    mask = object.__new__(Mask)
    if type(a) is ndarray and (bits := shortcuts.compare(a, comparison, b)) is not None:
        mask._bits = bits
    else:
        on = CPU if type(a) is type(b) is ndarray else pick_engine("compare", a, b, gradients=False)
        mask._bits = on.compare(a, comparison, b)
    return mask
