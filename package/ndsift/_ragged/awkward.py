"""Awkward arrays, in and out."""

import math
from typing import Any

import numpy as np

from .._arguments import columns
from .._arguments.dtypes import native
from .._arguments.inputs import is_instance
from .._types import Array
from . import foreign
from .nest import Nest


def _has_lists(layout: Any) -> bool:
    while layout.is_option or layout.is_indexed or layout.is_list:
        if layout.is_list and not layout.is_regular:
            return not columns.is_awkward_string(layout)
        layout = layout.content
    return False


def has_lists(value: Any) -> bool:
    return is_instance(value, "awkward", "Array") and _has_lists(value.layout)


def _read_layout(layout: Any, name: str) -> Nest:
    if not _has_lists(layout):
        return foreign.leaf(columns.from_awkward(layout, name))
    layout = columns.plain_awkward(layout, name)
    inner = _read_layout(layout.content, name)
    if layout.is_regular:
        return foreign.in_uniform_rows(inner, layout.length, layout.size)
    offsets = np.asarray(layout.offsets)
    return foreign.in_rows(
        inner, offsets.astype(np.int64) if offsets.dtype.kind == "u" else offsets
    )


def read(array: Any, name: str) -> Nest:
    # Packing trims what is not visible, and copies only what is not yet in order.
    return _read_layout(array.layout.to_packed(), name)


def _export_values(values: Array) -> Any:
    import awkward as ak

    if values.ndim > 1:
        rows, length, *inner = values.shape
        items = _export_values(values.reshape(math.prod(values.shape[:2]), *inner))
        return ak.contents.RegularArray(items, length, rows)
    if values.dtype.names:
        fields = [_export_values(values[field]) for field in values.dtype.names]
        return ak.contents.RecordArray(fields, list(values.dtype.names), len(values))
    if values.dtype.hasobject:
        return ak.from_iter(values.tolist(), highlevel=False)
    if values.dtype.kind in "SU":
        values = np.ascontiguousarray(values)
    return ak.from_numpy(native(values), highlevel=False)


def export(nest: Nest) -> Any:
    import awkward as ak

    layout = _export_values(nest.values)
    for offsets in reversed(nest.levels):
        layout = ak.contents.ListOffsetArray(ak.index.Index(offsets), layout)
    return ak.Array(layout)
