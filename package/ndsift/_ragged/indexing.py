"""Getting and setting parts of a `Ragged`."""

from collections.abc import Iterator
from typing import Any

from .._checks import options
from .._checks.dtypes import PYTHON_SCALARS
from .._checks.options import FROM_END
from .._interop.read import as_array
from .._nest import offsets_error
from .._types import SEQUENCES
from . import elementwise, subscripts
from .spans import mask_rows, take_rows
from .storage import Rows, Storage, operand, scalar_or_operand, stored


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
            if rows.step == 1:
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
                as_is = isinstance(row, Storage) or type(values) in (*PYTHON_SCALARS, *SEQUENCES)
                row[tuple(rest)] = values if as_is else as_array(values, "values")
                return
            if not subscripts.is_view(keys, self.shape.count(None)):
                raise TypeError(
                    "that subscript gives a copy, so it cannot be assigned to; "
                    "assign to r[i], or make a new array with where"
                )
        target, source = stored(self[key]), scalar_or_operand(values, "values")
        if isinstance(values, SEQUENCES) and target.dtype.kind in "iu":
            # As in NumPy, Python's numbers must fit, where an array's would wrap.
            source = source.around(source.values.astype(object).astype(target.dtype))
        elementwise.assign(target, source)
