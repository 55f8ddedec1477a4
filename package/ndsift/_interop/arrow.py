"""Arrow columns. pyarrow's own conversion turns nested nulls into NaN, and drops time zones."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._nest import Nest, checked, joined_levels, offsets_of_lengths
from .columns import in_rows, in_uniform_rows, leaf, nulls_error, records


def _read(array: Any, name: str) -> Nest:
    kind = array.type
    if array.null_count:
        raise nulls_error(name)
    if isinstance(array, pa.DictionaryArray):
        return _read(array.dictionary_decode(), name)
    if isinstance(array, pa.RunEndEncodedArray):
        return _read(pc.run_end_decode(array), name)
    if isinstance(array, pa.ExtensionArray):
        return _read(array.storage, name)
    if isinstance(kind, pa.MapType) or pa.types.is_union(kind) or getattr(kind, "tz", None):
        raise TypeError(f"{name} holds {kind}, which NumPy cannot represent; cast it first")
    if isinstance(kind, pa.ListType | pa.LargeListType):
        offsets = array.offsets.to_numpy() if len(array) else np.zeros(1, np.int32)
        return in_rows(_read(array.flatten(), name), offsets - offsets[0])
    if isinstance(kind, pa.ListViewType | pa.LargeListViewType):
        return in_rows(_read(array.flatten(), name), offsets_of_lengths(array.sizes.to_numpy()))
    if isinstance(kind, pa.FixedSizeListType):
        return in_uniform_rows(_read(array.flatten(), name), len(array), kind.list_size)
    if isinstance(kind, pa.StructType):
        fields = [(field.name, array.field(k)) for k, field in enumerate(kind)]
        return records(fields, len(array), name, _read)
    values = np.zeros(0) if pa.types.is_null(kind) else array.to_numpy(zero_copy_only=False)
    is_text = kind in (pa.string(), pa.large_string(), pa.string_view())
    return leaf(values.astype(np.dtypes.StringDType()) if is_text else values)


def read(column: Any, name: str) -> Nest:
    chunks = getattr(column, "chunks", [column]) or [pa.nulls(0, column.type)]
    nests = [checked(_read(chunk, name)) for chunk in chunks]
    if len(nests) == 1:
        return nests[0]
    return Nest(joined_levels(nests), np.concatenate([x.values for x in nests]), nests[0].narrow)
