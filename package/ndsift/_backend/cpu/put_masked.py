"""Writing in place under a mask."""

from ... import _core
from ..._checks import shapes, targets
from ..._types import INT64_MAX, Array
from .. import objects
from .base import CpuBase


class PutMasked(CpuBase):
    def put_masked(self, a: Array, mask: Array, values: Array, axis: int) -> None:
        hits = _core.find_hits(mask, INT64_MAX)
        if values.ndim:
            shapes.require_selection_fits(values.shape, a.shape, axis, mask.ndim, hits.count)
        write = objects.put_masked if a.dtype.hasobject else _core.put_masked
        for part, own in targets.field_parts(a, targets.apart_from(a, values)):
            write(part, axis, mask.ndim, hits, own)
