"""The `Ragged` class. Its storage, subscripts and computing methods are in its base classes."""

import itertools
from typing import Any

from numpy.lib.mixins import NDArrayOperatorsMixin

from .. import _core
from .._interop import nested
from .._interop.owners import exported
from .._interop.read import as_array
from .._ragged_layout import Layout, checked
from .._types import ABSENT, INT64, Array
from . import elementwise, export, numpy_functions, text
from .indexing import Indexing
from .methods import Methods
from .offsets import as_given, of_lengths, of_row_ids
from .storage import Rows, stored

__all__ = ["Ragged", "asragged"]


def _items(values: Any) -> "Array | Ragged":
    if isinstance(values, Ragged) or nested.is_foreign(values := exported(values)):
        return asragged(values)
    items = as_array(values, "values")
    if items.ndim == 0:
        raise ValueError("values must have at least one dimension")
    return items


class Ragged(Indexing, Methods, NDArrayOperatorsMixin):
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

    __slots__ = ()
    __module__ = "ndsift"  # so that pickles do not name a private module

    def __init__(self, values: Any, offsets: Any) -> None:
        self._values = _items(values)
        if self._values.ndim >= _core.MAX_DIMS:
            raise ValueError(f"a Ragged has at most {_core.MAX_DIMS} dimensions")
        given = as_given(offsets, len(self._values))
        self._rows = Rows(given, given.dtype, private=False)

    @staticmethod
    def _new(values: "Array | Ragged", rows: Rows) -> "Ragged":
        ragged = object.__new__(Ragged)
        ragged._values, ragged._rows = values, rows
        return ragged

    @classmethod
    def from_lengths(cls, values: Any, lengths: Any) -> "Ragged":
        """Cut ``values`` into rows of the given lengths, which must add up to all of it.

        Examples
        --------
        >>> ndsift.Ragged.from_lengths([3, 1, 4], [1, 0, 2]).to_list()
        [[3], [], [1, 4]]
        """
        values = _items(values)
        return cls._new(values, Rows(of_lengths(lengths, len(values)), INT64, private=True))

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
        return cls._new(values, Rows(offsets, INT64, private=True))

    def with_flat_values(self, values: Any) -> "Ragged":
        """Return the same rows around other items, one for each of `flat_values`."""
        layout, items = checked(stored(self)), _items(values)
        if len(items) != len(layout.values):
            raise ValueError(f"there are {len(items)} values for {len(layout.values)} items")
        inner = checked(stored(items)) if isinstance(items, Ragged) else Layout((), items)
        result: Ragged = wrap(Layout((*layout.levels, *inner.levels), inner.values, layout.narrow))
        return result

    def to_list(self) -> list[Any]:
        """Return nested lists of Python values."""
        layout = checked(stored(self))
        rows: list[Any] = layout.values.tolist()
        for offsets in reversed(layout.levels):
            rows = [rows[start:end] for start, end in itertools.pairwise(offsets.tolist())]
        return rows

    def to_arrow(self) -> Any:
        """Return a pyarrow list array, which shares the values if they are contiguous numbers."""
        return export.to_arrow(_visible(self))

    def to_awkward(self) -> Any:
        """Return an Awkward array, which shares the values if they are numbers."""
        import awkward as ak

        return ak.Array(export.to_awkward_content(_visible(self)))

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        if method != "__call__" or ufunc.signature or "where" in keywords:
            raise TypeError("a Ragged takes only element-wise ufunc calls; use its flat_values")
        outs = keywords.pop("out", ())
        given = {f"operand {k}": each for k, each in enumerate(inputs)}
        layouts = elementwise.apply(ufunc, given, outs, keywords)
        results = outs or tuple(map(wrap, layouts))
        return results if ufunc.nout > 1 else results[0]

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        result = numpy_functions.call(function, args, kwargs)
        return wrap(result) if type(result) is Layout else result

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        raise TypeError("a Ragged is not a NumPy array; use its to_dense() or flat_values")

    def __bool__(self) -> bool:
        raise ValueError("the truth of a Ragged is ambiguous; test len(r) or r.flat_values")

    def __reduce__(self) -> tuple[Any, ...]:
        visible = _visible(self)
        return Ragged, (visible.values, visible.offsets)

    def __repr__(self) -> str:
        return text.repr_of(self)


wrap = Ragged._wrap


def _visible(ragged: Ragged) -> Any:
    """Return what is visible, as a new array whose offsets can be given away."""
    return wrap(checked(stored(ragged)))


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
