"""Masks at one bit per item."""

from typing import Any, Literal, NoReturn, Self

import numpy as np
from numpy import ndarray
from numpy.typing import DTypeLike, NDArray

from .. import _core
from .._backend import compare as comparing
from .._backend.cpu import Cpu
from .._checks import shapes
from .._checks.dtypes import PYTHON_SCALARS, stands_for
from .._interop import comparisons, labels
from .._interop.comparisons import Operand
from .._interop.libraries import is_instance
from .._interop.roles import ALTERNATIVE, ARRAY, MASK, ORDERED, TESTABLE, Role
from .._types import Order, Packed, Shape
from .dispatch import cpu_for, treat_as_plain

__all__ = ["Mask", "compare"]

_LOGIC = {np.bitwise_and: _core.AND, np.bitwise_or: _core.OR, np.bitwise_xor: _core.XOR}
_FLOAT32 = np.dtype(np.float32)
_NUMBERS = frozenset([*PYTHON_SCALARS, *(np.dtype(code).type for code in "?bBhHiIlLqQefdMm")])


def _read(function: str, value: Any, name: str, role: Role) -> Any:
    """A mask has no gradient, so a tensor that needs one is read like any other."""
    return cpu_for(function, value, gradients=False).read(value, name, role)


def _holding(bits: _core.Bits) -> "Mask":
    mask = object.__new__(Mask)
    mask._bits = bits
    return mask


def _combined(a: Any, logic: int, b: Any) -> "Mask":
    left, right = (
        each._bits if type(each) is Mask else _core.pack(_read("Mask", each, "mask", MASK))
        for each in (a, b)
    )
    if left.shape != right.shape:
        raise ValueError(f"masks must have equal shapes, not {left.shape} and {right.shape}")
    return _holding(left.combine(logic, right))


def _unpacked(operand: Any) -> Any:
    return np.asarray(operand) if isinstance(operand, Mask) else operand


class Mask(Packed):
    """Where an array is nonzero, at one bit per item: an immutable snapshot.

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
    __pandas_priority__ = 5000  # above all of pandas' types, which then leave ``&`` to the mask

    def __new__(cls, a: Any) -> Self:
        self = super().__new__(cls)
        self._bits = _core.pack(_read("Mask", a, "a", TESTABLE))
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


def _read_compared(on: Cpu, value: Any, name: str, role: Role) -> Any:
    """A tensor's smallest floats are widened, as they are for a search."""
    return on.read(value, name, ORDERED if is_instance(value, "torch", "Tensor") else role)


def _widened(on: Cpu, array: Any) -> Any:
    return on.cast(array, _FLOAT32, "a") if stands_for(array.dtype) else array


def _compare_items(on: Cpu, a: Operand, comparison: int, b: Operand) -> Mask:
    """Compare by NumPy's rules, with false wherever either operand has a null."""
    (x, x_valid), (y, y_valid) = a.split_nulls(), b.split_nulls()
    in_utc = a.kind == b.kind == "zoned times"
    items = _read_compared(on, x, "a", ORDERED if in_utc else ARRAY)
    y = comparisons.beside_items(y, a.given, items.dtype, in_utc)
    if type(y) not in PYTHON_SCALARS:
        other = _read_compared(on, y, "b", ORDERED if in_utc else ALTERNATIVE)
        labels.require_broadcast_alike({"a": (a.given, items), "b": (b.given, other)})
        if other.ndim and shapes.broadcast([items, other], "a and b") != items.shape:
            raise ValueError(f"b has shape {other.shape}, which is more than a's {items.shape}")
        # An object that reading has only wrapped keeps its own operators.
        if other is y or other.ndim or not other.dtype.hasobject:
            items, y = _widened(on, items), _widened(on, other)
    elif stands_for(items.dtype):  # torch rounds the number to bfloat16
        with np.errstate(over="ignore"):
            item = on.cast(np.array(y, _FLOAT32), items.dtype, "b")
        return _holding(_core.compare(items, comparison, item))
    result = _holding(comparing.compare(items, comparison, y, a.has_nat))
    for valid in [Mask(each) for each in (x_valid, y_valid) if each is not None]:
        result &= valid if valid.shape == items.shape else np.broadcast_to(valid, items.shape)
    return result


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
    comparison = comparing.COMPARISONS.get(op) if isinstance(op, str) else None
    if comparison is None:
        raise ValueError(f"op must be one of {', '.join(comparing.COMPARISONS)}, not {op!r}")
    if type(a) is ndarray and (type(b) in _NUMBERS or (type(b) is ndarray and b.shape == a.shape)):
        bits = _core.compare_shortcut(a, comparison, b)
        return _holding(comparing.compare(a, comparison, b) if bits is None else bits)
    on = cpu_for("compare", a, b, gradients=False)
    left = Operand(a)
    right = Operand(comparisons.as_scalar_for(left, b))
    if left.column:
        labels.require_lined_up({"a": (a, 0), "b": (b, 0)})
    answer = comparisons.owners_answer(left, comparing.OPERATORS[comparison], right)
    return _compare_items(on, left, comparison, right) if answer is None else Mask(answer)
