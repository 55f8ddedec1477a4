"""Assignment to a ragged array. Values are read as NumPy reads them, and they must fit."""

from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np

from .. import _core
from .._backend import objects
from .._checks import targets
from .._interop import nested
from .._interop.items import as_items
from .._interop.owners import exported
from .._interop.tensor_view import note_write
from .._ops.put import put_along_axis
from .._ops.put_masked import put_masked
from .._ragged_layout import Layout, checked, deepened, joined_levels, require_same_rows
from .._types import INT64, SEQUENCES, Array, DType
from .broadcast import broadcast
from .spans import checked_with_mask, expand, mask_rows
from .storage import Storage, operand


def require_writable(values: Array) -> None:
    """Check all of a `Ragged`'s values, since a write to one row could change another."""
    if not (values.flags.forc and values.flags.writeable):
        targets.require_writable("the array of values", values, values.flags.writeable)


def items_of_target(target: Layout, rows: Layout, name: str) -> Array:
    target = checked(target)
    if target.depth != rows.depth:
        raise ValueError(f"{name} has {target.depth} ragged dimensions, not {rows.depth}")
    require_same_rows(rows, target, rows.depth, ("the result", name))
    return target.values


def _read_rows(rows: list[Any], dtype: DType, ndim: int) -> Layout:
    """Read each row in the target's dtype, since one that is common to them may change a value."""
    own = set(map(attrgetter("dtype"), rows)) if set(map(type, rows)) == {np.ndarray} else set()
    if len(own) == 1 and not own.pop().hasobject:
        return nested.read(rows, "values")
    layouts = [read_values(row, dtype, ndim, 1) for row in rows]
    lengths = np.array([each.count(0) if each.ndim else -1 for each in layouts], INT64)
    layouts = [each for each, length in zip(layouts, lengths, strict=True) if length] or layouts[:1]
    if len({each.ndim for each in layouts}) > 1 or lengths.min() < 0:
        raise ValueError("values must hold rows, nested equally deep")
    depth = max(each.depth for each in layouts)
    layouts = [deepened(each, depth) for each in layouts]
    arrays = [each.values for each in layouts if len(each.values)] or [layouts[0].values]
    if len({each.shape[1:] for each in arrays}) > 1:
        raise ValueError("the arrays in values may differ only in their first axis")
    levels = _core.offsets_of_lengths(lengths), *joined_levels(layouts)
    return Layout(levels, np.concatenate(arrays))


def read_values(values: Any, dtype: DType, ndim: int, dense_ndim: int) -> Layout:
    """Read what is assigned to ``ndim`` axes. Lists nested deeper than ``dense_ndim`` are ragged.

    The dtype comes first: among records a tuple is one item, and among objects so is any list that
    lies deeper than the axes.
    """
    if type(values) is np.ndarray:
        return Layout((), as_items(values, dtype, "values"))
    lists, entries = list if dtype.names else SEQUENCES, values
    levels: list[Array] = []
    if isinstance(values, lists):
        while len(levels) + 1 < ndim and entries and all(isinstance(x, lists) for x in entries):
            levels.append(_core.offsets_of_lengths(np.fromiter(map(len, entries), INT64)))
            entries = list(chain.from_iterable(entries))
        samples = (
            dict(zip(map(type, entries), entries, strict=True)) if len(levels) + 1 < ndim else {}
        )
        if any(map(nested.is_array_row, samples.values())):
            inner = _read_rows(entries, dtype, ndim - len(levels) - 1)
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
    items = broadcast_items(source, target)
    if _core.same_view(target.values, items):
        return  # as at the end of ``r[a:b] += 1``
    _write(target.values, (slice(None),), items)


def _write(target: Array, key: tuple[Any, ...], items: Array) -> None:
    """Write as if from copies of the items and the key, either of which may view the target."""
    if items.ndim or items.dtype.names:
        items = targets.apart_from(target, items)
    if np.ndarray in map(type, key):
        key = tuple([targets.apart_from(target, k) if type(k) is np.ndarray else k for k in key])
    note_write(target)
    if not objects.can_index(target):
        return put_along_axis(target, objects.numbered(target)[key], items, None)
    for part, own in targets.field_parts(target, items):
        if part.dtype.kind == "O":
            part[(*key, ...)] = own  # without the ellipsis, a 0-d array would itself be stored
        else:
            part[key] = own[()]  # NumPy crashes on a 0-d array of StringDType


def assign_dense(target: Array, key: tuple[Any, ...], values: Any) -> None:
    """Write part of a NumPy array, such as one row."""
    if target.dtype.kind == "O":
        # Any value fits, and only NumPy knows how much of a list makes one item.
        shape = np.broadcast_to(False, target.shape)[key].shape
        if not shape or isinstance(values, SEQUENCES):
            given, values = values, np.empty(shape, object)
            values[()] = given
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
    note_write(target.values)
    put_masked(target.values, flags, items)
