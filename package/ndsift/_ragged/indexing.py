"""Getting and setting parts of a `Ragged`."""

from collections.abc import Iterator
from typing import Any

from .._checks import options
from .._checks.options import FROM_END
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
        return self._values[start:end]

    def __getitem__(self, key: Any) -> Any:
        """Pick rows by number, slice or mask, then parts of them; or pick a field by name."""
        if type(key) is int and 0 <= key < len(self):
            return self._row(key)
        if isinstance(key, str):
            return self._new(self._values[key], self._rows)
        if isinstance(key, slice):
            rows = range(len(self))[key]
            if key.step is None:
                offsets, dtype, private = self._rows
                offsets = offsets[rows.start : rows.start + len(rows) + 1]
                return self._new(self._values, Rows(offsets, dtype, private))
            key = subscripts.numbers_in(rows)
        if isinstance(key, tuple) or key is ... or key is None:
            return self._inside(subscripts.per_axis(key, self.ndim))
        picks = operand(key, "the subscript")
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
            return self[first][tuple(rest)]
        if all(map(subscripts.takes_all, rest)):
            return self[first]
        if subscripts.is_view(keys, self.shape.count(None)):
            return self._wrap(subscripts.inside_rows(stored(self[first]), None, rest))
        rows = subscripts.rows_picked(first, len(self))
        return self._wrap(subscripts.inside_rows(stored(self), rows, rest))

    def __setitem__(self, key: Any, values: Any) -> None:
        """Write to a row, or to any other part that a subscript gives as a view."""
        if not isinstance(key, str):
            first, *rest = keys = subscripts.per_axis(key, self.ndim)
            if subscripts.is_number(first):
                row = self[first]
                if isinstance(row, Indexing):
                    return row.__setitem__(tuple(rest), values)
                return assignment.assign_in_row(row, tuple(rest), values)
            if not subscripts.is_view(keys, self.shape.count(None)):
                raise TypeError(
                    "that subscript gives a copy, so it cannot be assigned to; "
                    "assign to r[i], or make a new array with where"
                )
        return assignment.assign(stored(self[key]), values)
