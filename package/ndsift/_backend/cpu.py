"""The backend for NumPy arrays, and for whatever can be read as one."""

from typing import Any

import numpy as np
from numpy import ndarray

from .. import _core
from .._checks import targets
from .._checks.dtypes import native
from .._checks.seed import key_for
from .._interop.bits import packed
from .._interop.items import scalar_as
from .._interop.read import as_writable
from .._interop.roles import ARRAY, MASK, Role
from .._types import Array, DType
from . import owned
from .base import Backend, Kernels, Movers
from .numpy_search import search_with_numpy

# An operand of another dtype is cast so many bytes at a time.
_CAST_BYTES = 1 << 17


class Cpu(Backend):
    arrays = "NumPy arrays"
    kernels: Kernels = _core
    empty = staticmethod(_core.empty)
    empty_reduced = staticmethod(_core.empty_reduced)
    key = staticmethod(key_for)
    deliver = staticmethod(_core.deliver)

    def __init__(self, plain: bool = False) -> None:
        self.plain = plain

    def read(self, value: Any, name: str, role: Role = ARRAY, /) -> Any:
        if type(value) is ndarray and (role is ARRAY or value.dtype.char in role.ready):
            return value
        if (role is MASK or role.purpose == "truth") and (found := packed(value)) is not None:
            return found
        return role.convert(value, name)

    def movers(self, dtype: DType) -> Movers:
        return owned if dtype.hasobject else _core

    def alternatives(self, x: Any, y: Any) -> tuple[Any, Any, DType]:
        if type(x) is type(y) is ndarray and x.dtype is y.dtype and x.dtype.isbuiltin == 1:
            return x, y, x.dtype
        return Backend.alternatives(self, x, y)

    def cast(self, operand: Any, dtype: DType, name: str) -> Array:
        if type(operand) is not ndarray:
            return scalar_as(operand, dtype, name)
        # NumPy's cast to StringDType ignores the byte order.
        array: Array = native(operand) if dtype.kind == "T" else operand
        small = array.size * dtype.itemsize <= _CAST_BYTES
        return array.astype(dtype) if small and array.dtype != dtype else array

    def target(self, value: Any, name: str) -> Array:
        target: Array = value if type(value) is ndarray else as_writable(value, name)
        flags = target.flags
        if not (flags.forc and flags.writeable):
            targets.require_writable(name, target, flags.writeable)
        return target

    def can_fill(self, target: Array, inputs: tuple[Any, ...], may_be: tuple[Any, ...]) -> bool:
        others = [each for each in may_be if not targets.same_view(each, target)]
        others += [each for each in inputs if type(each) is not _core.Bits]
        return not any(targets.overlap(target, each) for each in others)

    def arg_extremum(self, a: Array, reduced: int, maximum: bool, skipnan: bool, out: Array) -> Any:
        search = _core.arg_extremum if _core.is_comparable(a) else search_with_numpy
        return np.asarray(out < 0) if search(a, reduced, maximum, skipnan, out) else None

    def where(self, condition: Any, x: Array, y: Array, out: Array) -> None:
        dtype = out.dtype
        if dtype.hasobject:
            out[...] = np.where(condition, x, y)
        elif x.dtype is dtype is y.dtype or x.dtype == dtype == y.dtype:
            _core.where(condition, x, y, out)
        else:
            with np.nditer(
                [np.asarray(condition), x, y, out],
                ["external_loop", "buffered", "zerosize_ok"],
                [["readonly"], ["readonly"], ["readonly"], ["writeonly"]],
                [condition.dtype, dtype, dtype, dtype],
                casting="unsafe",
                buffersize=_CAST_BYTES // max(out.itemsize, 1) + 1,
            ) as pieces:
                for piece in pieces:
                    _core.where(*piece)


CPU = Cpu(plain=True)
CPU.read = _core.Shortcut(CPU.read).read  # type: ignore[method-assign]
