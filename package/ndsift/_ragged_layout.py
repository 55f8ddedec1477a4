"""The layout of a ragged array: levels of offsets over one array of items.

Each ragged axis has a level. A level's offsets cut the entries of the next level, or else the
items, into rows. Offsets may skip entries at either end, and those are not *visible*.
"""

import math
from typing import NamedTuple

import numpy as np

from . import _core
from ._types import Array, DType, Shape

offsets_of_lengths = _core.offsets_of_lengths


class Layout(NamedTuple):
    """Unless `checked` or a kernel made the offsets, they are a user's and may hold anything."""

    levels: tuple[Array, ...]  # the outermost first; none for a dense array
    values: Array
    narrow: bool = False  # whether results should get int32 offsets, where those fit
    private: bool = False  # whether the offsets are known to be int64, to rise, and never to change

    @property
    def depth(self) -> int:
        return len(self.levels)

    @property
    def ndim(self) -> int:
        return self.depth + self.values.ndim

    @property
    def shape(self) -> tuple[int | None, ...]:
        """The extents, with None for each ragged dimension."""
        inner = self.values.shape
        return (self.count(0), *[None] * self.depth, *inner[1:]) if self.levels else inner

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def size(self) -> int:
        return checked(self).values.size

    def count(self, axis: int) -> int:
        """Return how many entries lie along an axis up to `depth`, all rows together."""
        return len(self.levels[axis]) - 1 if axis < self.depth else len(self.values)

    def with_values(self, values: Array) -> "Layout":
        return Layout(self.levels, values, self.narrow, self.private)

    def reshape(self, shape: Shape) -> "Layout":
        """Reshape a dense layout, as a definition may reshape any engine's dense array."""
        return self.with_values(self.values.reshape(shape))

    def from_axis(self, axis: int) -> "Layout":
        """Return the entries along an axis, as the rows of a shallower layout."""
        return Layout(self.levels[axis:], self.values, self.narrow, self.private)

    def grouped_by(self, *levels: Array) -> "Layout":
        """Return the rows as the entries of further, outer levels."""
        return Layout((*levels, *self.levels), self.values, self.narrow)


def offsets_error(offsets: Array, position: int, items: int) -> ValueError:
    value = offsets[position]
    if value < 0:
        problem = "is negative"
    elif value > items:
        problem = f"is past the end of the {items} values"
    else:
        problem = f"is less than the offset before it, {offsets[position - 1]}"
    return ValueError(f"offsets[{position}] = {value} {problem}")


def trusted_offsets(offsets: Array, items: int, first: int, end: int) -> tuple[Array, int]:
    """Return a checked copy of the offsets of rows ``first:end``, shifted to 0; and the shift."""
    try:
        return _core.offsets_copy(offsets[first : end + 1], items)
    except _core.OutOfBounds as fault:
        raise offsets_error(offsets, first + fault.position, items) from None


def _is_all_visible(layout: Layout) -> bool:
    items = len(layout.values)
    for offsets in reversed(layout.levels):
        if offsets.item(0) != 0 or offsets.item(-1) != items:
            return False
        items = len(offsets) - 1
    return True


def checked(layout: Layout) -> Layout:
    """Return what is visible, under offsets that start at 0 and that no one else can change.

    Other layouts may share those offsets, so never write to them.
    """
    if not layout.levels or (layout.private and _is_all_visible(layout)):
        return layout
    levels, first, end = [], 0, layout.count(0)
    for axis, offsets in enumerate(layout.levels, 1):
        level, first = trusted_offsets(offsets, layout.count(axis), first, end)
        end = first + int(level[-1])
        levels.append(level)
    return Layout(tuple(levels), layout.values[first:end], layout.narrow, True)


def checked_together(*layouts: Layout) -> list[Layout]:
    """Check layouts that may well have the same rows. Those that do then share one copy of them."""
    deepest = max(layouts, key=lambda layout: (layout.depth, layout.private))
    model = checked(deepest)

    def check(layout: Layout) -> Layout:
        if layout.depth == model.depth > 0:
            levels = zip(layout.levels, deepest.levels, model.levels, strict=True)
            if len(layout.values) == len(model.values) == len(deepest.values) and all(
                own is original or _core.are_offsets_equal(own, copy)
                for own, original, copy in levels
            ):
                return Layout(model.levels, layout.values, layout.narrow, True)
        return checked(layout)

    return [model if layout is deepest else check(layout) for layout in layouts]


def uniform_offsets(rows: int, length: int) -> Array:
    return np.arange(rows + 1, dtype=np.int64) * length


def uniform_levels(shape: tuple[int, ...]) -> list[Array]:
    return [uniform_offsets(math.prod(shape[:k]), shape[k]) for k in range(1, len(shape))]


def deepened(layout: Layout, depth: int) -> Layout:
    """Turn uniform inner dimensions into levels, until there are ``depth`` levels."""
    if depth <= layout.depth:
        return layout
    shape, merged = layout.values.shape, depth - layout.depth + 1
    _core.check_memory(8 * math.prod(shape[: merged - 1]))  # the offsets of the last new level
    # Where the axes cannot be merged in place, as in a broadcast array, NumPy copies them.
    values = _core.pooled(layout.values.reshape, math.prod(shape[:merged]), *shape[merged:])
    return Layout((*layout.levels, *uniform_levels(shape[:merged])), values, layout.narrow)


def joined_levels(layouts: list[Layout]) -> tuple[Array, ...]:
    """Return the offsets of checked layouts put one after another."""
    levels = []
    for axis in range(layouts[0].depth):
        bases = np.cumsum([0] + [layout.count(axis + 1) for layout in layouts])
        shifted = [layout.levels[axis][:-1] + bases[k] for k, layout in enumerate(layouts)]
        levels.append(np.concatenate([*shifted, bases[-1:]]))
    return tuple(levels)


def path_to(levels: tuple[Array, ...], entry: int) -> list[int]:
    """Return the coordinates of an entry that is numbered among all below the given levels."""
    path = [entry]
    for offsets in reversed(levels):
        row = int(np.searchsorted(offsets, path[0], "right")) - 1
        path[:1] = row, path[0] - int(offsets[row])
    return path


def row_name(above: tuple[Array, ...], row: int) -> str:
    path = path_to(above, row)
    return f"row {path[0] if len(path) == 1 else path}"


def require_row_axis(layout: Layout, axes: Shape) -> None:
    if axes != (layout.depth,):
        axis = axes[0] if len(axes) == 1 else axes
        raise ValueError(
            f"axis = {axis} is not supported for this ragged array; name the innermost ragged "
            f"axis, {layout.depth}, to work per row, or None for all values"
        )


def require_same_level(
    above: tuple[Array, ...], a: Array, b: Array, names: tuple[str, str]
) -> None:
    if a is not b and not _core.are_offsets_equal(a, b):
        row = int((a != b).argmax()) - 1
        raise ValueError(
            f"{row_name(above, row)} has length {a[row + 1] - a[row]} in "
            f"{names[0]}, but {b[row + 1] - b[row]} in {names[1]}"
        )


def require_same_rows(a: Layout, b: Layout, depth: int, names: tuple[str, str]) -> None:
    """Compare the row count and the first ``depth`` levels of two checked layouts."""
    if a.count(0) != b.count(0):
        raise ValueError(f"{names[0]} has {a.count(0)} rows, but {names[1]} has {b.count(0)}")
    for axis in range(depth):
        require_same_level(a.levels[:axis], a.levels[axis], b.levels[axis], names)
