"""A ragged array as an Arrow or an Awkward array, which is given its offsets."""

import contextlib
from typing import Any

import numpy as np

from .._checks.dtypes import native
from .._interop.fitting import fitted
from .._types import Array
from .storage import Storage


def to_arrow(values: Storage | Array) -> Any:
    import pyarrow as pa

    if isinstance(values, Storage):
        lists = pa.ListArray if values.offsets.itemsize == 4 else pa.LargeListArray
        return lists.from_arrays(pa.array(values.offsets), to_arrow(values.values))
    if values.ndim > 1:
        rows, length, *inner = values.shape
        items = to_arrow(values.reshape(rows * length, *inner))
        return pa.Array.from_buffers(pa.list_(items.type, length), rows, [None], children=[items])
    if (names := values.dtype.names) is not None:
        fields = [to_arrow(values[field]) for field in names]
        kind = pa.struct([(name, each.type) for name, each in zip(names, fields, strict=True)])
        return pa.Array.from_buffers(kind, len(values), [None], children=fields)
    if values.dtype.kind in "STU":  # pyarrow's own conversion stops at the first NUL
        kind = pa.large_binary() if values.dtype.kind == "S" else pa.large_string()
        return pa.array(values.tolist(), kind)
    values = _in_arrow_units(values) if values.dtype.kind in "mM" else values
    try:
        return pa.array(np.require(native(values), requirements=["C", "A"]))
    except pa.ArrowNotImplementedError:
        raise TypeError(f"Arrow has no type for dtype {values.dtype}; cast it first") from None


def _in_arrow_units(times: Array) -> Array:
    """pyarrow drops the multiple in the likes of ``M8[10s]``, and wraps far dates round."""
    unit, kind = np.datetime_data(times.dtype)[0], times.dtype.kind
    if kind == "M" and unit in ("Y", "M", "W", "D"):
        unit = "D"
    elif unit in ("W", "D", "h", "m"):
        unit = "s"
    with contextlib.suppress(ValueError):
        cast = fitted(times, np.dtype(f"{kind}8[{unit}]"), "values")
        if unit != "D" or (abs(cast[~np.isnat(cast)].view(np.int64)) < 2**31).all():
            return cast
    raise OverflowError(f"a time of dtype {times.dtype} is too far off for Arrow")


def to_awkward_content(values: Storage | Array) -> Any:
    import awkward as ak

    if isinstance(values, Storage):
        items = to_awkward_content(values.values)
        return ak.contents.ListOffsetArray(ak.index.Index(values.offsets), items)
    if values.ndim > 1:
        rows, length, *inner = values.shape
        items = to_awkward_content(values.reshape(rows * length, *inner))
        return ak.contents.RegularArray(items, length, rows)
    if values.dtype.names is not None:
        fields = [to_awkward_content(values[field]) for field in values.dtype.names]
        return ak.contents.RecordArray(fields, list(values.dtype.names), len(values))
    if values.dtype.hasobject:
        return ak.from_iter(values.tolist(), highlevel=False)
    if values.dtype.kind in "SU":
        values = np.ascontiguousarray(values)
    return ak.from_numpy(native(values), highlevel=False)
