"""Polars series."""

from typing import Any

import numpy as np
import polars as pl

from .._ragged_layout import Layout
from . import columns
from .columns import Request


def _parts(kind: Any) -> list[Any]:
    """Return a dtype and all those inside it."""
    inner = [field.dtype for field in kind.fields] if isinstance(kind, pl.Struct) else []
    inner += [kind.inner] if isinstance(kind, pl.List | pl.Array) else []
    return [kind, *(part for each in inner for part in _parts(each))]


def has_lists(kind: Any) -> bool:
    return has_lists(kind.inner) if isinstance(kind, pl.Array) else isinstance(kind, pl.List)


def read(series: Any, request: Request) -> Layout:
    kind = series.dtype
    parts = _parts(kind)
    if any(str(part) in ("Int128", "UInt128") for part in parts):
        raise request.unreadable(kind)
    # Plain numbers need no pyarrow, and objects would reach it as addresses.
    if kind.is_integer() or kind.is_float() or kind in (pl.Boolean, pl.Object):
        if not series.has_nulls():
            return columns.leaf(np.asarray(series))
        request.allow_nulls()
        return columns.with_fills(
            np.asarray(series.drop_nulls()), np.asarray(series.is_not_null()), request
        )
    from . import arrow

    for part in parts:
        if hasattr(part, "ext_name") and part.ext_name() not in arrow.EXTENSIONS:
            raise arrow.unknown_extension(part.ext_name(), request)
    return arrow.read(series.to_arrow(), request)
