"""The backend for CuPy arrays and torch tensors on a GPU. It is made for one call."""

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from .._checks import faults, results, targets
from .._checks.dtypes import stands_for
from .._checks.options import Mode
from .._interop.items import as_item
from .._interop.roles import ARRAY, Role
from .._types import INT64, INT64_MAX, DType, Search, Seed, Shape
from .base import Backend
from .gpu_libraries import Library, View, c_strides, library_of

if TYPE_CHECKING:
    from .._cuda import DeviceKernels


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

    def unravel_index(
        self, indices: View, shape: Shape, fortran: bool, dtype: DType, out: Any
    ) -> Any:
        block = self.prepare(out, results.coordinate_block(indices.shape, shape), dtype, indices)
        try:
            self.kernels.unravel_index(indices, shape, fortran, block)
        except _core.OutOfBounds as fault:
            raise faults.in_unravel(fault, indices, shape) from None
        return self.deliver(block, out)

    def ravel_multi_index(
        self,
        coords: list[View],
        dims: Shape,
        modes: list[Mode],
        fortran: bool,
        result: Shape,
        dtype: DType,
        out: Any,
    ) -> Any:
        flat = self.prepare(out, result, dtype, *coords)
        try:
            self.kernels.ravel_multi_index(coords, dims, modes, fortran, flat)
        except _core.OutOfBounds as fault:
            raise faults.in_ravel(fault, coords, result, dims) from None
        return self.deliver(flat, out)

    def nonzero(self, a: View, limit: int, dtype: DType) -> tuple[Any, ...]:
        if a.ndim == 1:
            return (self.flatnonzero(a, limit, dtype),)
        hits = self.kernels.find_hits(a, limit)
        return self.per_axis(self.deliver(hits.coords(a.shape, False, dtype)))

    def flatnonzero(self, a: View, limit: int, dtype: DType) -> Any:
        return self.deliver(self.kernels.find_hits(a, limit).flat(dtype))

    def argwhere(self, a: View, limit: int, dtype: DType) -> Any:
        return self.deliver(self.kernels.find_hits(a, limit).coords(a.shape, True, dtype))

    def count_nonzero(self, a: View, axes: Shape | None, keepdims: bool) -> Any:
        counts = self.empty(results.reduced(a.shape, axes, keepdims), INT64)
        self.kernels.count_nonzero(a, _core.bits_of(axes, a.ndim), counts)
        return self.deliver(counts)

    def _search(self, a: View, axes: Shape | None, search: Search, out: Any) -> tuple[View, Any]:
        """Return positions, and flags for the slices with nothing to choose from, or None."""
        keepdims, maximum, skipnan, _ = search
        found = self.prepare(out, results.reduced(a.shape, axes, keepdims), INT64, a)
        self.kernels.arg_extremum(a, _core.bits_of(axes, a.ndim), maximum, skipnan, found)
        with self._library.current():
            return found, self.read(found.array < 0, "a") if skipnan or not a.size else None

    def _fill_missing(self, missing: View | None, empty: int | None, result: View) -> None:
        if missing is None:
            return
        if empty is not None:
            self.kernels.where(missing, self.item(empty, INT64, "empty"), result, result)
        elif (first := self.kernels.find_hits(missing, 1)).count:
            raise faults.in_search(int(first.flat(INT64)[0,]), missing.shape)

    def arg_extremum(self, a: View, axes: Shape | None, search: Search, out: Any) -> Any:
        found, missing = self._search(a, axes, search, out)
        self._fill_missing(missing, search[-1], found)
        return self.deliver(found, out)

    def arg_extremum_coords(self, a: View, axes: Shape | None, search: Search) -> Any:
        (found, missing), empty = self._search(a, axes, search, None), search[-1]
        self._fill_missing(missing, None if empty is None else 0, found)
        extents = a.shape if axes is None else tuple([a.shape[axis] for axis in axes])
        block = self.empty(results.coordinate_block(found.shape, extents), INT64)
        if 0 not in extents:
            self.kernels.unravel_index(found, extents, False, block, True)
        self._fill_missing(missing, empty, block)
        return self.deliver(block)

    def boolean_mask(self, a: View, mask: View, axis: int, out: Any) -> Any:
        hits = self.kernels.find_hits(mask, INT64_MAX)
        shape = results.picked(a.shape, axis, mask.ndim, (hits.count,))
        if out is not None:
            out = out[targets.filled_part(self.target(out, "out").shape, shape, axis)]
        kept = self.prepare(out, shape, a.dtype, a)
        self.kernels.boolean_mask(a, axis, mask.ndim, hits, kept)
        return self.deliver(kept, out)

    def take(self, a: View, indices: View, axis: int | None, mode: Mode, out: Any) -> Any:
        first, count = (0, a.ndim) if axis is None else (axis, 1)
        shape = results.picked(a.shape, first, count, indices.shape)
        taken = self.prepare(out, shape, a.dtype, a, indices)
        try:
            self.kernels.take(a, first, count, indices, mode, taken)
        except _core.OutOfBounds as fault:
            raise faults.in_take(fault, indices, axis, a.shape) from None
        return self.deliver(taken, out)

    def take_along_axis(
        self, arr: View, indices: View, axes: Shape | None, fill: View | None, result: Shape
    ) -> Any:
        taken, within = self.empty(result, arr.dtype), _core.bits_of(axes, arr.ndim)
        try:
            if axes is None:  # all the indices then make one lane
                lane = (1,) * (arr.ndim - 1) + (indices.size,)
                items, places = arr if arr.ndim else arr.reshape((1,)), indices.reshape(lane)
                self.kernels.take_along(items, within or 1, places, fill, taken.reshape(lane))
            else:
                self.kernels.take_along(arr, within, indices, fill, taken)
        except _core.OutOfBounds as fault:
            raise faults.in_take_along(fault, indices, result, arr.shape, axes) from None
        return self.deliver(taken)

    def where(
        self, condition: View, x: View, y: View, result: Shape, dtype: DType, out: Any
    ) -> Any:
        chosen = self.prepare(out, result, dtype, condition, may_be=(x, y))
        self.kernels.where(condition, x, y, chosen)
        return self.deliver(chosen, out)

    def scatter(
        self,
        indices: View,
        values: View,
        shape: Shape,
        batch: int,
        fill: View,
        reduce: Any,
        out: Any,
    ) -> Any:
        result = self.prepare(out, shape, values.dtype, indices, values)
        try:
            self.kernels.scatter(indices, values, batch, fill, result)
        except _core.OutOfBounds as fault:
            raise faults.in_scatter(fault, indices, shape[batch:]) from None
        return self.deliver(result, out)

    def permutation(self, x: View, axis: int, seed: Seed, out: Any) -> Any:
        result = self.prepare(out, x.shape, x.dtype, may_be=(x,))
        self.kernels.shuffle(x, axis, 1, self.key(seed), result)
        return self.deliver(result, out)

    def shuffle(self, x: View, axis: int, seed: Seed) -> None:
        self.kernels.shuffle(x, axis, 1, self.key(seed), x)

    def permuted(self, x: View, axis: int | None, seed: Seed, out: Any) -> Any:
        result = self.prepare(out, x.shape, x.dtype, may_be=(x,))
        if axis is None:
            self.kernels.shuffle(x, 0, x.ndim, self.key(seed), result)
        else:
            self.kernels.permuted(x, axis, self.key(seed), result)
        return self.deliver(result, out)

    def invert_permutation(self, p: View, axis: int) -> Any:
        if p.ndim > 1:
            raise self.refusal("invert_permutation of a batch")
        inverse = self.empty(p.shape, INT64)
        try:
            self.kernels.invert_permutation(p, inverse)
        except _core.Fault as fault:
            raise faults.in_inverse(fault, p, axis) from None
        return self.deliver(inverse)
