"""Bools that are already packed to one bit each."""

import sys
from typing import Any

from .. import _core
from .._types import Packed
from .libraries import is_instance, is_pandas


def packed(value: Any) -> _core.Bits | None:
    """Return the bits of a `Mask`, or of a bool column with no nulls. Anything else gives None."""
    if isinstance(value, Packed):
        return value._bits
    if is_instance(value, "polars", "Series"):
        usable = str(value.dtype) == "Boolean" and len(value) and not value.has_nulls()
        return _core.bits_from_arrow(value.rechunk().__arrow_c_stream__()) if usable else None
    if is_pandas(value) and is_instance(value.dtype, "pandas", "ArrowDtype"):
        value = getattr(value, "array", value).__arrow_array__()
    if not (
        is_instance(value, "pyarrow", "Array") or is_instance(value, "pyarrow", "ChunkedArray")
    ):
        return None
    pa = sys.modules["pyarrow"]
    if value.type != pa.bool_() or value.null_count or not len(value):
        return None
    chunks = getattr(value, "chunks", [value])
    whole = chunks if len(chunks) == 1 else [pa.concat_arrays(chunks)]
    return _core.bits_from_arrow(pa.chunked_array(whole).__arrow_c_stream__())
