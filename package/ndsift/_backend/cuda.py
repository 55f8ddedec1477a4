"""The backend for CuPy arrays and torch tensors on a GPU. It is made for one call."""

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from .._checks import targets
from .._checks.dtypes import stands_for
from .._interop.items import as_item
from .._interop.roles import ARRAY, Role
from .._types import INT64, DType, Shape
from .base import Backend
from .gpu_libraries import Library, View, c_strides, library_of

if TYPE_CHECKING:
    from .._cuda import DeviceKernels

_FUNCTIONS = {"unravel_index", "ravel_multi_index", "flatnonzero", "coords", "count_nonzero"}
_FUNCTIONS |= {"arg_extremum", "boolean_mask", "take", "take_along_axis", "scatter", "where"}
_FUNCTIONS |= {"permutation", "shuffle", "permuted", "invert_permutation"}


def _extent(view: View) -> range:
    reaches = [(n - 1) * step for n, step in zip(view.shape, view.strides, strict=True)]
    low = view.address + sum(each for each in reaches if each < 0)
    return range(low, low + sum(map(abs, reaches)) + view.itemsize)


def _require_supported(dtype: DType, name: str) -> None:
    is_number = dtype.kind not in "mM" and _core.is_comparable(np.empty(0, dtype))
    if not (stands_for(dtype) or (is_number and dtype.isnative)):
        raise TypeError(f"{name} has dtype {dtype}; on a GPU, pass native bool or numbers")


class Cuda(Backend):
    arrays, advice = "arrays on a GPU", "move them to the host"

    def __init__(self, library: Library) -> None:
        self._library, self._placed = library, "another operand"

    def offers(self, function: str) -> bool:
        return function in _FUNCTIONS

    @functools.cached_property
    def kernels(self) -> "DeviceKernels":
        try:
            from .._cuda import Kernels
        except ModuleNotFoundError:
            raise TypeError(
                f"this build of ndsift cannot take {self._library}. Move it to the host, or "
                "install with pip install . --config-settings=cmake.define.NDSIFT_CUDA=ON"
            ) from None
        return Kernels(self._library)

    def movers(self, items: Any) -> "DeviceKernels":
        return self.kernels

    def read(self, value: Any, name: str, role: Role = ARRAY, /) -> View:
        """Scalars and lists are copied to the device."""
        library = library_of(value)
        if library is None:
            if getattr(value, "ndim", 0) and 0 not in value.shape:
                raise TypeError(
                    f"{name} is in host memory, but the call has {self._library}; move it there"
                )
            _require_supported((array := role.convert(value, name)).dtype, name)
            view = self._library.upload(array)
            view.given = getattr(array, "given", None)
            return view
        if library != self._library:
            raise TypeError(
                f"{self._placed} is {self._library}, but {name} is {library}; "
                "move them to one library and device"
            )
        self._placed, view = name, library.view(value, name, role)
        _require_supported(view.dtype, name)
        role.convert(np.empty(0, view.dtype), name)
        if any(each % min(view.itemsize, 8) for each in (view.address, *view.strides)):
            raise ValueError(f"{name} is not aligned; on a GPU, pass a copy")
        return view

    def item(self, value: Any, dtype: DType, name: str) -> View:
        return self.read(as_item(value, dtype, name), name)

    def cast(self, operand: Any, dtype: DType, name: str) -> Any:
        _require_supported(dtype, "the result")
        view = super().cast(operand, dtype, name)
        return view if view.dtype == dtype else self.empty(view.shape, dtype).assign(view)

    def empty(self, shape: Shape, dtype: DType, /, *models: Any) -> View:
        return self.kernels.empty(shape, dtype)

    def target(self, value: Any, name: str) -> View:
        if library_of(value) is None:
            raise TypeError(f"{name} must be {self._library}, like the other operands")
        self._library.begin_write(value, name)
        view = self.read(value, name)
        targets.require_writable(name, view, view.writeable)
        return view

    def can_fill(self, target: View, inputs: tuple[Any, ...], may_be: tuple[Any, ...]) -> bool:
        own, others = _extent(target), map(_extent, inputs + may_be)
        is_contiguous = target.strides == c_strides(target.shape, target.itemsize)
        return is_contiguous and not any(own.start in each or each.start in own for each in others)

    def deliver(self, filled: View, out: Any = None, scalar: bool = False, /) -> Any:
        if out is not None and (target := self.read(out, "out")).address != filled.address:
            target.assign(filled)
        return filled.array if out is None else out

    def inverse_of(self, permutations: View, axis: int) -> View:
        if permutations.ndim > 1:
            raise TypeError(
                f"invert_permutation of a batch does not take {self.arrays}; {self.advice}"
            )
        inverse = self.empty(permutations.shape, INT64)
        self.kernels.invert_permutation(permutations, inverse)
        return inverse

    def arg_extremum(self, a: View, reduced: int, maximum: bool, skipnan: bool, out: View) -> Any:
        self.kernels.arg_extremum(a, reduced, maximum, skipnan, out)
        with self._library.current():
            return self.read(out.array < 0, "a") if skipnan or not a.size else None

    def where(self, condition: View, x: View, y: View, out: View) -> None:
        self.kernels.where(condition, x, y, out)
