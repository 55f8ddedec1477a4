"""Stable sorts within rows."""

from typing import Any

from ..._ragged_layout import Layout
from ..._types import INT64_MAX
from ..array import wrap
from ..reduce import rows_along
from .top_k import argsort_rows, best_of_rows


def sort(layout: Layout, axis: Any, descending: bool, *, indices: bool) -> Any:
    rows = rows_along(layout, axis)
    found = (
        argsort_rows(rows, descending) if indices else best_of_rows(rows, INT64_MAX, descending)[0]
    )
    return found.values if axis is None else wrap(found)
