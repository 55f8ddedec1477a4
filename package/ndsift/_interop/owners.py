"""Finding the library that owns a column."""

import functools
import importlib
import weakref
from typing import Any

import numpy as np

from .columns import Column
from .libraries import has_pyarrow, is_masked, offers_arrow, origin_of

# An Arrow producer may allow only one export. So what it exported is found here, by the producer's
# id, for as long as a call holds the `Column`, which in turn holds the producer.
_EXPORTED: weakref.WeakValueDictionary[int, Column] = weakref.WeakValueDictionary()


@functools.cache
def _column_class(library: str) -> Any:
    """Each is imported on first use, since it imports its library."""
    return getattr(importlib.import_module(f".{library}", __package__), f"{library.title()}Column")


def column_of(value: Any) -> Column | None:
    """Return a column of pandas, Polars or Arrow, and None for anything else.

    A `Column` is returned as it is, so one can be read in the place of its source.
    """
    column: Column | None
    library, offers_arrow, _ = origin_of(value)
    if library == "column":
        column = value
    elif library in ("pandas", "polars"):
        column = _column_class(library)(value)
    elif not offers_arrow or library == "table" or hasattr(type(value), "columns"):
        column = None
    elif (column := _EXPORTED.get(id(value))) is None and has_pyarrow():
        column = _EXPORTED[id(value)] = _column_class("arrow")(value)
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
    library, _, is_column = origin_of(value)
    return is_column or library == "xarray" or (library == "masked" and has_masked_items(value))
