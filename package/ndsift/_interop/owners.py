"""Finding the library that owns a column."""

import weakref
from typing import Any

import numpy as np

from .columns import Column
from .libraries import (
    has_pyarrow,
    is_column,
    is_instance,
    is_masked,
    is_pandas,
    is_xarray,
    offers_arrow,
)

# An Arrow producer may allow only one export. So what it exported is found here, by the producer's
# id, for as long as a call holds the `Column`, which in turn holds the producer.
_EXPORTED: weakref.WeakValueDictionary[int, Column] = weakref.WeakValueDictionary()


def column_of(value: Any) -> Column | None:
    """Return a column of pandas, Polars or Arrow, and None for anything else."""
    if is_pandas(value):
        from .pandas import PandasColumn

        return PandasColumn(value)
    if is_instance(value, "polars", "Series"):
        from .polars import PolarsColumn

        return PolarsColumn(value)
    is_table = hasattr(type(value), "columns") or is_instance(value, "pyarrow", "RecordBatchReader")
    if is_table or not (offers_arrow(value) and has_pyarrow()):
        return None
    if (column := _EXPORTED.get(id(value))) is None:
        from .arrow import ArrowColumn

        column = _EXPORTED[id(value)] = ArrowColumn(value)
    return column


def kind_of(value: Any) -> str | None:
    return column.kind if (column := column_of(value)) else None


def exported(value: Any) -> Any:
    """Return an Arrow producer's data in a form that can be read again, and else ``value``."""
    return column.source if offers_arrow(value) and (column := column_of(value)) else value


def has_masked_items(value: Any) -> bool:
    return is_masked(value) and bool(np.count_nonzero(value.mask))


def skips_nan(value: Any) -> bool:
    """Whether its library passes over NaN, or over nulls, when it looks for an extreme."""
    return is_column(value) or is_xarray(value) or has_masked_items(value)
