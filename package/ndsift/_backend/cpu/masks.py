"""Comparisons, with packed bits for a result."""

from typing import Any

import numpy as np
from numpy import ndarray

from ... import _core
from ..._checks import shapes
from ..._checks.dtypes import PYTHON_SCALARS, stands_for
from ..._interop import comparisons, labels
from ..._interop.comparisons import Operand
from ..._interop.libraries import origin_of
from ..._interop.roles import ALTERNATIVE, ARRAY, ORDERED, TESTABLE, Role
from . import comparing
from .base import CpuBase

_FLOAT32 = np.dtype(np.float32)
_NUMBERS = frozenset([*PYTHON_SCALARS, *(np.dtype(code).type for code in "?bBhHiIlLqQefdMm")])


class Masks(CpuBase):
    def compare(self, a: Any, comparison: int, b: Any) -> _core.Bits:
        if type(a) is ndarray and (
            type(b) in _NUMBERS or (type(b) is ndarray and b.shape == a.shape)
        ):
            return comparing.compare(a, comparison, b)
        left = Operand(a)
        right = Operand(comparisons.as_scalar_for(left, b))
        if left.column:
            labels.require_lined_up({"a": (a, 0), "b": (b, 0)})
        answer = comparisons.owners_answer(left, comparing.OPERATORS[comparison], right)
        if answer is None:
            return self._compare_items(left, comparison, right)
        return _core.pack(self.read(answer, "a", TESTABLE))

    def _read_compared(self, value: Any, name: str, role: Role) -> Any:
        """A tensor's smallest floats are widened, as they are for a search."""
        return self.read(value, name, ORDERED if origin_of(value).library == "torch" else role)

    def _widened(self, array: Any) -> Any:
        return self.cast(array, _FLOAT32, "a") if stands_for(array.dtype) else array

    def _compare_items(self, a: Operand, comparison: int, b: Operand) -> _core.Bits:
        """Compare by NumPy's rules, with false wherever either operand has a null."""
        (x, x_valid), (y, y_valid) = a.split_nulls(), b.split_nulls()
        in_utc = a.kind == b.kind == "zoned times"
        items = self._read_compared(x, "a", ORDERED if in_utc else ARRAY)
        y = comparisons.beside_items(y, a.given, items.dtype, in_utc)
        if type(y) not in PYTHON_SCALARS:
            other = self._read_compared(y, "b", ORDERED if in_utc else ALTERNATIVE)
            labels.require_broadcast_alike({"a": (a.given, items), "b": (b.given, other)})
            if other.ndim and shapes.broadcast([items, other], "a and b") != items.shape:
                raise ValueError(f"b has shape {other.shape}, which is more than a's {items.shape}")
            # An object that reading has only wrapped keeps its own operators.
            if other is y or other.ndim or not other.dtype.hasobject:
                items, y = self._widened(items), self._widened(other)
        elif stands_for(items.dtype):  # torch rounds the number to bfloat16
            with np.errstate(over="ignore"):
                item = self.cast(np.array(y, _FLOAT32), items.dtype, "b")
            return _core.compare(items, comparison, item)
        result = comparing.compare(items, comparison, y, a.has_nat)
        for each in x_valid, y_valid:
            if each is not None:
                valid = self.read(each, "a", TESTABLE)
                valid = valid if valid.shape == items.shape else np.broadcast_to(valid, items.shape)
                result = result.combine(_core.AND, _core.pack(valid))
        return result
