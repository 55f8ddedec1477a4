"""Awkward arrays."""

from typing import Any

import numpy as np

from .._nest import Nest
from .columns import in_rows, in_uniform_rows, leaf, nulls_error, records


def _is_string(layout: Any) -> bool:
    return layout.parameter("__array__") in ("string", "bytestring")


def has_lists(layout: Any) -> bool:
    while layout.is_option or layout.is_indexed or layout.is_regular:
        layout = layout.content
    return layout.is_list and not _is_string(layout)


def read(layout: Any, name: str) -> Nest:
    # Packing trims what is not visible, and copies only what is not yet in order.
    layout = layout.to_packed(recursive=False)
    if layout.is_option or layout.is_indexed:
        if (present := layout.project()).length != layout.length:
            raise nulls_error(name)
        return read(present, name)
    if layout.is_union:
        raise TypeError(f"{name} holds a union of types, which NumPy cannot represent")
    if _is_string(layout):
        is_text = layout.parameter("__array__") == "string"
        return leaf(np.array(layout.to_list(), np.dtypes.StringDType() if is_text else object))
    if layout.is_record:
        return records([(each, layout[each]) for each in layout.fields], layout.length, name, read)
    if layout.is_regular:
        return in_uniform_rows(read(layout.content, name), layout.length, layout.size)
    if layout.is_list:
        offsets = np.asarray(layout.offsets)
        signed = offsets.astype(np.int64) if offsets.dtype.kind == "u" else offsets
        return in_rows(read(layout.content, name), signed)
    return leaf(np.zeros(0) if layout.is_unknown else np.asarray(layout.data))
