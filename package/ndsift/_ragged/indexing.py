"""Getting and setting parts of a `Ragged`."""

from collections.abc import Iterator
from typing import Any

from .._checks import options
from .._checks.options import FROM_END
from .._interop.owners import exported
from .._interop.tensor_view import plain
from .._ragged_layout import offsets_error
from . import assignment, subscripts
from .spans import mask_rows, take_rows
from .storage import Rows, Storage, operand, stored


class Indexing(Storage):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return map(self._row, range(len(self)))

    def _row(self, row: int) -> Any:
        offsets, items = self._rows.offsets, len(self._values)
        start, end = offsets[row : row + 2].tolist()
        if not 0 <= start <= end <= items:
            raise offsets_error(offsets, row + (0 <= start <= items), items)
        return self.values[start:end]

    def __getitem__(self, key: Any) -> Any:
        """Pick rows by number, slice or mask, then parts of them; or pick a field by name."""
        if type(key) is int and 0 <= key < len(self):
            return self._row(key)
        if isinstance(key, str):
            return self._new(self._values[key], self._rows)
        if isinstance(key, slice) and key.step is None:
            rows, (offsets, dtype, private) = range(len(self))[key], self._rows
            offsets = offsets[rows.start : rows.start + len(rows) + 1]
            return self._new(self._values, Rows(offsets, dtype, private))
        if isinstance(key, slice):
            key = subscripts.rows_picked(key, len(self))
        if isinstance(key, tuple) or key is ... or key is None:
            return self._inside(subscripts.per_axis(key, self.ndim))
        picks = operand(key := exported(key), "the subscript")
        if picks.dtype.kind == "b":
            return self._wrap(mask_rows(stored(self), picks))
        if picks.levels:
            raise TypeError(
                "a ragged subscript must be a bool mask; for indices use take_along_axis"
            )
        if picks.ndim:
            return self._wrap(take_rows(stored(self), key, FROM_END))
        row = options.integer(key, "the subscript")
        if not -len(self) <= row < len(self):
            raise IndexError(f"row {row} is out of bounds for {len(self)} rows")
        return self._row(row % len(self))

    def _inside(self, keys: list[Any]) -> Any:
        first, *rest = keys
        if subscripts.is_number(first):
            row = self[first]
            return row[tuple(rest) if isinstance(row, Indexing) else subscripts.for_numpy(rest)]
        if all(map(subscripts.takes_all, rest)):
            return self[first]
        if subscripts.is_paired(keys):
            return self._wrap(subscripts.at_pairs(stored(self), keys))
        if subscripts.is_view(keys, self.shape.count(None)):
            return self._wrap(subscripts.inside_rows(stored(self[first]), None, rest))
        rows = None if subscripts.takes_all(first) else subscripts.rows_picked(first, len(self))
        return self._wrap(subscripts.inside_rows(stored(self), rows, rest))

    def __setitem__(self, key: Any, values: Any) -> None:
        """Write to any part that is a view, under a mask, or at pairs of indices."""
        first, *rest = keys = subscripts.per_axis(key, self.ndim)
        layout = stored(self)
        assignment.require_writable(layout.values)
        if subscripts.is_number(first):
            row = self[first]
            if isinstance(row, Indexing):
                return row.__setitem__(tuple(rest), values)
            return assignment.assign_dense(plain(row), subscripts.for_numpy(rest), values)
        if isinstance(key, str) or subscripts.is_view(keys, layout.depth):
            return assignment.assign(stored(self[key]), values)
        if subscripts.is_paired(keys) and layout.depth == 1:
            positions = subscripts.paired_positions(layout, *keys[:2])
            places = positions, *subscripts.for_numpy(keys[2:])
            return assignment.assign_dense(layout.values, places, values)
        if not isinstance(first, slice) and all(map(subscripts.takes_all, rest)):
            mask = operand(first, "the subscript")
            if mask.dtype.kind == "b":
                return assignment.assign_masked(layout, mask, values)
        raise TypeError(
            "that subscript gives a copy, so it cannot be assigned to; "
            "assign to r[i] or r[mask], or make a new array with where"
        )
