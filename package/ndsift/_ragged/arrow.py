"""Arrow and Polars list columns, in and out."""

import math
from typing import Any

import numpy as np

from .._arguments import columns
from .._arguments.dtypes import native
from .._arguments.inputs import is_arrow, is_instance
from .._types import Array
from . import foreign
from .nest import Nest, checked, offsets_of_lengths
from .spans import joined_levels


def is_column(value: Any) -> bool:
    return is_arrow(value) or is_instance(value, "polars", "Series")


def has_lists(value: Any) -> bool:
    if is_arrow(value):
        return str(value.type).startswith(("list", "large_list", "fixed_size_list"))
    return is_instance(value, "polars", "Series") and str(value.dtype).startswith("List")


def _read_array(array: Any, name: str) -> Nest:
    import pyarrow as pa

    array = columns.plain_arrow(array, name)
    kind = array.type
    if isinstance(kind, pa.ListType | pa.LargeListType):
        offsets = array.offsets.to_numpy() if len(array) else np.zeros(1, np.int32)
        return foreign.in_rows(_read_array(array.flatten(), name), offsets - offsets[0])
    if isinstance(kind, pa.ListViewType | pa.LargeListViewType):
        offsets = offsets_of_lengths(array.sizes.to_numpy())
        return foreign.in_rows(_read_array(array.flatten(), name), offsets)
    if isinstance(kind, pa.FixedSizeListType):
        return foreign.in_uniform_rows(
            _read_array(array.flatten(), name), len(array), kind.list_size
        )
    return foreign.leaf(columns.from_arrow(array, name))


def read(column: Any, name: str) -> Nest:
    nests = [checked(_read_array(chunk, name)) for chunk in columns.arrow_chunks(column)]
    if len(nests) == 1:
        return nests[0]
    values = np.concatenate([nest.values for nest in nests])
    return Nest(joined_levels(nests), values, nests[0].narrow)


def _export_values(values: Array) -> Any:
    import pyarrow as pa

    if values.ndim > 1:
        rows, length, *inner = values.shape
        items = _export_values(values.reshape(math.prod(values.shape[:2]), *inner))
        return pa.Array.from_buffers(pa.list_(items.type, length), rows, [None], children=[items])
    if values.dtype.names:
        fields = [_export_values(values[field]) for field in values.dtype.names]
        return pa.StructArray.from_arrays(fields, values.dtype.names)
    if values.dtype.kind in "STU":  # pyarrow's own conversion stops at the first NUL
        kind = pa.large_binary() if values.dtype.kind == "S" else pa.large_string()
        return pa.array(values.tolist(), kind)
    return pa.array(np.require(native(values), requirements=["C", "A"]))


def export(nest: Nest) -> Any:
    import pyarrow as pa

    array = _export_values(nest.values)
    for offsets in reversed(nest.levels):
        lists = pa.ListArray if offsets.itemsize == 4 else pa.LargeListArray
        array = lists.from_arrays(pa.array(offsets), array)
    return array
