"""Arrow and Awkward data that has no uneven lists, as NumPy arrays.

Their own conversions turn nested nulls into NaN, and drop time zones.
"""

from typing import Any

import numpy as np

from .._types import Array


def nulls_error(name: str) -> TypeError:
    return TypeError(f"{name} has nulls; fill or drop them first")


def _lists_error(name: str) -> TypeError:
    return TypeError(f"{name} holds lists; pass it to asragged by itself")


def with_row_axis(values: Array, rows: int, length: int) -> Array:
    return values.reshape(rows, length, *values.shape[1:])


def _records(columns: dict[str, Array], count: int) -> Array:
    # A structured dtype cannot hold StringDType.
    columns = {k: a.astype(object) if a.dtype.kind == "T" else a for k, a in columns.items()}
    values = np.empty(count, [(field, a.dtype, a.shape[1:]) for field, a in columns.items()])
    for field, column in columns.items():
        values[field] = column
    return values


def arrow_chunks(column: Any) -> list[Any]:
    """Return one or more arrays, from an Arrow array, a chunked one or a Polars series."""
    import pyarrow as pa

    column = column if isinstance(column, pa.Array | pa.ChunkedArray) else column.to_arrow()
    return getattr(column, "chunks", [column]) or [pa.nulls(0, column.type)]


def plain_arrow(array: Any, name: str) -> Any:
    """Undo the outermost encodings, and refuse the nulls that then show."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if array.null_count:
        raise nulls_error(name)
    if isinstance(array, pa.DictionaryArray):
        return plain_arrow(array.dictionary_decode(), name)
    if isinstance(array, pa.RunEndEncodedArray):
        return plain_arrow(pc.run_end_decode(array), name)
    return plain_arrow(array.storage, name) if isinstance(array, pa.ExtensionArray) else array


def from_arrow(array: Any, name: str) -> Array:
    import pyarrow as pa

    array = plain_arrow(array, name)
    kind = array.type
    if isinstance(kind, pa.MapType) or pa.types.is_union(kind) or getattr(kind, "tz", None):
        raise TypeError(f"{name} holds {kind}, which NumPy cannot represent; cast it first")
    if isinstance(kind, pa.FixedSizeListType):
        return with_row_axis(from_arrow(array.flatten(), name), len(array), kind.list_size)
    if isinstance(kind, pa.StructType):
        columns = {
            field.name: from_arrow(array.field(k), f"field {field.name!r} of {name}")
            for k, field in enumerate(kind)
        }
        if len(columns) < kind.num_fields:
            raise TypeError(f"{name} has fields of the same name; rename them first")
        return _records(columns, len(array))
    if pa.types.is_nested(kind):
        raise _lists_error(name)
    if pa.types.is_null(kind):
        return np.zeros(0)
    values: Array = array.to_numpy(zero_copy_only=False)
    is_text = kind in (pa.string(), pa.large_string(), pa.string_view())
    return values.astype(np.dtypes.StringDType()) if is_text else values


def from_arrow_column(column: Any, name: str) -> Array:
    parts = [from_arrow(chunk, name) for chunk in arrow_chunks(column)]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def from_polars(series: Any, name: str) -> Array:
    kind = series.dtype
    # Plain numbers need no pyarrow, and objects would reach it as addresses.
    if not (kind.is_integer() or kind.is_float() or str(kind) in ("Boolean", "Object")):
        return from_arrow_column(series, name)
    if series.has_nulls():
        raise nulls_error(name)
    return np.asarray(series)


def plain_awkward(layout: Any, name: str) -> Any:
    """Undo a packed layout's outermost indirection, and refuse its nulls."""
    while layout.is_option or layout.is_indexed:
        present = layout.project()
        if present.length != layout.length:
            raise nulls_error(name)
        layout = present.to_packed()
    return layout


def is_awkward_string(layout: Any) -> bool:
    return layout.parameter("__array__") in ("string", "bytestring")


def from_awkward(layout: Any, name: str) -> Array:
    layout = plain_awkward(layout, name)
    if layout.is_union:
        raise TypeError(f"{name} holds a union of types, which NumPy cannot represent")
    if is_awkward_string(layout):
        is_text = layout.parameter("__array__") == "string"
        return np.array(layout.to_list(), np.dtypes.StringDType() if is_text else object)
    if layout.is_record:
        columns = {
            field: from_awkward(layout[field], f"field {field!r} of {name}")
            for field in layout.fields
        }
        return _records(columns, layout.length)
    if layout.is_regular:
        return with_row_axis(from_awkward(layout.content, name), layout.length, layout.size)
    if layout.is_list:
        raise _lists_error(name)
    return np.zeros(0) if layout.is_unknown else np.asarray(layout.data)
