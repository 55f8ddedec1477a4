"""What each library's reader is asked for, and the pieces from which it builds a layout."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from .. import _core
from .._ragged_layout import Layout, offsets_of_lengths, uniform_offsets
from .._types import ABSENT, INT64_MAX, Array
from .fitting import fitted_item

# What matters of an argument: its values, their order, where they are nonzero, a few of them, the
# positions that they name, or it as one value of any type.
Purpose = Literal["values", "order", "truth", "picks", "positions", "anything"]


class Request(NamedTuple):
    name: str
    purpose: Purpose = "values"
    fill: Any = ABSENT  # what a null item stands for

    def allow_nulls(self) -> None:
        if self.fill is ABSENT:
            raise TypeError(
                f"{self.name} has nulls; fill or drop them first, or read rows with "
                "asragged(..., fill_value=value)"
            )

    def unreadable(self, kind: object, advice: str = "cast it first") -> TypeError:
        return TypeError(f"{self.name} holds {kind}, which NumPy cannot represent; {advice}")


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


def with_fills(present: Array, valid: Array, request: Request, is_typed: bool = True) -> Layout:
    """Put the fill wherever an item is not valid. Where no item has a type, the fill gives it."""
    if request.purpose == "positions" and present.dtype.kind == "u":  # -1 marks a missing one
        present = np.minimum(present, np.uint64(INT64_MAX)).astype(np.int64)
    dtype = present.dtype
    if not is_typed or dtype.kind in "SU":
        own = np.asarray(request.fill).dtype
        dtype = np.result_type(dtype, own) if own.kind == dtype.kind else dtype if is_typed else own
    values = _core.empty((len(valid), *present.shape[1:]), dtype)
    values[...] = fitted_item(request.fill, dtype, "fill_value")
    values[valid] = present
    return leaf(values)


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
