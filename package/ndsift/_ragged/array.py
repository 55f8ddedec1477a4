"""The `Ragged` class."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from .. import _core
from .._backend import owned
from .._checks import options, shapes
from .._checks.dtypes import PYTHON_SCALARS
from .._checks.faults import quote
from .._checks.options import FROM_END
from .._interop import nested
from .._interop.items import as_item
from .._interop.read import as_array
from .._interop.roles import as_indices
from .._nest import (
    Nest,
    checked,
    offsets_error,
    offsets_of_lengths,
    require_same_rows,
    trusted_offsets,
)
from .._types import INT32, INT64, Array, DType
from . import export
from .broadcast import broadcast
from .spans import expand, mask_rows, take_rows

__all__ = ["Ragged", "asragged"]


def _vector(value: Any, name: str) -> Array:
    vector = as_indices(value, name)
    shapes.require_vector(vector.shape, name)
    return vector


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

    __slots__ = ("_offsets", "_values")
    __module__ = "ndsift"  # so that pickles do not name a private module

    def __init__(self, values: Any, offsets: Any) -> None:
        self._values = _items(values)
        if self._values.ndim >= _core.MAX_DIMS:
            raise ValueError(f"a Ragged has at most {_core.MAX_DIMS} dimensions")
        given = _vector(offsets, "offsets")
        if len(given) == 0:
            raise ValueError("offsets is empty; it needs one more entry than there are rows")
        trusted_offsets(given, len(self._values), 0, len(given) - 1)
        self._offsets = np.asarray(given, given.dtype if given.dtype == INT32 else INT64)

    @classmethod
    def from_lengths(cls, values: Any, lengths: Any) -> "Ragged":
        """Cut ``values`` into rows of the given lengths, which must add up to all of it.

        Examples
        --------
        >>> ndsift.Ragged.from_lengths([3, 1, 4], [1, 0, 2]).to_list()
        [[3], [], [1, 4]]
        """
        values, lengths = _items(values), _vector(lengths, "lengths")
        try:
            offsets = offsets_of_lengths(lengths)
        except _core.OutOfBounds as fault:
            bad = quote("lengths", lengths, fault.position)
            raise ValueError(f"{bad} is negative or too large") from None
        if offsets[-1] != len(values):
            raise ValueError(f"lengths add up to {offsets[-1]}, but there are {len(values)} values")
        return _unchecked(values, offsets)

    @classmethod
    def from_row_ids(cls, values: Any, row_ids: Any, nrows: int | None = None) -> "Ragged":
        """Group ``values`` by their row numbers, which must not fall.

        Examples
        --------
        >>> ndsift.Ragged.from_row_ids([3, 1, 4], [0, 2, 2], nrows=4).to_list()
        [[3], [], [1, 4], []]
        """
        values, ids = _items(values), _vector(row_ids, "row_ids")
        if len(ids) != len(values):
            raise ValueError(f"there are {len(ids)} row_ids, but {len(values)} values")
        rows = max(int(ids.max()) + 1, 0) if len(ids) else 0
        rows = rows if nrows is None else options.integer(nrows, "nrows")
        if rows < 0:
            raise ValueError(f"nrows = {rows} is negative")
        flawed = (ids < 0) | (ids >= rows)
        flawed[1:] |= ids[1:] < ids[:-1]
        if flawed.any():
            bad = quote("row_ids", ids, int(flawed.argmax()))
            raise ValueError(f"{bad} is less than the one before it, or not in range({rows})")
        return cls.from_lengths(values, np.bincount(ids.astype(np.int64), minlength=rows))

    @property
    def values(self) -> "Array | Ragged":
        """The storage that `offsets` cut up, visible or not."""
        return self._values

    @property
    def offsets(self) -> Array:
        return self._offsets

    @property
    def lengths(self) -> Array:
        return np.diff(self._offsets)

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
        inner = stored(items) if isinstance(items, Ragged) else Nest((), items)
        result: Ragged = wrap(Nest((*nest.levels, *inner.levels), inner.values, nest.narrow))
        return result

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __iter__(self) -> Iterator[Any]:
        return map(self._row, range(len(self)))

    def _row(self, row: int) -> Any:
        start, end = self._offsets[row : row + 2].tolist()
        items = len(self._values)
        if not 0 <= start <= end <= items:
            raise offsets_error(self._offsets, row + (0 <= start <= items), items)
        return self._values[start:end]

    def __getitem__(self, key: Any) -> Any:
        """Pick by a row number, a slice, row numbers, a mask, or a field's name."""
        if isinstance(key, str):
            return _unchecked(self._values[key], self._offsets)
        if isinstance(key, slice):
            rows = range(len(self))[key]
            if rows.step == 1:
                return _unchecked(self._values, self._offsets[rows.start :][: len(rows) + 1])
            key = np.arange(rows.start, rows.stop, rows.step)
        if isinstance(key, tuple):
            raise TypeError("a Ragged takes one subscript at a time, as in r[i][j]")
        picks = operand(key, "the subscript")
        if picks.dtype.kind == "b":
            return wrap(mask_rows(stored(self), checked(picks)))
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

    def to_list(self) -> list[Any]:
        """Return nested lists of Python values."""
        nest = checked(stored(self))
        rows: list[Any] = nest.values.tolist()
        for offsets in reversed(nest.levels):
            rows = [rows[start:end] for start, end in itertools.pairwise(offsets.tolist())]
        return rows

    def to_dense(self, fill_value: Any = 0) -> Array:
        """Return an array in which each row is padded to the longest."""
        nest = checked(stored(self))
        shape, places = [len(self)], np.arange(len(self))
        for offsets in nest.levels:
            shape.append(int(np.diff(offsets).max(initial=0)))
            places = expand(offsets, places * shape[-1])
        inner = nest.values.shape[1:]
        result = _core.empty((*shape, *inner), self.dtype)
        fill = as_item(fill_value, self.dtype, "fill_value")
        result[...] = fill
        if result.size and self.dtype.hasobject:
            sources = np.full(result.size // math.prod(inner), len(places))
            sources[places] = np.arange(len(places))
            items = np.concatenate([nest.values, np.broadcast_to(fill, (1, *inner))])
            owned.gather(items, 0, 1, sources, result)
        elif result.size:
            result.reshape(-1, *inner)[places] = nest.values
        return result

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
        arrays = {k: each for k, each in enumerate(inputs) if type(each) not in PYTHON_SCALARS}
        names = {f"operand {k}": operand(each, f"operand {k}") for k, each in arrays.items()}
        if not all(isinstance(out, Ragged) for out in outs) or not any(
            n.levels for n in names.values()
        ):
            raise TypeError("out must be a Ragged when an operand is, and only then")
        rows, spread = broadcast(names)
        everything = range(len(rows.values))
        flat = dict(zip(arrays, (each.items(everything) for each in spread), strict=True))
        if outs:
            targets = [checked(stored(out)) for out in outs]
            for target in targets:
                if target.depth != rows.depth:
                    raise ValueError(f"out has {target.depth} ragged dimensions, not {rows.depth}")
                require_same_rows(rows, target, rows.depth, ("the result", "out"))
            keywords["out"] = tuple(target.values for target in targets)
        results = ufunc(*(flat.get(k, each) for k, each in enumerate(inputs)), **keywords)
        if not outs:
            outs = [wrap(rows.around(each)) for each in (results if ufunc.nout > 1 else [results])]
        return tuple(outs) if ufunc.nout > 1 else outs[0]

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        raise TypeError("a Ragged is not a NumPy array; use its to_dense() or flat_values")

    def __bool__(self) -> bool:
        raise ValueError("the truth of a Ragged is ambiguous; test len(r) or r.flat_values")

    def __reduce__(self) -> tuple[Any, ...]:
        visible = wrap(checked(stored(self)))
        return Ragged, (visible.values, visible.offsets)

    def __repr__(self) -> str:
        rows = _brief(self, ", ")
        if len(rows) > 70 and len(self) > 1:
            rows = _brief(self, ",\n        ")
        shape = f", shape={self.shape}" if "..." in rows else ""
        return f"Ragged({rows}{shape}, dtype={self.dtype})"


def _brief(entry: Any, separator: str = ", ", edge: int = 3) -> str:
    """Spell nested rows, with only the ends of a long one."""
    if not isinstance(entry, Ragged | np.ndarray):
        return repr(str(entry)) if isinstance(entry, str) else str(entry)
    count = len(entry)
    shown = range(count) if count <= 3 * edge + 1 else [*range(edge), None, *range(-edge, 0)]
    deeper = edge if entry.ndim <= 2 else max(edge - 1, 1)
    return (
        f"[{separator.join('...' if i is None else _brief(entry[i], edge=deeper) for i in shown)}]"
    )


def _unchecked(values: "Array | Ragged", offsets: Array) -> Ragged:
    ragged = object.__new__(Ragged)
    ragged._values, ragged._offsets = values, offsets
    return ragged


def _portable(ragged: Ragged) -> Nest:
    """Return a checked nest whose offsets have their public dtype."""
    return stored(wrap(checked(stored(ragged))))


def stored(ragged: Ragged) -> Nest:
    """Return the storage as it is, unchecked."""
    levels = []
    values: Array | Ragged = ragged
    while isinstance(values, Ragged):
        levels.append(values.offsets)
        values = values.values
    return Nest(tuple(levels), values, all(offsets.itemsize == 4 for offsets in levels))


def wrap(nest: Nest) -> Any:
    """Return a `Ragged`, or the array if the nest has no levels."""
    result: Array | Ragged = nest.values
    for offsets in reversed(nest.levels):
        fits = nest.narrow and len(result) < 2**31
        result = _unchecked(result, offsets.astype(np.int32, copy=False) if fits else offsets)
    return result


def stored_or_nested(value: Any, name: str) -> Nest | None:
    """Read an argument that stands beside a ragged one, so that a nested list is ragged too."""
    if isinstance(value, Ragged):
        return stored(value)
    if nested.is_foreign(value) or nested.is_nested_list(value):
        return nested.read(value, name)
    return None


def operand(value: Any, name: str) -> Nest:
    return stored_or_nested(value, name) or Nest((), as_array(value, name))


def asragged(x: Any) -> Ragged:
    """Read rows as a `Ragged`, without copying the values where their layout allows.

    Parameters
    ----------
    x
        Nested lists; a list of arrays; an Arrow or Polars list column; an Awkward array; a
        ``tf.RaggedTensor``; or an array of two or more dimensions. Nulls are a TypeError.

    Examples
    --------
    >>> ndsift.asragged([[1, 2], [], [3]]).offsets
    array([0, 2, 2, 3])
    """
    if isinstance(x, Ragged):
        return x
    ragged: Ragged = wrap(nested.read(x, "x"))
    return ragged
