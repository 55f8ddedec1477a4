"""The errors for values that a kernel cannot take, in the same words on every engine."""

import math
from typing import Any

from .. import _core
from .._types import Shape
from . import shapes
from .options import axis_indices


def quote(name: str, array: Any, position: int, broadcast_to: Shape | None = None) -> str:
    """Spell the integer at a flat position, such as ``indices[7] = 42``."""
    coords = shapes.coordinates(position, array.shape if broadcast_to is None else broadcast_to)
    own = [c % n for c, n in zip(coords[len(coords) - array.ndim :], array.shape, strict=True)]
    given = getattr(array, "given", None)
    return f"{name}{own or ''} = {(array if given is None else given)[tuple(own)]}"


def in_unravel(fault: _core.Fault, indices: Any, shape: Shape) -> ValueError:
    bad = quote("indices", indices, fault.position)
    return ValueError(f"{bad} is out of bounds for shape {shape}")


def in_ravel(fault: _core.Fault, coords: list[Any], shape: Shape, dims: Shape) -> ValueError:
    axis = fault.operand
    bad = quote(f"multi_index[{axis}]", coords[axis], fault.position, shape)
    return ValueError(f"{bad} is out of bounds for axis {axis} of dims {dims}")


def in_take(fault: _core.Fault, indices: Any, axis: int | None, shape: Shape) -> IndexError:
    bound = math.prod(shape) if axis is None else shape[axis]
    place = "the flattened array" if axis is None else f"axis {axis}"
    bad = quote("indices", indices, fault.position)
    return IndexError(f"{bad} is out of bounds for {place} with size {bound}")


def in_take_along(
    fault: _core.Fault, indices: Any, result: Shape | None, source: Shape, axis: Any
) -> IndexError:
    axes = tuple(sorted(axis_indices(axis, len(source))))
    size = math.prod(source[k] for k in axes)
    axis = None if axis is None else axes[0] if len(axes) == 1 else axes
    bad = quote("indices", indices, fault.position, result)
    return IndexError(f"{bad} is out of bounds for axis {axis} with size {size}")


def in_scatter(fault: _core.Fault, indices: Any, entry: Shape) -> IndexError:
    bad = quote("indices", indices, fault.position)
    return IndexError(f"{bad} is out of bounds for shape {entry}")


def in_inverse(fault: _core.Fault, permutations: Any, axis: int) -> ValueError:
    flaw = "is repeated" if isinstance(fault, _core.Repeated) else "is out of range"
    bad = quote("p", permutations, fault.position)
    return ValueError(f"p is not a permutation of range({permutations.shape[axis]}): {bad} {flaw}")


def in_gradient() -> IndexError:
    return IndexError("an index is out of bounds; it changed after the forward pass")


def sum_of_dates() -> TypeError:
    return TypeError("cannot take the sum of dates; subtract a date first, to get durations")


def cannot_combine(op: str, dtype: object) -> TypeError:
    return TypeError(
        f"cannot take the {op} of items of dtype {dtype}; cast them to a wider kind first, such as "
        "float32, or object for strings"
    )


def empty_row(row: str, op: str) -> ValueError:
    return ValueError(f"{row} is empty, so it has no {op}imum; pass empty= to allow that")


def nothing_to_choose(which: str) -> ValueError:
    return ValueError(
        f"{which} is empty, or all of it is skipped as NaN; pass empty=-1 to allow that"
    )


def in_search(position: int, shape: Shape) -> ValueError:
    coords = shapes.coordinates(position, shape)
    return nothing_to_choose(f"the slice of a for result {coords}" if coords else "a")
