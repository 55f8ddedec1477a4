"""pandas series, indexes and extension arrays."""

from typing import Any

import numpy as np
import pandas as pd

from .. import _core
from .._ragged_layout import Layout
from .._types import Array
from . import nulls
from .columns import Column, Kind, Request, kind_of_dtype, leaf

_TIMED = pd.DatetimeTZDtype | pd.PeriodDtype
_WITH_NAN = _TIMED | pd.SparseDtype


def objects(value: Any) -> list[Any]:
    """Return a column of objects, with None for each spelling of a missing one."""
    return list(np.where(np.asarray(pd.isna(value)), np.array(None), np.asarray(value)))


def _items(array: Any, request: Request) -> Array:
    dtype = array.dtype
    if isinstance(dtype, pd.CategoricalDtype) and request.purpose == "order":
        return np.asarray(array.codes)
    if isinstance(dtype, pd.DatetimeTZDtype) and request.purpose == "order":
        return np.asarray(array.tz_convert(None))
    if isinstance(dtype, pd.PeriodDtype) and request.purpose == "order":
        return np.asarray(array.asi8).view("m8[s]")  # which has the same NaT
    # Another package's dtype may drop its meaning in a conversion, but not in its own scalars.
    if not type(dtype).__module__.startswith(("pandas", "numpy")):
        return np.fromiter(array, object, len(array))
    return np.asarray(array, getattr(dtype, "numpy_dtype", None))


def _kind(array: Any) -> Kind:
    if isinstance(array, np.ndarray):
        return kind_of_dtype(array.dtype)
    if isinstance(array, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray):
        return "numbers"
    if isinstance(array.dtype, pd.DatetimeTZDtype):
        return "zoned times"
    return "categories" if isinstance(array, pd.Categorical) else "other"


class PandasColumn(Column):
    def __init__(self, value: Any) -> None:
        is_numpy = isinstance(value.dtype, np.dtype) or type(value) is pd.arrays.NumpyExtensionArray
        self.source = value
        array: Any = getattr(value, "values" if is_numpy else "array", value)
        self._array: Any = np.asarray(array) if is_numpy else array
        self._arrow: Column | None = None
        if isinstance(self._array, pd.arrays.ArrowExtensionArray):
            from .arrow import ArrowColumn

            self._arrow = ArrowColumn(self._array.__arrow_array__())
        self.kind = self._arrow.kind if self._arrow else _kind(self._array)
        self.has_nat = not self._arrow
        self.nan_is_null = is_numpy or isinstance(value.dtype, _WITH_NAN)

    def read(self, request: Request) -> Layout:
        array = self._array
        # pandas' own strings give objects, whether or not Arrow stores them.
        if self._arrow and (isinstance(array.dtype, pd.ArrowDtype) or request.purpose == "order"):
            return self._arrow.read(request)
        if not (self.has_nulls() or (array.dtype == object and request.purpose == "order")):
            return leaf(_items(array, request))
        if (valid := ~np.asarray(pd.isna(array))).all():
            return leaf(array)
        return leaf(nulls.filled(_items(array[valid], request), valid, request))

    def has_nulls(self) -> bool:
        """NaN and NaT are values where they are NumPy's, and so is any object."""
        dtype = self._array.dtype
        if self._arrow:
            return self._arrow.has_nulls()
        if isinstance(dtype, np.dtype | _TIMED):
            return False
        is_sparse = isinstance(dtype, pd.SparseDtype) and dtype.fill_value is not pd.NA
        return not (is_sparse and dtype.kind in "fcMm") and bool(self._array.isna().any())

    def valid(self) -> Array:
        return self._arrow.valid() if self._arrow else ~np.asarray(pd.isna(self._array))

    def split_nulls(self) -> tuple[Any, Any]:
        if self._arrow:
            return self._arrow.split_nulls()
        dtype = self._array.dtype.numpy_dtype
        return self._array.to_numpy(dtype, na_value=dtype.type(0)), ~self._array.isna()

    def take(self, positions: Array) -> Column:
        if self._arrow:
            return self._like(self._arrow.take(positions))
        return PandasColumn(self._array.take(positions))

    def _like(self, found: Column) -> Column:
        """Give what Arrow found the dtype of pandas' own strings, if the column has that."""
        dtype = self._array.dtype
        is_arrows = isinstance(dtype, pd.ArrowDtype)
        return found if is_arrows else PandasColumn(dtype.__from_arrow__(found.source))

    def bits(self) -> _core.Bits | None:
        return self._arrow.bits() if self._arrow else None

    def encoded(self) -> tuple[Array, Column]:
        if self._arrow:
            codes, values = self._arrow.encoded()
            return codes, self._like(values)
        if isinstance(self._array, pd.Categorical):
            return self._array.codes, PandasColumn(self._array.categories)
        codes, values = pd.factorize(self._array)
        return codes, PandasColumn(values)

    def distinct(self) -> Column:
        if self._arrow:
            return self._like(self._arrow.distinct())
        return PandasColumn(pd.unique(self._array))

    def order(self) -> Array:
        if self._arrow:
            return self._arrow.order()
        if pd.api.types.infer_dtype(self._array) == "string":  # the same order, and far sooner
            texts = np.asarray(self._array).tolist()
            return np.array(sorted(range(len(texts)), key=texts.__getitem__), np.int64)
        # As a group-by does, and unlike `argsort`, this puts numbers before text.
        return np.argsort(pd.factorize(self._array, sort=True)[0])

    def aggregate(self, cells: Array, op: str) -> tuple[Array, Column]:
        if self._arrow and (op != "sum" or isinstance(self._array.dtype, pd.ArrowDtype)):
            cells, found = self._arrow.aggregate(cells, op)
            return cells, self._like(found)
        # pandas cannot compare objects with the NaN that stands for a missing one.
        valid = self.valid()
        series = pd.Series(self._array[valid], dtype=self._array.dtype, copy=False)
        answer = series.groupby(cells[valid], sort=False).agg(op)
        return np.asarray(answer.index), PandasColumn(answer)

    def items(self, name: str) -> Array:
        if self._arrow and isinstance(self._array.dtype, pd.ArrowDtype):
            return self._arrow.items(name)
        return _items(self._array, Request(name))

    def is_timed(self) -> bool:
        return self.kind == "zoned times" or isinstance(self._array.dtype, _TIMED)

    def from_times(self, times: Array) -> Column:
        dtype = self._array.dtype
        if self._arrow:
            return self._arrow.from_times(times)
        if isinstance(dtype, pd.PeriodDtype):
            return PandasColumn(pd.arrays.PeriodArray(times.view(np.int64), dtype))
        return PandasColumn(pd.DatetimeIndex(times, tz="UTC").tz_convert(dtype.tz))
