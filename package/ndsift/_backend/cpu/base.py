"""How the CPU backend reads operands, and where its results go. The families add the functions."""

from typing import Any

from numpy import ndarray

from ... import _core
from ..._checks import targets
from ..._checks.dtypes import PYTHON_SCALARS, native
from ..._checks.seed import key_for
from ..._interop.deferred import Deferred
from ..._interop.items import as_items
from ..._interop.read import as_writable
from ..._interop.roles import ALTERNATIVE, ARRAY, Role, first_hits
from ..._types import SEQUENCES, Array, DType
from .. import objects
from ..base import Backend

# An operand of another dtype is cast so many bytes at a time.
CAST_BYTES = 1 << 17


def movers(items: Any) -> Any:
    """Return the kernels that can copy the items of an array."""
    return objects if items.dtype.hasobject or type(items) is Deferred else _core


class CpuBase(_core.ArrayReader, Backend):
    """Its `read` passes on an array that is ready for its role, and gives the rest to `convert`."""

    arrays = "NumPy arrays"
    empty = staticmethod(_core.empty)
    key = staticmethod(key_for)
    deliver = staticmethod(_core.deliver)
    per_axis = staticmethod(_core.per_axis)

    def __init__(self, plain: bool = False) -> None:
        self.plain = plain

    def offers(self, function: str) -> bool:
        return True

    def convert(self, value: Any, name: str, role: Role = ARRAY, /) -> Any:
        value = value if self.plain else self.columns.get(id(value), value)
        found = role.unconverted(value, name)
        return role.convert(value, name) if found is None else found

    def read_first_hits(self, a: Any, limit: int) -> Any:
        is_ready = type(a) is ndarray and _core.is_comparable(a)
        return a if is_ready else self.read(a, "a", first_hits(limit))

    def assigned(self, values: Any, target: Array, name: str) -> Array:
        if type(values) is ndarray and values.dtype is target.dtype:
            return values
        is_python = type(values) in PYTHON_SCALARS or isinstance(values, (*SEQUENCES, str, bytes))
        items = values if is_python else self.read(values, name, ALTERNATIVE)
        return as_items(items, target.dtype, name)

    def alternatives(self, x: Any, y: Any) -> tuple[Any, Any, DType]:
        if type(x) is type(y) is ndarray and (dtype := x.dtype) is y.dtype and dtype.isbuiltin == 1:
            return x, y, dtype
        return Backend.alternatives(self, x, y)

    def cast(self, operand: Any, dtype: DType, name: str) -> Array:
        if type(operand) is not ndarray or operand.dtype.kind == dtype.kind in "Mm":
            return as_items(operand, dtype, name)
        # NumPy's cast to StringDType ignores the byte order.
        array: Array = native(operand) if dtype.kind == "T" else operand
        small = array.size * dtype.itemsize <= CAST_BYTES
        return array.astype(dtype) if small and array.dtype != dtype else array

    def target(self, value: Any, name: str) -> Array:
        target: Array = value if type(value) is ndarray else as_writable(value, name)
        if not target.flags.carray:
            targets.require_writable(name, target, target.flags.writeable)
        return target

    def can_fill(self, target: Array, inputs: tuple[Any, ...], may_be: tuple[Any, ...]) -> bool:
        others = [each for each in may_be if not _core.same_view(each, target)]
        others += [each for each in inputs if isinstance(each, ndarray)]
        # Items from elsewhere would bring their gaps along, over the fields that a view hides.
        if others and _core.own_bytes(target) is not None:
            return False
        return not any(targets.overlap(target, each) for each in others)
