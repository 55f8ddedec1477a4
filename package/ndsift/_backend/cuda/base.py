"""How the CUDA backend reads operands, and where its results go. The families add the functions."""

import functools
from typing import Any

import numpy as np

from ... import _core, _cuda
from ..._checks import targets
from ..._checks.dtypes import PYTHON_SCALARS, stands_for
from ..._checks.seed import is_stateful, refuse_capture
from ..._cuda import View
from ..._interop import devices
from ..._interop.items import as_item, as_items
from ..._interop.roles import ALTERNATIVE, ARRAY, Role
from ..._types import SEQUENCES, Array, DType
from ..base import Backend
from . import ON_GPU


@functools.lru_cache
def is_number(dtype: DType) -> bool:
    """Whether the kernels can compare, add and cast it. They only move torch's smallest floats."""
    return dtype.isnative and dtype.kind not in "mM" and _core.is_comparable(np.empty(0, dtype))


def require_supported(dtype: DType, name: str) -> None:
    if not (is_number(dtype) or stands_for(dtype)):
        raise TypeError(f"{name} has dtype {dtype}; on a GPU, pass native bool or numbers")


class CudaBase(_cuda.Call, Backend):
    arrays, advice = ON_GPU, "move them to the host"
    variants = ("reduce='sum'", "reduce='min'", "reduce='max'")
    library: str

    def place(self) -> devices.Place:
        return devices.Place(self.library, self.device)

    def own_view(self, array: Any, name: str, role: Role) -> View:
        """Read any array of this library and device."""
        raise NotImplementedError

    def convert(self, value: Any, name: str, role: Role = ARRAY, /) -> View:
        """Scalars and lists are copied to the device."""
        place, own = devices.place_of(value), self.place()
        if place is None:
            devices.require_small(value, name, own)
            return self.upload(role.convert(value, name), name)
        if place != own:
            raise TypeError(
                f"{self.placed} is {own}, but {name} is {place}; "
                "move them to one library and device"
            )
        self.placed, view = name, self.own_view(value, name, role)
        require_supported(view.dtype, name)
        role.convert(np.empty(0, view.dtype), name)
        if not view.is_aligned():
            raise ValueError(f"{name} is not aligned; on a GPU, pass a copy")
        return view

    def upload(self, array: Array, name: str) -> View:
        require_supported(array.dtype, name)
        view = _cuda.upload(self, array)
        view.given = getattr(array, "given", None)
        return view

    def item(self, value: Any, dtype: DType, name: str) -> View:
        """One that is on the device already stays there, which saves a wait."""
        if type(value) not in PYTHON_SCALARS and devices.place_of(value) == self.place():
            view = self.read(value, name)
            if view.dtype == dtype and not view.ndim:
                return view
        return self.upload(as_item(value, dtype, name), name)

    def cast(self, operand: Any, dtype: DType, name: str) -> View:
        if type(operand) is not View:
            return self.upload(as_items(operand, dtype, name), "the result")
        if operand.dtype == dtype:
            return operand
        require_supported(dtype, "the result")
        return _cuda.cast(self, operand, dtype)

    def assigned(self, values: Any, target: View, name: str) -> View:
        """The host's check words the error for a value that does not fit."""
        dtype = target.dtype
        if type(values) in PYTHON_SCALARS or isinstance(values, SEQUENCES):
            return self.upload(as_items(values, dtype, name), name)
        items = self.read(values, name, ALTERNATIVE)
        if items.dtype == dtype:
            return items
        if not items.on_host and is_number(dtype) and is_number(items.dtype):
            is_safe = "V" not in (dtype.kind, items.dtype.kind) and np.can_cast(items.dtype, dtype)
            if (fitted := _cuda.cast(self, items, dtype, not is_safe)) is not None:
                return fitted
        return self.upload(as_items(_cuda.download(items), dtype, name), name)

    def target(self, value: Any, name: str) -> View:
        if devices.place_of(value) is None:
            raise TypeError(f"{name} must be {self.place()}, like the other operands")
        view = self.read(value, name)
        if not view.is_contiguous():
            targets.require_writable(name, view, True)
        return view

    def apart_from(self, target: View, operand: View) -> View:
        """Return the operand, or a copy if writing to ``target`` could change it."""
        return _cuda.cast(self, operand, operand.dtype) if target.may_overlap(operand) else operand

    def can_fill(self, target: View, inputs: tuple[Any, ...], may_be: tuple[Any, ...]) -> bool:
        return target.is_contiguous() and not any(map(target.may_overlap, inputs + may_be))

    def deliver(self, filled: View, out: Any = None, scalar: bool = False, /) -> Any:
        if out is None:
            return filled.owner
        if filled.owner is not out and not filled.may_overlap(target := self.read(out, "out")):
            _cuda.copy(self, filled, target)  # it was a temporary
        return out

    def key(self, seed: Any) -> int:
        self.require_replayable(seed)
        return super().key(seed)

    def require_replayable(self, seed: Any) -> None:
        if type(seed) is not int and is_stateful(seed) and self.is_capturing():
            refuse_capture()
