"""The methods of a `Ragged` that compute."""

from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex

from numpy.typing import DTypeLike

from .._ragged_layout import checked
from .._types import ABSENT, Array
from . import elementwise, pad, reduce
from .sort import sort
from .storage import Storage, stored

_Axis = SupportsIndex | None


class Methods(Storage):
    __slots__ = ()

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Any:
        """Return the visible values cast as `numpy.ndarray.astype` casts, in the same rows."""
        layout = checked(stored(self))
        values = elementwise.pooled_if_large(
            layout.values.size, layout.values.astype, dtype, copy=copy
        )
        return self._wrap(layout.with_values(values))

    def copy(self) -> Any:
        """Return a copy of what is visible."""
        return self.astype(self.dtype)

    def _reduced(self, axis: _Axis, keepdims: bool, per_row: Any, *arguments: Any) -> Any:
        rows = reduce.rows_along(stored(self), axis)
        results = per_row(rows, *arguments)
        if axis is None:
            return results.reshape((1,) * self.ndim if keepdims else ())[()]
        return self._wrap(reduce.in_outer_rows(rows, results, keepdims))

    def sum(
        self, axis: _Axis = None, *, dtype: Any = None, empty: Any = ABSENT, keepdims: bool = False
    ) -> Any:
        """Add up all values, or with the innermost ragged ``axis`` each row.

        An empty row gives ``empty``, or else 0. Floats are added as float64, in an order that no
        CPU or thread count changes. A sum of durations that does not fit is an OverflowError.

        Examples
        --------
        >>> ndsift.asragged([[3, 1, 4], [], [1, 5]]).sum(axis=1)
        array([8, 0, 6])
        """
        return self._reduced(axis, keepdims, reduce.sums, False, dtype, empty)

    def mean(
        self, axis: _Axis = None, *, dtype: Any = None, empty: Any = ABSENT, keepdims: bool = False
    ) -> Any:
        """Return the `sum` divided by the number of items. An empty row gives ``empty`` or NaN."""
        return self._reduced(axis, keepdims, reduce.sums, True, dtype, empty)

    def min(
        self,
        axis: _Axis = None,
        *,
        empty: Any = ABSENT,
        initial: Any = None,
        keepdims: bool = False,
    ) -> Any:
        """Return the least of all values, or of each row. The options are as for `max`."""
        return self._reduced(axis, keepdims, reduce.extremes, False, initial, empty)

    def max(
        self,
        axis: _Axis = None,
        *,
        empty: Any = ABSENT,
        initial: Any = None,
        keepdims: bool = False,
    ) -> Any:
        """Return the greatest of all values, or of each row.

        An empty row gives ``empty``, or else ``initial``, which competes in every row. Without
        either it is a ValueError.

        Examples
        --------
        >>> ndsift.asragged([[3, 1, 4], [], [1, 5]]).max(axis=1, empty=-1)
        array([ 4, -1,  5])
        """
        return self._reduced(axis, keepdims, reduce.extremes, True, initial, empty)

    def any(self, axis: _Axis = None, *, keepdims: bool = False) -> Any:
        """Return whether any value, or any in each row, is nonzero. An empty row gives False."""
        return self._reduced(axis, keepdims, lambda rows: reduce.counts(rows) > 0)

    def all(self, axis: _Axis = None, *, keepdims: bool = False) -> Any:
        """Return whether all values, or all in each row, are nonzero. An empty row gives True."""
        return self._reduced(
            axis, keepdims, lambda rows: reduce.counts(rows) == reduce.lengths(rows)
        )

    def argsort(self, axis: _Axis = -1, *, descending: bool = False) -> Any:
        """Return the indices, for `take_along_axis`, that sort each row. None sorts all values.

        Equal items keep their order, and NaN comes last in either direction.

        Examples
        --------
        >>> ndsift.asragged([[3, 1, 4], [], [5, 5]]).argsort(descending=True)
        Ragged([[2, 0, 1], [], [0, 1]], dtype=int64)
        """
        return self._wrap(sort(stored(self), axis, descending, indices=True))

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
            The padding, which must fit the dtype. Strings of a fixed width are widened to hold it.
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
