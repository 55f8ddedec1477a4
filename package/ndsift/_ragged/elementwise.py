"""Ufuncs and assignment, which hand NumPy the items of broadcast operands."""

from typing import Any

import numpy as np

from .. import _core
from .._ragged_layout import Layout, checked, deepened, require_same_rows
from .._types import Array
from .broadcast import broadcast


def _items_of_target(target: Layout, rows: Layout, name: str) -> Array:
    target = checked(target)
    if target.depth != rows.depth:
        raise ValueError(f"{name} has {target.depth} ragged dimensions, not {rows.depth}")
    require_same_rows(rows, target, rows.depth, ("the result", name))
    return target.values


def pooled_if_large(size: int, function: Any, /, *args: Any, **keywords: Any) -> Any:
    """Have NumPy make a large result in memory that is reused, which spares it fresh pages."""
    return (
        _core.pooled(function, *args, **keywords) if size >= 2**17 else function(*args, **keywords)
    )


def apply(ufunc: np.ufunc, inputs: list[Any], outs: list[Layout], keywords: Any) -> list[Layout]:
    """Each input is a layout or a Python scalar."""
    names = {k: f"operand {k}" for k, each in enumerate(inputs) if type(each) is Layout}
    rows, operands = broadcast({name: inputs[k] for k, name in names.items()})
    flat = list(inputs)
    for k, operand in zip(names, operands, strict=True):
        flat[k] = operand.items(range(len(rows.values)))
    if outs:
        keywords["out"] = tuple(_items_of_target(out, rows, "out") for out in outs)
    results = pooled_if_large(rows.values.size, ufunc, *flat, **keywords)
    return [rows.with_values(each) for each in (results if ufunc.nout > 1 else [results])]


def assign(target: Layout, values: Any) -> None:
    """``values`` is a layout or a Python scalar."""
    if type(values) is not Layout:
        checked(target).values[...] = values
        return
    if values.ndim > target.ndim:
        raise ValueError(f"values has {values.ndim} dimensions, but the target has {target.ndim}")
    target = checked(target)
    rows, (_, source) = broadcast({"the target": target, "values": values})
    # Nested lists are ragged even on the target's uniform axes.
    shape = _items_of_target(deepened(target, rows.depth), rows, "the target").shape
    items = np.broadcast_to(source.items(range(len(rows.values))), shape)
    target.values[...] = items.reshape(target.values.shape)
