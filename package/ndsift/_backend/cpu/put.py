"""Writing by indices that count within each lane or batch entry."""

from typing import Any

import numpy as np

from ... import _core
from ..._checks import faults, targets
from ..._checks.dtypes import added_as
from ..._interop.roles import ALTERNATIVE
from ..._types import Array, Reduce, Shape
from .. import objects, reductions
from .base import CpuBase, movers


class Put(CpuBase):
    def addends(self, values: Any, target: Array, name: str) -> Array:
        """The kernels add numbers of any size and byte order as they are."""
        if type(values) is np.ndarray and values.dtype is target.dtype:
            return values
        dtype = added_as(target.dtype)
        if dtype.char not in "dD":
            return self.assigned(values, target, name)
        if hasattr(values, "shape"):
            values = self.read(values, name, ALTERNATIVE)
        if type(values) is np.ndarray:
            own = values.dtype
            if added_as(own) == dtype or (own.kind in "biu" and dtype.kind == "f"):
                return values
        return self.assigned(values, np.empty(0, dtype), name)

    def put_along_axis(
        self,
        arr: Array,
        indices: Array,
        values: Array,
        axes: Shape | None,
        reduce: Reduce | None,
        written: Shape,
    ) -> None:
        places, items = targets.apart_from(arr, indices), targets.apart_from(arr, values)
        target, within = arr, _core.bits_of(axes, arr.ndim)
        if axes is None or not arr.ndim:  # all the indices then make one lane
            target, within = (arr, within) if arr.ndim else (arr[None], 1)
            lane = (1,) * (target.ndim - 1) + (indices.size,)
            places = places.reshape(lane)
            items = np.broadcast_to(items, written).reshape(lane) if items.ndim else items
        elif places.shape != written:
            places = np.broadcast_to(places, written)
        write = objects.put_along if arr.dtype.hasobject else _core.put_along
        try:
            if reduce:
                kernels = _core if reductions.has_kernel(arr, reduce) else reductions
                kernels.put_along(target, within, places, items, reduce)
            else:
                for part, own in targets.field_parts(target, items):
                    write(part, within, places, own)
        except _core.OutOfBounds as fault:
            named = (0,) if axes == () and not arr.ndim else axes
            raise faults.in_take_along(fault, indices, written, target.shape, named) from None

    def scatter(
        self,
        indices: Array,
        values: Array,
        shape: Shape,
        batch: int,
        fill: Array,
        reduce: Reduce | None,
        out: Any,
    ) -> Any:
        if out is None:
            result = _core.empty(shape, values.dtype)
        else:
            result, fill = self.prepare(out, shape, values.dtype, indices, values), fill.copy()
        try:
            if reduce:
                kernels = _core if reductions.has_kernel(values, reduce) else reductions
                kernels.scatter(indices, values, batch, fill, result, reduce)
            else:
                movers(values).scatter(indices, values, batch, fill, result)
        except _core.OutOfBounds as fault:
            raise faults.in_scatter(fault, indices, shape[batch:]) from None
        return self.deliver(result, out)
