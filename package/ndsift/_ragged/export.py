"""A layout as an Arrow or an Awkward array."""

import math
from typing import Any

import numpy as np

from .._checks.dtypes import native
from .._ragged_layout import Layout
from .._types import Array


def _arrow_values(values: Array) -> Any:
    import pyarrow as pa

    if values.ndim > 1:
        rows, length, *inner = values.shape
        items = _arrow_values(values.reshape(math.prod(values.shape[:2]), *inner))
        return pa.Array.from_buffers(pa.list_(items.type, length), rows, [None], children=[items])
    if (names := values.dtype.names) is not None:
        fields = [_arrow_values(values[field]) for field in names]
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
    cast = times.astype(f"{kind}8[{unit}]", copy=False)
    known = ~np.isnat(times)
    fits = cast is times or (cast.astype(times.dtype) == times)[known].all()
    if not fits or (unit == "D" and (abs(cast[known].view(np.int64)) >= 2**31).any()):
        raise OverflowError(f"a time of dtype {times.dtype} is too far off for Arrow")
    return cast


def to_arrow(layout: Layout) -> Any:
    import pyarrow as pa

    array = _arrow_values(layout.values)
    for offsets in reversed(layout.levels):
        lists = pa.ListArray if offsets.itemsize == 4 else pa.LargeListArray
        array = lists.from_arrays(pa.array(offsets), array)
    return array


def _awkward_values(values: Array) -> Any:
    import awkward as ak

    if values.ndim > 1:
        rows, length, *inner = values.shape
        items = _awkward_values(values.reshape(math.prod(values.shape[:2]), *inner))
        return ak.contents.RegularArray(items, length, rows)
    if values.dtype.names is not None:
        fields = [_awkward_values(values[field]) for field in values.dtype.names]
        return ak.contents.RecordArray(fields, list(values.dtype.names), len(values))
    if values.dtype.hasobject:
        return ak.from_iter(values.tolist(), highlevel=False)
    if values.dtype.kind in "SU":
        values = np.ascontiguousarray(values)
    return ak.from_numpy(native(values), highlevel=False)


def to_awkward(layout: Layout) -> Any:
    import awkward as ak

    content = _awkward_values(layout.values)
    for offsets in reversed(layout.levels):
        content = ak.contents.ListOffsetArray(ak.index.Index(offsets), content)
    return ak.Array(content)
