"""One call on one GPU: reading its operands, and delivering its result."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ... import _core
from ..._arguments import targets
from ..._arguments.dtypes import stands_for
from ..._arguments.inputs import as_array, as_indices, machine_indices
from ..._arguments.items import as_item
from ..._types import Array, DType, Shape
from .libraries import Library, View, c_strides, library_of


def _extent(view: View) -> range:
    reaches = [(n - 1) * step for n, step in zip(view.shape, view.strides, strict=True)]
    low = view.address + sum(each for each in reaches if each < 0)
    return range(low, low + sum(map(abs, reaches)) + view.dtype.itemsize)


def _may_overlap(a: View, b: View) -> bool:
    return _extent(a).start in _extent(b) or _extent(b).start in _extent(a)


def is_number(dtype: DType) -> bool:
    return dtype.kind not in "mM" and _core.is_comparable(np.empty(0, dtype))


def require_supported(dtype: DType, name: str) -> None:
    if not (stands_for(dtype) or (is_number(dtype) and dtype.isnative)):
        raise TypeError(f"{name} has dtype {dtype}; on a GPU, pass native bool or numbers")


class Call:
    def __init__(self, library: Library) -> None:
        try:
            from ..._cuda import Kernels
        except ModuleNotFoundError:
            raise TypeError(
                f"this build of ndsift cannot take {library}. Move it to the host, or install with "
                "pip install . --config-settings=cmake.define.NDSIFT_CUDA=ON"
            ) from None
        self._library = library
        self.kernels = Kernels(library)
        self.empty = library.empty

    def read(self, value: Any, name: str, reader: Callable[[Any, str], Array] = as_array) -> View:
        """Return a view of an operand. Scalars and lists are copied to the device."""
        if library_of(value) is None:
            return self.upload(self._host_values(value, name, reader), name)
        view = self._library.view(value)
        require_supported(view.dtype, name)
        if any(each % min(view.dtype.itemsize, 8) for each in (view.address, *view.strides)):
            raise ValueError(f"{name} is not aligned; on a GPU, pass a copy")
        return view

    def indices(self, value: Any, name: str, bound: int = 0, mode: int = _core.STRICT) -> View:
        if library_of(value) is None:
            given = self._host_values(value, name, as_indices)
            view = self.upload(machine_indices(given, bound, mode), name)
            return dataclasses.replace(view, given=given)
        view = self.read(value, name)
        if view.dtype.kind not in "iu":
            raise TypeError(f"{name} must be integers, not {view.dtype}")
        return view

    def item(self, value: Any, dtype: DType, name: str) -> View:
        value = value if library_of(value) is None else value.tolist()
        return self.upload(as_item(value, dtype, name), name)

    def upload(self, array: Array, name: str) -> View:
        require_supported(array.dtype, name)
        return self._library.upload(array)

    def _host_values(self, value: Any, name: str, reader: Callable[[Any, str], Array]) -> Array:
        if getattr(value, "ndim", 0) and 0 not in value.shape:
            raise TypeError(
                f"{name} is in host memory, but the call has {self._library}; move it there first"
            )
        return reader(value, name)

    def target(self, value: Any, name: str) -> View:
        if library_of(value) is None:
            raise TypeError(f"{name} must be {self._library}, like the other operands")
        view = self.read(value, name)
        targets.require_no_self_overlap(name, view.shape, view.strides, view.dtype.itemsize)
        if not view.writeable:
            raise ValueError(f"{name} is read-only")
        return view

    def prepare(self, out: Any, shape: Shape, dtype: DType, *inputs: View) -> View:
        """Return contiguous memory for a kernel to fill. `deliver` then gives the result."""
        if out is not None:
            target = self.target(out, "out")
            targets.require_dtype(target.dtype, dtype)
            targets.require_shape(target.shape, shape)
            is_contiguous = target.strides == c_strides(shape, dtype.itemsize)
            if is_contiguous and not any(_may_overlap(target, each) for each in inputs):
                return target
        return self.empty(shape, dtype)


def deliver(filled: View, out: Any) -> Any:
    if out is None:
        return filled.array
    if filled.array is not out:
        out[...] = filled.array
    return out


@contextlib.contextmanager
def on_device(**operands: Any) -> Iterator[Call]:
    """Make the operands' device the current one. They must all share it."""
    placed = {name: found for name, value in operands.items() if (found := library_of(value))}
    first, library = next(iter(placed.items()))
    for name, other in placed.items():
        if other != library:
            raise TypeError(
                f"{first} is {library}, but {name} is {other}; move them to one library and device"
            )
    with library.current():
        yield Call(library)


def transposed(view: View, order: list[int]) -> View:
    """Reorder the axes for a kernel's sake. ``array`` stays as it is."""
    shape, strides = (tuple([each[axis] for axis in order]) for each in (view.shape, view.strides))
    return dataclasses.replace(view, shape=shape, strides=strides)
