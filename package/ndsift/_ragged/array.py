"""The `Ragged` class."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, SupportsIndex, overload

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

from .. import _core
from .._checks import options
from .._checks.dtypes import PYTHON_SCALARS
from .._checks.options import FROM_END
from .._interop import nested
from .._interop.read import as_array
from .._interop.roles import ARRAY, Role
from .._nest import Nest, checked, offsets_error
from .._types import ABSENT, INT32, INT64, SEQUENCES, Array, DType
from . import elementwise, export, pad, reduce, subscripts, text
from .offsets import as_given, of_lengths, of_row_ids
from .spans import mask_rows, take_rows

__all__ = ["Ragged", "asragged"]

Axis = SupportsIndex | None


class _Rows(NamedTuple):
    """Private offsets need no check, and many arrays may share them. Users only get copies."""

    offsets: Array
    dtype: DType  # as users see it
    private: bool


def _items(values: Any) -> "Array | Ragged":
    if isinstance(values, Ragged):
        return values
    items: Array | Ragged = (
        asragged(values) if nested.is_foreign(values) else as_array(values, "values")
    )
    if items.ndim == 0:
        raise ValueError("values must have at least one dimension")
    return items


class Ragged(NDArrayOperatorsMixin):
    """Rows of uneven length: row ``i`` is ``values[offsets[i]:offsets[i + 1]]``.

    Neither argument is copied. Element-wise ufuncs and operators work, so ``r > 0`` is a mask.

    Parameters
    ----------
    values
        An array, whose further dimensions are uniform, or another `Ragged`.
    offsets
        int32 or int64, and never falling. They may start above zero and stop short of the end.

    Examples
    --------
    >>> r = ndsift.Ragged(np.array([3, 1, 4, 1, 5]), [0, 3, 3, 5])
    >>> r
    Ragged([[3, 1, 4], [], [1, 5]], dtype=int64)
    >>> r[r > 1]
    Ragged([[3, 4], [], [5]], dtype=int64)
    """

    __slots__ = ("_rows", "_values")
    __module__ = "ndsift"  # so that pickles do not name a private module

    def __init__(self, values: Any, offsets: Any) -> None:
        self._values = _items(values)
        if self._values.ndim >= _core.MAX_DIMS:
            raise ValueError(f"a Ragged has at most {_core.MAX_DIMS} dimensions")
        given = as_given(offsets, len(self._values))
        self._rows = _Rows(given, given.dtype, private=False)

    @classmethod
    def from_lengths(cls, values: Any, lengths: Any) -> "Ragged":
        """Cut ``values`` into rows of the given lengths, which must add up to all of it.

        Examples
        --------
        >>> ndsift.Ragged.from_lengths([3, 1, 4], [1, 0, 2]).to_list()
        [[3], [], [1, 4]]
        """
        values = _items(values)
        return _unchecked(values, _Rows(of_lengths(lengths, len(values)), INT64, private=True))

    @classmethod
    def from_row_ids(cls, values: Any, row_ids: Any, nrows: int | None = None) -> "Ragged":
        """Group ``values`` by their row numbers, which must not fall.

        Examples
        --------
        >>> ndsift.Ragged.from_row_ids([3, 1, 4], [0, 2, 2], nrows=4).to_list()
        [[3], [], [1, 4], []]
        """
        values = _items(values)
        offsets = of_row_ids(row_ids, nrows, len(values))
        return _unchecked(values, _Rows(offsets, INT64, private=True))

    @property
    def values(self) -> "Array | Ragged":
        """The storage that `offsets` cut up, visible or not."""
        return self._values

    @property
    def offsets(self) -> Array:
        rows = self._rows
        if rows.private:
            rows = self._rows = _Rows(rows.offsets.astype(rows.dtype), rows.dtype, private=False)
        return rows.offsets

    @property
    def lengths(self) -> Array:
        return np.diff(self._rows.offsets).astype(self._rows.dtype, copy=False)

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
        return checked(stored(self)).values

    def with_flat_values(self, values: Any) -> "Ragged":
        """Return the same rows around other items, one for each of `flat_values`."""
        nest, items = checked(stored(self)), _items(values)
        if len(items) != len(nest.values):
            raise ValueError(f"there are {len(items)} values for {len(nest.values)} items")
        inner = checked(stored(items)) if isinstance(items, Ragged) else Nest((), items)
        result: Ragged = wrap(Nest((*nest.levels, *inner.levels), inner.values, nest.narrow))
        return result

    def __len__(self) -> int:
        return len(self._rows.offsets) - 1

    def __iter__(self) -> Iterator[Any]:
        return map(self._row, range(len(self)))

    def _row(self, row: int) -> Any:
        offsets, items = self._rows.offsets, len(self._values)
        start, end = offsets[row : row + 2].tolist()
        if not 0 <= start <= end <= items:
            raise offsets_error(offsets, row + (0 <= start <= items), items)
        return self._values[start:end]

    @overload
    def __getitem__(self, key: "slice | str | list[Any] | Ragged") -> "Ragged": ...
    @overload
    def __getitem__(self, key: tuple[slice | list[Any] | Array, slice]) -> "Ragged": ...
    @overload
    def __getitem__(self, key: Any) -> Any: ...
    def __getitem__(self, key: Any) -> Any:
        """Pick rows by number, slice or mask, then parts of them; or pick a field by name."""
        if isinstance(key, str):
            return _unchecked(self._values[key], self._rows)
        if isinstance(key, slice):
            rows = range(len(self))[key]
            if rows.step == 1:
                offsets = self._rows.offsets[rows.start :][: len(rows) + 1]
                return _unchecked(self._values, self._rows._replace(offsets=offsets))
            key = subscripts.numbers_in(rows)
        if isinstance(key, tuple) or key is ... or key is None:
            return self._inside(subscripts.per_axis(key, self.ndim))
        picks = operand(key, "the subscript")
        if picks.dtype.kind == "b":
            return wrap(mask_rows(stored(self), picks))
        if picks.levels:
            raise TypeError(
                "a ragged subscript must be a bool mask; for indices use take_along_axis"
            )
        if picks.ndim:
            return wrap(take_rows(stored(self), key, FROM_END))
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
            return wrap(subscripts.inside_rows(stored(self[first]), None, rest))
        picks = first if isinstance(first, slice) else operand(first, "the subscript")
        rows = subscripts.rows_picked(picks, len(self))
        return wrap(subscripts.inside_rows(stored(self), rows, rest))

    def __setitem__(self, key: Any, values: Any) -> None:
        """Write to a row, or to any other part that a subscript gives as a view."""
        if not isinstance(key, str):
            first, *rest = keys = subscripts.per_axis(key, self.ndim)
            if subscripts.is_number(first):
                row = self[first]
                as_is = isinstance(row, Ragged) or type(values) in (*PYTHON_SCALARS, *SEQUENCES)
                row[tuple(rest)] = values if as_is else as_array(values, "values")
                return
            if not subscripts.is_view(keys, self.shape.count(None)):
                raise TypeError(
                    "that subscript gives a copy, so it cannot be assigned to; "
                    "assign to r[i], or make a new array with where"
                )
        elementwise.assign(stored(self[key]), _scalar_or_operand(values, "values"))

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> "Ragged":
        """Return the visible values cast as `numpy.ndarray.astype` casts, in the same rows."""
        nest = checked(stored(self))
        result: Ragged = wrap(nest.around(nest.values.astype(dtype, copy=copy)))
        return result

    def copy(self) -> "Ragged":
        """Return a copy of what is visible."""
        return self.astype(self.dtype)

    def _reduced(self, axis: Axis, keepdims: bool, *how: Any) -> Any:
        result = wrap(reduce.reduced(stored(self), axis, keepdims, *how))
        return result if result.ndim else result[()]

    def sum(self, axis: Axis = None, *, dtype: Any = None, keepdims: bool = False) -> Any:
        """Add up all values, or with the innermost ragged ``axis`` each row. An empty one gives 0.

        Floats are added as float64, in an order that no CPU or thread count changes.

        Examples
        --------
        >>> ndsift.asragged([[3, 1, 4], [], [1, 5]]).sum(axis=1)
        array([8, 0, 6])
        """
        return self._reduced(axis, keepdims, reduce.sums, False, dtype)

    def mean(self, axis: Axis = None, *, dtype: Any = None, keepdims: bool = False) -> Any:
        """Return the `sum` divided by the number of items. An empty row gives NaN."""
        return self._reduced(axis, keepdims, reduce.sums, True, dtype)

    def min(self, axis: Axis = None, *, initial: Any = None, keepdims: bool = False) -> Any:
        """Return the least of all values, or of each row. An empty one needs ``initial``."""
        return self._reduced(axis, keepdims, reduce.extremes, False, initial)

    def max(self, axis: Axis = None, *, initial: Any = None, keepdims: bool = False) -> Any:
        """Return the greatest of all values, or of each row. An empty one needs ``initial``.

        Examples
        --------
        >>> ndsift.asragged([[3, 1, 4], [], [1, 5]]).max(axis=1, initial=-1)
        array([ 4, -1,  5])
        """
        return self._reduced(axis, keepdims, reduce.extremes, True, initial)

    def any(self, axis: Axis = None, *, keepdims: bool = False) -> Any:
        """Return whether any value, or any in each row, is nonzero. An empty row gives False."""
        return self._reduced(axis, keepdims, reduce.any_true)

    def all(self, axis: Axis = None, *, keepdims: bool = False) -> Any:
        """Return whether all values, or all in each row, are nonzero. An empty row gives True."""
        return self._reduced(axis, keepdims, reduce.all_true)

    @overload
    def argsort(self, axis: SupportsIndex = ..., *, descending: bool = ...) -> "Ragged": ...
    @overload
    def argsort(self, axis: None, *, descending: bool = ...) -> Array: ...
    def argsort(self, axis: Axis = -1, *, descending: bool = False) -> Any:
        """Return the indices, for `take_along_axis`, that sort each row. None sorts all values.

        Equal items keep their order, and NaN comes last in either direction.

        Examples
        --------
        >>> ndsift.asragged([[3, 1, 4], [], [5, 5]]).argsort(descending=True)
        Ragged([[2, 0, 1], [], [0, 1]], dtype=int64)
        """
        from .ops.sort import sort  # it builds on this class

        return sort(stored(self), axis, descending, indices=True)

    def to_list(self) -> list[Any]:
        """Return nested lists of Python values."""
        nest = checked(stored(self))
        rows: list[Any] = nest.values.tolist()
        for offsets in reversed(nest.levels):
            rows = [rows[start:end] for start, end in itertools.pairwise(offsets.tolist())]
        return rows

    def to_dense(
        self,
        fill_value: Any = 0,
        *,
        width: SupportsIndex | Sequence[SupportsIndex | None] | None = None,
        side: Literal["left", "right"] = "right",
    ) -> Array:
        """Return an array in which each row is cut or padded to one width.

        Parameters
        ----------
        fill_value
            The padding, which must fit the dtype.
        width
            The length of axis 1, or a tuple with one for each ragged axis. A longer row keeps its
            first items. None means that of the longest row.
        side
            Where the padding goes.

        Examples
        --------
        >>> ndsift.asragged([[3, 1, 4], [], [5]]).to_dense(width=2, side="left").tolist()
        [[3, 1], [0, 0], [0, 5]]
        """
        return pad.to_dense(stored(self), fill_value, width, side)

    def to_arrow(self) -> Any:
        """Return a pyarrow list array, which shares the values if they are contiguous numbers."""
        return export.to_arrow(_portable(self))

    def to_awkward(self) -> Any:
        """Return an Awkward array, which shares the values if they are numbers."""
        return export.to_awkward(_portable(self))

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        if method != "__call__" or ufunc.signature or "where" in keywords:
            raise TypeError("a Ragged takes only element-wise ufunc calls; use its flat_values")
        outs = keywords.pop("out", ())
        operands = [_scalar_or_operand(each, f"operand {k}") for k, each in enumerate(inputs)]
        any_ragged = any(type(each) is Nest and each.levels for each in operands)
        if not any_ragged or not all(isinstance(out, Ragged) for out in outs):
            raise TypeError("out must be a Ragged when an operand is, and only then")
        results = elementwise.apply(ufunc, operands, list(map(stored, outs)), keywords)
        outs = outs or tuple(map(wrap, results))
        return outs if ufunc.nout > 1 else outs[0]

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        from .numpy_functions import call  # it builds on this class

        return call(function, args, kwargs)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        raise TypeError("a Ragged is not a NumPy array; use its to_dense() or flat_values")

    def __bool__(self) -> bool:
        raise ValueError("the truth of a Ragged is ambiguous; test len(r) or r.flat_values")

    def __reduce__(self) -> tuple[Any, ...]:
        visible = wrap(checked(stored(self)))
        return Ragged, (visible.values, visible.offsets)

    def __repr__(self) -> str:
        return text.spelled(self)


def _unchecked(values: "Array | Ragged", rows: _Rows) -> Ragged:
    ragged = object.__new__(Ragged)
    ragged._values, ragged._rows = values, rows
    return ragged


def _portable(ragged: Ragged) -> Nest:
    """Return what is visible, under offsets that can be given away."""
    levels, entries = [], wrap(checked(stored(ragged)))
    while isinstance(entries, Ragged):
        levels.append(entries.offsets)
        entries = entries.values
    return Nest(tuple(levels), entries)


def stored(ragged: Ragged) -> Nest:
    """Return the storage as it is, unchecked."""
    levels, narrow, private = [], True, True
    values: Array | Ragged = ragged
    while isinstance(values, Ragged):
        rows, values = values._rows, values._values
        levels.append(rows.offsets)
        narrow, private = narrow and rows.dtype.itemsize == 4, private and rows.private
    return Nest(tuple(levels), values, narrow, private)


def wrap(nest: Nest) -> Any:
    """Return a `Ragged`, or the array if the nest has no levels.

    `checked` or a kernel must have made the offsets, since later calls will trust them.
    """
    result: Array | Ragged = nest.values
    for offsets in reversed(nest.levels):
        dtype = INT32 if nest.narrow and len(result) < 2**31 else INT64
        result = _unchecked(result, _Rows(offsets, dtype, True))
    return result


def stored_or_nested(value: Any, name: str, role: Role = ARRAY) -> Nest | None:
    """Read an argument that stands beside a ragged one, so that a nested list is ragged too."""
    if isinstance(value, Ragged):
        return stored(value)
    if nested.is_foreign(value) or nested.is_nested_list(value):
        return nested.read(value, name, role.purpose, role.fill)
    return None


def operand(value: Any, name: str) -> Nest:
    return stored_or_nested(value, name) or Nest((), as_array(value, name))


def _scalar_or_operand(value: Any, name: str) -> Any:
    return value if type(value) in PYTHON_SCALARS else operand(value, name)


def asragged(x: Any, *, fill_value: Any = ABSENT) -> Ragged:
    """Read rows as a `Ragged`, without copying the values where their layout allows.

    Parameters
    ----------
    x
        Nested lists; a list of arrays; an Arrow, Polars or pandas column of lists or arrays;
        anything that offers Arrow's capsules; an Awkward array; a ``tf.RaggedTensor``; or an array
        of two or more dimensions.
    fill_value
        What a null item is read as. A null row is then empty. Without it, nulls are a TypeError.

    Examples
    --------
    >>> ndsift.asragged([[1, 2], [], [3]]).offsets
    array([0, 2, 2, 3])
    """
    if isinstance(x, Ragged):
        return x
    ragged: Ragged = wrap(nested.read(x, "x", "values", fill_value))
    return ragged
