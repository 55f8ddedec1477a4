"""Awkward arrays, in and out."""

import math
from typing import Any

import numpy as np

from .._arguments.inputs import is_instance
from .._types import Array
from . import foreign
from .nest import Nest


def has_lists(value: Any) -> bool:
    return is_instance(value, "awkward", "Array") and not value.layout.purelist_isregular


def _read_layout(layout: Any, name: str) -> Nest:
    if layout.is_option:
        present = layout.project()
        if present.length != layout.length:
            raise foreign.nulls_error(name)
        return _read_layout(present.to_packed(), name)
    if layout.is_indexed:
        return _read_layout(layout.project().to_packed(), name)
    if layout.is_union:
        raise TypeError(f"{name} holds a union of types, which NumPy cannot represent")
    if layout.parameter("__array__") in ("string", "bytestring"):
        is_text = layout.parameter("__array__") == "string"
        return foreign.leaf(
            np.array(layout.to_list(), np.dtypes.StringDType() if is_text else object)
        )
    if layout.is_record:
        fields = {field: _read_layout(layout[field], name) for field in layout.fields}
        return foreign.records(fields, layout.length, name)
    if layout.is_regular:
        return foreign.in_uniform_rows(
            _read_layout(layout.content, name), layout.length, layout.size
        )
    if layout.is_list:
        offsets = np.asarray(layout.offsets)
        offsets = offsets.astype(np.int64) if offsets.dtype.kind == "u" else offsets
        return foreign.in_rows(_read_layout(layout.content, name), offsets)
    return foreign.leaf(np.zeros(0) if layout.is_unknown else np.asarray(layout.data))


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
        columns = [_export_values(values[field]) for field in values.dtype.names]
        return ak.contents.RecordArray(columns, list(values.dtype.names), len(values))
    if values.dtype.hasobject:
        return ak.from_iter(values.tolist(), highlevel=False)
    return ak.from_numpy(foreign.native(values), highlevel=False)


def export(nest: Nest) -> Any:
    import awkward as ak

    layout = _export_values(nest.values)
    for offsets in reversed(nest.levels):
        layout = ak.contents.ListOffsetArray(ak.index.Index(offsets), layout)
    return ak.Array(layout)
