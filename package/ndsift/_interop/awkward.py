"""Awkward arrays."""

from typing import Any

import numpy as np

from .._ragged_layout import Layout, checked, deepened
from . import columns, nulls
from .columns import Request


def _is_string(node: Any) -> bool:
    return node.parameter("__array__") in ("string", "bytestring")


def has_lists(node: Any) -> bool:
    while not _is_string(node) and (node.is_option or node.is_indexed or node.is_regular):
        node = node.content
    return node.is_list and not _is_string(node)


def _read_optional(node: Any, request: Request) -> Layout:
    present = node.project()
    if present.length == node.length:
        return read(present, request)
    request.require_fill()
    valid, layout = np.asarray(node.mask_as_bool(valid_when=True)), read(present, request)
    if layout.ndim > 1:
        return columns.with_empty_rows(deepened(checked(layout), 1), valid)
    return columns.leaf(nulls.filled(layout.values, valid, request, not present.is_unknown))


def read(node: Any, request: Request) -> Layout:
    if node.is_option:
        return _read_optional(node, request)
    if node.is_indexed:
        return read(node.project(), request)
    if node.is_union:
        raise request.unreadable("a union of types", "split it by type first")
    if _is_string(node):
        is_text = node.parameter("__array__") == "string"
        return columns.leaf(
            np.array(node.to_list(), np.dtypes.StringDType() if is_text else object)
        )
    if node.is_record:
        fields = [(each, node[each]) for each in node.fields]
        return columns.records(fields, node.length, request, read)
    if node.is_list:
        # Packing trims what is not visible, and copies only what is not yet in order.
        node = node.to_packed(recursive=False)
        inner = read(node.content, request)
        if node.is_regular:
            return columns.in_uniform_rows(inner, node.length, node.size)
        offsets = np.asarray(node.offsets)
        return columns.in_rows(
            inner, offsets.astype(np.int64) if offsets.dtype.kind == "u" else offsets
        )
    return columns.leaf(np.zeros(0) if node.is_unknown else np.asarray(node.data))
