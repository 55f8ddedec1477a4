"""Assignment to a ragged array. Values are read as NumPy reads them, and they must fit."""

from itertools import chain
from typing import Any

import numpy as np

from .. import _core
from .._backend import objects
from .._checks.targets import apart_from
from .._interop import nested
from .._interop.items import as_items
from .._interop.libraries import is_instance
from .._interop.owners import exported
from .._ops.put import put_along_axis
from .._ragged_layout import Layout, checked, deepened, require_same_rows
from .._types import INT64, SEQUENCES, Array, DType
from .broadcast import broadcast
from .spans import checked_with_mask, expand, mask_rows
from .storage import Storage, operand


def note_write(values: Any) -> None:
    """If a tensor owns the memory, tell torch, so that a backward pass that saved it raises."""
    while isinstance(values, np.ndarray):
        values = values.base
    if is_instance(values, "torch", "Tensor"):
        from .._interop.tensors import begin_write

        begin_write(values, "the tensor that holds the values")


def items_of_target(target: Layout, rows: Layout, name: str) -> Array:
    target = checked(target)
    if target.depth != rows.depth:
        raise ValueError(f"{name} has {target.depth} ragged dimensions, not {rows.depth}")
    require_same_rows(rows, target, rows.depth, ("the result", name))
    return target.values


def read_values(values: Any, dtype: DType, ndim: int, dense_ndim: int) -> Layout:
    """Read what is assigned to ``ndim`` axes. Lists nested deeper than ``dense_ndim`` are ragged.

    The dtype comes first: among records a tuple is one item, and among objects so is any list that
    lies deeper than the axes.
    """
    lists, entries = list if dtype.names else SEQUENCES, values
    levels: list[Array] = []
    if isinstance(values, lists):
        while len(levels) + 1 < ndim and entries and all(isinstance(x, lists) for x in entries):
            levels.append(_core.offsets_of_lengths(np.fromiter(map(len, entries), INT64)))
            entries = list(chain.from_iterable(entries))
        if len(levels) + 1 < ndim and any(getattr(each, "ndim", 0) for each in entries):
            inner = operand(entries, "values")  # the rows are arrays
            levels, entries = [*levels, *inner.levels], inner.values
        elif levels and len(levels) < dense_ndim:
            levels, entries = [], values
        elif dtype.kind == "O":
            entries = np.fromiter(entries, object)
    elif isinstance(values, Storage) or nested.is_foreign(entries := exported(values)):
        layout = checked(operand(entries, "values"))
        levels, entries = list(layout.levels), layout.values
    return Layout(tuple(levels), as_items(entries, dtype, "values"))


def broadcast_items(source: Layout, target: Layout) -> Array:
    """Return items that broadcast to those of a checked target, whose rows may not stretch."""
    if source.ndim > target.ndim:
        raise ValueError(f"values has {source.ndim} dimensions, but the target has {target.ndim}")
    if source.ndim == 0 or not (source.levels or target.levels):
        return source.values
    rows, (_, aligned) = broadcast({"the target": target, "values": source})
    # Nested lists are ragged even on the target's uniform axes.
    shape = items_of_target(deepened(target, rows.depth), rows, "the target").shape
    items = np.broadcast_to(aligned.items(range(len(rows.values))), shape)
    return items.reshape(target.values.shape)


def assign(target: Layout, values: Any) -> None:
    """Write all of a ragged view."""
    target = checked(target)
    source = read_values(values, target.dtype, target.ndim, target.values.ndim)
    _write(target.values, (slice(None),), broadcast_items(source, target))


def _write(target: Array, key: tuple[Any, ...], items: Array) -> None:
    """NumPy copies some records as bytes, which overwrites the fields that a view leaves out."""
    note_write(target)
    if target.dtype.kind == "O":
        target[(*key, ...)] = items  # without the ellipsis, a 0-d array would itself be stored
    elif not objects.can_index(target):
        put_along_axis(target, objects.numbered(target)[key], items, None)
    elif target.dtype.names is None:
        target[key] = items[()]
    for field in target.dtype.names or ():
        _write(target[field], key, items[field])


def assign_dense(target: Array, key: tuple[Any, ...], values: Any) -> None:
    """Write part of a NumPy array, such as one row."""
    # Any value fits among objects, and only NumPy knows how much of a list makes one item there.
    is_one = target.dtype.kind == "O" and np.ndim(np.broadcast_to(0, target.shape)[key]) == 0
    if is_one or (target.dtype.kind == "O" and isinstance(values, SEQUENCES)):
        target[key] = values
    else:
        _write(target, key, as_items(values, target.dtype, "values"))


def assign_masked(target: Layout, mask: Layout, values: Any) -> None:
    """Write what ``target[mask]`` reads, from values that broadcast to it or to its flat items."""
    target = checked(target)
    _, mask = checked_with_mask(target, mask)
    flags = mask.values
    for offsets in target.levels[mask.depth :]:  # a flag for a whole row holds for each item
        flags = expand(offsets, None, flags, step=0)
    flags = flags.reshape(target.values.shape[: max(mask.ndim - target.depth, 1)])
    # As in NumPy, only a mask that covers the ragged axes takes its values as one flat list.
    flat_ndim = target.values.ndim - flags.ndim + (mask.depth >= target.depth)
    source = read_values(values, target.dtype, target.ndim, flat_ndim)
    items = source.values
    if source.levels or source.ndim > flat_ndim:
        selected = mask_rows(target.with_values(np.broadcast_to(False, target.values.shape)), mask)
        items = broadcast_items(source, selected)
    _write(target.values, (flags,), apart_from(target.values, items))
