"""Awkward arrays."""

from typing import Any

import numpy as np

from .._nest import Nest, checked, deepened
from . import columns
from .columns import Request


def _is_string(layout: Any) -> bool:
    return layout.parameter("__array__") in ("string", "bytestring")


def has_lists(layout: Any) -> bool:
    while not _is_string(layout) and (layout.is_option or layout.is_indexed or layout.is_regular):
        layout = layout.content
    return layout.is_list and not _is_string(layout)


def _read_optional(layout: Any, request: Request) -> Nest:
    present = layout.project()
    if present.length == layout.length:
        return read(present, request)
    request.allow_nulls()
    valid, nest = np.asarray(layout.mask_as_bool(valid_when=True)), read(present, request)
    if nest.ndim > 1:
        return columns.with_empty_rows(deepened(checked(nest), 1), valid)
    return columns.with_fills(nest.values, valid, request, not present.is_unknown)


def read(layout: Any, request: Request) -> Nest:
    if layout.is_option:
        return _read_optional(layout, request)
    if layout.is_indexed:
        return read(layout.project(), request)
    if layout.is_union:
        raise request.unreadable("a union of types", "split it by type first")
    if _is_string(layout):
        is_text = layout.parameter("__array__") == "string"
        return columns.leaf(
            np.array(layout.to_list(), np.dtypes.StringDType() if is_text else object)
        )
    if layout.is_record:
        fields = [(each, layout[each]) for each in layout.fields]
        return columns.records(fields, layout.length, request, read)
    if layout.is_list:
        # Packing trims what is not visible, and copies only what is not yet in order.
        layout = layout.to_packed(recursive=False)
        inner = read(layout.content, request)
        if layout.is_regular:
            return columns.in_uniform_rows(inner, layout.length, layout.size)
        offsets = np.asarray(layout.offsets)
        return columns.in_rows(
            inner, offsets.astype(np.int64) if offsets.dtype.kind == "u" else offsets
        )
    return columns.leaf(np.zeros(0) if layout.is_unknown else np.asarray(layout.data))
