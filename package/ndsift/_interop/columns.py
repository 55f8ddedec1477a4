"""What each library is asked about its columns, and the pieces from which it builds a layout."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from .. import _core
from .._ragged_layout import Layout, offsets_of_lengths, uniform_offsets
from .._types import ABSENT, Array, DType

# What matters of an argument: its values, their order, where they are nonzero (with a null bool as
# false, or as an error in a condition), a few of them, the positions that they name, or it as one
# value of any type.
Purpose = Literal["values", "order", "truth", "condition", "picks", "positions", "anything"]

# What a column holds. Bools count as numbers. Text, bytes and decimals are "other", and an "opaque"
# type, such as a record or an object, is one that its library cannot compare.
Kind = Literal[
    "numbers", "dates", "times", "zoned times", "durations", "categories", "other", "opaque",
    "lists", "untyped",
]  # fmt: skip
Operator = Callable[[Any, Any], Any]
_NUMPY_KINDS: dict[str, Kind] = {
    "M": "times",
    "m": "durations",
    **dict.fromkeys("biufc", "numbers"),
}


def kind_of_dtype(dtype: DType) -> Kind:
    return _NUMPY_KINDS.get(dtype.kind, "other")


class Request(NamedTuple):
    name: str
    purpose: Purpose = "values"
    fill: Any = ABSENT  # what a null item stands for
    # How many of the best items need keys in their true order, and whether the best is the largest.
    best: tuple[int, bool] | None = None

    def require_fill(self) -> None:
        if self.fill is ABSENT:
            raise TypeError(
                f"{self.name} has nulls; fill or drop them first, or read rows with "
                "asragged(..., fill_value=value)"
            )

    def unreadable(self, kind: object, advice: str = "cast it first") -> TypeError:
        return TypeError(f"{self.name} holds {kind}, which NumPy cannot represent; {advice}")


class Column(Protocol):
    """A column of pandas, Polars or Arrow, whose methods leave the work to that library."""

    source: Any  # the library's own object
    kind: Kind
    has_nat: bool = False  # whether the least int64 is NaT among its times, as in NumPy
    nan_is_null: bool = False  # whether its group-by passes over NaN and NaT in every op

    def size(self) -> int:
        return len(self.source)

    def read(self, request: Request) -> Layout: ...
    def has_nulls(self) -> bool: ...
    def valid(self) -> Array:
        """Return bools that are false for each item that its library counts as missing."""

    def take(self, positions: Array) -> "Column": ...
    def split_nulls(self) -> tuple[Any, Any]:
        """Return numbers or times with zero for each null, and bools that say which are valid."""

    def bits(self) -> _core.Bits | None:
        """Return bools that are stored as bits, with false for each null. Others give None."""

    def encoded(self) -> tuple[Array, "Column"]:
        """Return a code for each item, or -1 for a null, and the values that they stand for.

        The values are distinct and all used, unless they are declared categories.
        """

    def distinct(self) -> "Column":
        """Return each value once, and a null too, in the order of their first appearance."""

    def order(self) -> Array:
        """Return the positions that sort distinct values with no nulls."""

    def aggregate(self, cells: Array, op: str) -> tuple[Array, "Column"]:
        """Group by int64 ``cells``. Return those that occur, and their sum, mean, min or max."""

    def items(self, name: str) -> Array:
        """Convert a result that has no nulls."""
        return self.read(Request(name)).values

    def is_timed(self) -> bool:
        """Whether its items are objects in NumPy, but their order is read as NumPy's times."""
        return self.kind == "zoned times"

    def from_times(self, times: Array) -> "Column":
        """Return the items for such times."""

    def compare(self, operator: Operator, other: Any) -> Any:
        return operator(self.source, other)


def leaf(values: Array) -> Layout:
    return Layout((), values, narrow=True)


def in_rows(inner: Layout, offsets: Array) -> Layout:
    return Layout((offsets, *inner.levels), inner.values, inner.narrow and offsets.itemsize == 4)


def in_uniform_rows(inner: Layout, rows: int, length: int) -> Layout:
    if inner.levels:
        return inner.grouped_by(uniform_offsets(rows, length))
    return inner.with_values(inner.values.reshape(rows, length, *inner.values.shape[1:]))


def with_empty_rows(present: Layout, valid: Array) -> Layout:
    """Put an empty row wherever an entry is not valid."""
    lengths = np.zeros(len(valid), np.int64)
    lengths[valid] = np.diff(present.levels[0])
    return present.from_axis(1).grouped_by(offsets_of_lengths(lengths))


def records(
    fields: list[tuple[str, Any]], count: int, request: Request, read: Callable[..., Layout]
) -> Layout:
    names = [name for name, _ in fields]
    if len(set(names)) < len(names):
        raise TypeError(f"{request.name} has fields of the same name; rename them first")
    fills = request.fill if type(request.fill) is tuple else (request.fill,) * len(names)
    if len(fills) != len(names):
        raise ValueError(f"fill_value = {request.fill!r} does not fit the fields {names}")
    columns = []
    for (name, field), fill in zip(fields, fills, strict=True):
        layout = read(field, Request(f"field {name!r} of {request.name}", fill=fill))
        if layout.levels:
            raise TypeError(
                f"{request.name} holds records with the fields {', '.join(map(repr, names))}, and "
                f"{name!r} holds lists; pick one field, as with [{name!r}] in Awkward, "
                f".struct.field({name!r}) in Polars and pandas, or .field({name!r}) in Arrow"
            )
        # A structured dtype cannot hold StringDType.
        columns.append(layout.values.astype(object) if layout.dtype.kind == "T" else layout.values)
    formats = [(column.dtype, column.shape[1:]) for column in columns]
    values = _core.empty((count,), np.dtype({"names": names, "formats": formats}))
    for name, column in zip(names, columns, strict=True):
        values[name] = column
    return leaf(values)
