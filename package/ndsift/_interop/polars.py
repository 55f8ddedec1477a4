"""Polars series."""

import contextlib
from typing import Any

import numpy as np
import polars as pl

from .. import _core
from .._ragged_layout import Layout
from .._types import Array
from . import nulls
from .columns import Column, Kind, Operator, Request, leaf

_KINDS: dict[str, Kind] = {
    "Boolean": "numbers",
    "Date": "dates",
    "Duration": "durations",
    "Categorical": "categories",
    "Enum": "categories",
    "Null": "untyped",
    **dict.fromkeys(["String", "Binary", "Decimal", "Time", "Int128", "UInt128"], "other"),
}


def _parts(dtype: Any) -> list[Any]:
    """Return a dtype and all those inside it."""
    inner = [field.dtype for field in dtype.fields] if isinstance(dtype, pl.Struct) else []
    inner += [dtype.inner] if isinstance(dtype, pl.List | pl.Array) else []
    return [dtype, *(part for each in inner for part in _parts(each))]


def _kind(dtype: Any) -> Kind:
    if isinstance(dtype, pl.Datetime):
        return "zoned times" if dtype.time_zone else "times"
    if isinstance(dtype, pl.List) or (
        isinstance(dtype, pl.Array) and _kind(dtype.inner) == "lists"
    ):
        return "lists"
    return _KINDS.get(type(dtype).__name__, "numbers" if dtype.is_numeric() else "opaque")


class PolarsColumn(Column):
    def __init__(self, series: Any) -> None:
        self.source, self.kind = series, _kind(series.dtype)

    def read(self, request: Request) -> Layout:
        series, parts = self.source, _parts(self.source.dtype)
        if any(str(part) in ("Int128", "UInt128") for part in parts):
            raise request.unreadable(series.dtype)
        # Plain numbers need no pyarrow, and objects would reach it as addresses.
        if self.kind == "numbers" or series.dtype == pl.Object:
            if not series.has_nulls():
                return leaf(np.asarray(series))
            present, valid = np.asarray(series.drop_nulls()), np.asarray(series.is_not_null())
            return leaf(nulls.filled(present, valid, request))
        from . import arrow

        for part in parts:
            if hasattr(part, "ext_name") and part.ext_name() not in arrow.EXTENSIONS:
                raise arrow.unknown_extension(part.ext_name(), request.name)
        return self.as_arrow().read(request)

    def as_arrow(self) -> Column:
        from .arrow import ArrowColumn

        return ArrowColumn(self.source.to_arrow())

    def has_nulls(self) -> bool:
        return bool(self.source.has_nulls())

    def valid(self) -> Array:
        return np.asarray(self.source.is_not_null())

    def split_nulls(self) -> tuple[Any, Any]:
        series = self.source
        return series.fill_null(pl.Series([0]).cast(series.dtype)), series.is_not_null()

    def take(self, positions: Array) -> "PolarsColumn":
        return PolarsColumn(self.source.gather(positions))

    def compare(self, operator: Operator, other: Any) -> Any:
        # A series takes bytes for a list, and lacks some comparisons that an expression has.
        if not isinstance(other, bytes):
            with contextlib.suppress(NotImplementedError, pl.exceptions.ComputeError):
                return operator(self.source, other)
        return pl.select(operator(pl.lit(self.source), pl.lit(other))).to_series()

    def bits(self) -> _core.Bits | None:
        if self.source.dtype != pl.Boolean:
            return None
        return _core.bits_from_arrow(self.source.rechunk().__arrow_c_stream__())

    def encoded(self) -> tuple[Array, Column]:
        from .arrow import ArrowColumn

        # In this form text is not copied.
        return ArrowColumn(self.source.to_arrow(compat_level=pl.CompatLevel.newest())).encoded()

    def distinct(self) -> Column:
        return PolarsColumn(self.source.unique(maintain_order=True))

    def order(self) -> Array:
        return np.asarray(self.source.arg_sort())

    def aggregate(self, cells: Array, op: str) -> tuple[Array, Column]:
        if op == "sum":  # Polars would let a sum of decimals wrap round
            return self.as_arrow().aggregate(cells, op)
        table = pl.DataFrame({"cell": cells, "value": self.source})
        found = table.group_by("cell").agg(getattr(pl.col("value"), op)())
        if found["value"].null_count() == len(found) and self.source.count():
            raise TypeError(f"Polars has no {op} of {self.source.dtype}")
        return np.asarray(found["cell"]), PolarsColumn(found["value"])

    def items(self, name: str) -> Array:
        return self.as_arrow().items(name) if self.is_timed() else Column.items(self, name)

    def from_times(self, times: Array) -> Column:
        model = self.source.clear()
        # Polars gives a datetime for nanoseconds too. That is quicker to make, if it is exact.
        if model.dtype.time_unit == "ns" and not (times.view(np.int64) % 1000).any():
            model, times = model.dt.cast_time_unit("us"), times.view(np.int64) // 1000
        return PolarsColumn(model).as_arrow().from_times(times)
