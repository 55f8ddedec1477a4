"""Combining by key on the CPU."""

import math
from typing import Any

from ... import _core
from ..._checks import results
from ..._checks.faults import quote
from ..._checks.groups import SEARCHES, Grouping, Keys, negative_bin, out_of_range
from ..._interop.entries import Entries
from ..._types import FLOAT64, INT64, Array, DType, Shape
from ..groups import coordinates, count_groups, reduce_in_kernel
from ..groups_by_owner import ByOwner, has_kernel
from ..unique import is_nan
from .base import CpuBase

ALWAYS_IN_KERNEL = "?fdlqibhBHILQe"


class Groups(CpuBase):
    def bincount(self, x: Array, weights: Array | None, minlength: int, axis: int) -> Any:
        try:  # the bins that are asked for are usually enough
            counts = _count(x, weights, axis, minlength or _core.largest_key(x) + 1)
        except _core.OutOfBounds:
            try:
                counts = _count(x, weights, axis, max(minlength, _core.largest_key(x) + 1))
            except _core.OutOfBounds as fault:
                raise negative_bin(quote("x", x, fault.position)) from None
        return self.deliver(counts)

    def group_indices(
        self, keys: Keys, shape: Shape, groups: Shape | None, ignore: int | None, dtype: DType
    ) -> tuple[Array, Array]:
        size = math.prod(shape)
        groups = groups or count_groups(keys, size, ignore)
        offsets = _core.empty((math.prod(groups) + 1,), INT64)
        positions = _core.empty((size,), dtype)
        try:
            _core.group_positions(coordinates(keys, shape), groups, offsets, positions, ignore)
        except _core.OutOfBounds as fault:
            raise out_of_range(fault, keys, shape, groups) from None
        if ignore is not None:
            positions.resize(offsets[-1], refcheck=False)
        return offsets, positions

    def group_reduce(self, values: Any, keys: Keys, weights: Any, how: Grouping) -> list[Any]:
        groups = how.groups or count_groups(keys, math.prod(how.shape), how.ignore)
        return [*map(self.deliver, reduce_by_key(values, keys, weights, groups, how))]


def reduce_by_key(
    values: Array | Entries, keys: Keys, weights: Any, groups: Shape, how: Grouping
) -> list[Array]:
    if isinstance(values, Entries):
        return _reduce_column(values, keys, weights, groups, how)
    if how.dtype is None and values.dtype.char in ALWAYS_IN_KERNEL:
        return reduce_in_kernel(values, None, keys, weights, groups, how)
    return _reduce(Entries(values, "values"), keys, weights, groups, how)


def _count(keys: Array, weights: Array | None, axis: int, bins: int) -> Array:
    shape = results.picked(keys.shape, axis, 1, (bins,))
    counts = _core.empty(shape, INT64 if weights is None else FLOAT64)
    _core.bincount(keys, weights, axis, counts)
    return counts


def _reduce(values: Entries, keys: Keys, weights: Any, groups: Shape, how: Grouping) -> list[Array]:
    pairs = zip(how.ops, how.dtypes, strict=True)
    if values.are_plain() and all(has_kernel(values.items, op, dtype) for op, dtype in pairs):
        return reduce_in_kernel(values.items, values.valid, keys, weights, groups, how)
    return list(_core.pooled(lambda: ByOwner(values, keys, weights, groups, how).results()))


def _reduce_column(
    values: Entries, keys: Keys, weights: Any, groups: Shape, how: Grouping
) -> list[Array]:
    """Its library passes over NaN in a search, even if it does not in the other ops."""
    searches = [at for at, op in enumerate(how.ops) if op in SEARCHES]
    others = [at for at, op in enumerate(how.ops) if op not in SEARCHES]
    if how.skipnan or not searches or values.owner or values.items.dtype.kind in "biu":
        return _reduce(values, keys, weights, groups, how)
    if not others:
        return _reduce(values, keys, None, groups, how._replace(skipnan=True))
    if not is_nan(values.items).any():
        return _reduce(values, keys, weights, groups, how)
    found: dict[int, Array] = {}
    for places, own in (searches, None), (others, weights):
        part = how.only(places)._replace(skipnan=places is searches)
        found |= dict(zip(places, _reduce(values, keys, own, groups, part), strict=True))
    return [found[at] for at in range(len(how.ops))]
