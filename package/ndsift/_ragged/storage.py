"""What a `Ragged` holds, and how that becomes a `Layout` and back."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._checks.targets import overlaps_itself
from .._interop import nested
from .._interop.owners import exported
from .._interop.read import as_array
from .._interop.roles import ARRAY, Role
from .._interop.tensor_view import TensorView, tensor_under
from .._ragged_layout import Layout, checked
from .._types import INT32, INT64, Array, DType
from .spans import expand

if TYPE_CHECKING:
    from .array import Ragged


class Rows(NamedTuple):
    """Private offsets need no check, and many arrays may share them. Users only get copies."""

    offsets: Array
    dtype: DType  # as users see it
    private: bool


def _shown(array: Array) -> Array:
    """Return an array for users to hold, through which no write can do harm unnoticed."""
    if array.base is None or not array.flags.writeable:
        return array
    if not array.flags.forc and overlaps_itself(array):
        view = array.view()
    elif tensor_under(array) is not None:
        view = array.view(TensorView)
    else:
        return array
    view.flags.writeable = False
    return view


class Storage:
    __slots__ = ("_rows", "_shown_values", "_values")

    _rows: Rows
    _values: "Array | Ragged"
    _shown_values: "Array | Ragged"  # set on first use

    @staticmethod
    @abstractmethod
    def _new(values: "Array | Ragged", rows: Rows) -> "Ragged":
        """Make a `Ragged` with no checks."""

    @classmethod
    def _wrap(cls, layout: Layout) -> Any:
        """Return a `Ragged`, or the array if the layout has no levels.

        `checked` or a kernel must have made the offsets, since later calls will trust them.
        """
        result: Array | Ragged = layout.values
        for offsets in reversed(layout.levels):
            dtype = INT32 if layout.narrow and len(result) < 2**31 else INT64
            result = cls._new(result, Rows(offsets, dtype, True))
        return result

    @classmethod
    def _wrap_rows(cls, offsets: Array, values: Array) -> "Ragged":
        """As `_wrap`, for one level. Making a layout would take a fifth of a small call."""
        return cls._new(values, Rows(offsets, INT64, True))

    def __len__(self) -> int:
        return len(self._rows.offsets) - 1

    @property
    def values(self) -> "Array | Ragged":
        """The storage that `offsets` cut up, visible or not."""
        try:
            return self._shown_values
        except AttributeError:
            own = self._values
            self._shown_values = _shown(own) if isinstance(own, np.ndarray) else own
            return self._shown_values

    @property
    def offsets(self) -> Array:
        """Where each row starts in `values`, and where the last one ends."""
        rows = self._rows
        if rows.private:
            rows = self._rows = Rows(rows.offsets.astype(rows.dtype), rows.dtype, private=False)
        return _shown(rows.offsets)

    @property
    def lengths(self) -> Array:
        return np.diff(self._rows.offsets).astype(self._rows.dtype, copy=False)

    @property
    def row_ids(self) -> Array:
        """The row number of each visible entry of `values`: the inverse of `from_row_ids`.

        Examples
        --------
        >>> ndsift.asragged([[3], [], [1, 4]]).row_ids
        array([0, 2, 2])
        """
        return expand(checked(stored(self)).levels[0], None, step=0)

    @property
    def shape(self) -> tuple[int | None, ...]:
        """The extents, with None for each ragged dimension."""
        return (len(self), None, *self._values.shape[1:])

    @property
    def ndim(self) -> int:
        return 1 + self._values.ndim

    @property
    def dtype(self) -> DType:
        return self._values.dtype

    @property
    def flat_values(self) -> Array:
        """A view of the visible innermost items."""
        return _shown(checked(stored(self)).values)


def stored(ragged: Storage) -> Layout:
    """Return the storage as it is, unchecked."""
    levels, narrow, private = [], True, True
    values: Array | Storage = ragged
    while isinstance(values, Storage):
        rows, values = values._rows, values._values
        levels.append(rows.offsets)
        narrow, private = narrow and rows.dtype.itemsize == 4, private and rows.private
    return Layout(tuple(levels), values, narrow, private)


def stored_or_nested(value: Any, name: str, role: Role = ARRAY) -> Layout | None:
    """Read an argument that stands beside a ragged one, so that a nested list is ragged too."""
    if isinstance(value, Storage):
        return stored(value)
    if nested.is_foreign(value) or nested.is_nested_list(value):
        return nested.read(value, name, role.purpose, role.fill)
    return None


def operand(value: Any, name: str) -> Layout:
    return stored_or_nested(value := exported(value), name) or Layout((), as_array(value, name))
