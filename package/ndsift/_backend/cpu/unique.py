"""`unique` on the CPU."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ... import _core
from ..._checks.groups import Distinct
from ..._checks.options import STRICT
from ..._interop.entries import Entries
from ..._interop.nulls import with_null
from ..._types import Array
from ..unique import distinct_by_owner, find_unique, ranks_by_owner
from .base import CpuBase


class Unique(CpuBase):
    def unique(self, a: Array | Entries, axis: int | None, how: Distinct) -> tuple[Any, ...]:
        if not isinstance(a, Entries):
            values, index, inverse, counts = _of_array(a, axis, how)
        elif a.owner is None and a.valid is None:
            values, index, inverse, counts = _of_array(a.items, axis, how)
            values = a.decoded(values)
        elif axis is None:
            values, index, inverse, counts = self._of_ranks(a, how)
        else:
            raise TypeError("a has nulls, so its slices cannot be compared; fill them first")
        if axis is None and a.ndim != 1 and inverse is not None:
            inverse = inverse.reshape(a.shape)
        deliver = self.deliver
        return (
            deliver(values),
            index if index is None else deliver(index),
            inverse if inverse is None else deliver(inverse),
            counts if counts is None else deliver(counts),
        )

    def _of_ranks(self, a: Entries, how: Distinct) -> tuple[Any, ...]:
        if a.owner and not (a.categories or any(how.wanted)):
            return distinct_by_owner(a.owner, "a", how.sort), None, None, None
        if a.owner:
            ranks, null, decode = ranks_by_owner(a.owner, "a", how.sort)
        else:
            ranks, null, decode = self._ranks_with_nulls(a, how)
        wants_index, wants_inverse, wants_counts = how.wanted
        size = _core.largest_key(ranks) + 1  # every rank below it occurs
        # An owner numbers its items as they first appear, but for nulls and categories.
        is_in_order = how.sort or (size == null and a.owner and not a.categories)
        if is_in_order and not wants_index:
            found, index = np.arange(size), None
            counts = self.bincount(ranks, None, size, 0) if wants_counts else None
        else:
            without_inverse = how._replace(wanted=(wants_index, False, wants_counts))
            found, index, _, counts = find_unique(ranks, without_inverse)
        inverse = None
        if wants_inverse:
            places = np.empty(size, how.dtype)
            places[found] = np.arange(size)
            inverse = self.take(places, ranks, 0, STRICT, None)
        return with_null(decode(found[found != null]), found == null), index, inverse, counts

    def _ranks_with_nulls(
        self, a: Entries, how: Distinct
    ) -> tuple[Array, int, Callable[[Array], Array]]:
        """Do as `ranks_by_owner` does, for items that NumPy holds."""
        valid = np.asarray(a.valid).reshape(-1)
        present = self.boolean_mask(a.items.reshape(-1), valid, 0, None)
        is_numbered = any(how.wanted) or not how.sort
        first = Distinct((False, is_numbered, False), how.equal_nan)
        values, _, inverse, _ = find_unique(present, first)
        ranks = np.full(a.size, len(values)) if is_numbered else np.arange(len(values) + 1)
        if is_numbered:
            self.put_masked(ranks, valid, inverse, 0)
        return ranks, len(values), lambda picked: a.decoded(values[picked])


def _of_array(items: Array, axis: int | None, how: Distinct) -> tuple[Any, ...]:
    if not axis:
        return find_unique(items, how, axis is None)
    values, *others = find_unique(np.moveaxis(items, axis, 0), how, False)
    return np.moveaxis(values, 0, axis), *others
