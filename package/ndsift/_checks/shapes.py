"""Rules for the shapes of operands and results.

An extent is NaN if it depends on values that are not computed yet. It then fits any other, and the
kernel checks it later. An extent is None if it is ragged. Ragged operands pair up by their rows, so
they pass these rules, and their engine applies its own.
"""

from collections.abc import Sequence
from typing import Any

from .._types import Shape
from .options import integer


def is_ragged(*shapes: Shape) -> bool:
    return any(extent is None for shape in shapes for extent in shape)


def differ(a: Shape, b: Shape) -> bool:
    """Whether they are known to. The lengths go first, so that no symbol meets another axis."""
    if len(a) != len(b):
        return True
    for axis, n in enumerate(a):  # noqa: SIM110 (a generator takes twice as long)
        if n == n and b[axis] == b[axis] and n != b[axis]:
            return True
    return False


def broadcast(operands: Sequence[Any], name: str) -> Shape:
    """Return the shape that arrays, or shapes, broadcast to."""
    result: Shape = ()
    for operand in operands:
        shape = operand if type(operand) is tuple else operand.shape
        if not result:
            result = shape
        # Lengths go first, so that no symbol meets another axis.
        elif shape and (len(shape) != len(result) or shape != result):
            longer, shorter = (shape, result) if len(shape) > len(result) else (result, shape)
            merged = list(longer)
            for axis, extent in enumerate(shorter, len(longer) - len(shorter)):
                if merged[axis] == 1 or merged[axis] != merged[axis]:
                    merged[axis] = merged[axis] if extent == 1 else extent
                # Dynamo answers `in` wrongly for symbolic extents.
                elif extent != merged[axis] and extent != 1 and extent == extent:
                    given = [getattr(each, "shape", each) for each in operands]
                    if is_ragged(*given):
                        return (None,) * len(longer)  # type: ignore[return-value]
                    listed = ", ".join(map(str, given))
                    raise ValueError(f"the shapes of {name} do not broadcast together: {listed}")
            result = tuple(merged)
    return result


def require_vector(shape: Shape, name: str) -> None:
    if len(shape) != 1:
        raise ValueError(f"{name} must have one dimension, not shape {shape}")


def require_known(extents: Shape, name: str) -> None:
    if any(extent != extent for extent in extents):
        raise ValueError(f"{name} has unknown chunk sizes; call {name}.compute_chunk_sizes() first")


def require_mask_fits(shape: Shape, mask: Shape, first: int) -> None:
    if not mask:
        raise ValueError("mask must have at least one dimension")
    covered = shape[first : first + len(mask)]
    if covered != mask and differ(covered, mask) and not is_ragged(shape, mask):
        raise ValueError(
            f"mask has shape {mask}, but the array of shape {shape} has {covered} from axis {first}"
        )


def require_selection_fits(values: Shape, shape: Shape, first: int, count: int, hits: Any) -> None:
    """``values`` must broadcast to what a mask over ``count`` axes from ``first`` selects."""
    if hits != hits and len(values) == 1 and first + count == len(shape):
        return
    selected = shape[:first] + (hits,) + shape[first + count :]  # noqa: RUF005 (it is slower)
    axis, fits = len(selected) - len(values), len(values) <= len(selected)
    for n in values if fits else ():
        m, axis = selected[axis], axis + 1
        if m == m and n == n and n != 1 and n != m:
            fits = False
    if not fits:
        spelled = str(selected).replace("nan", "count")
        raise ValueError(
            f"values of shape {values} do not broadcast to the selected items, of shape {spelled}"
        )


def require_flag_per_row(condition: Shape, x: Shape, y: Shape) -> None:
    shape = x if len(x) == len(y) and x == y else broadcast([x, y], "x and y")
    rows = shape[:1]
    if rows and rows != condition and differ(rows, condition) and not is_ragged(x, y):
        raise ValueError(f"condition has {condition[0]} flags, but x and y have {shape[0]} rows")


def require_values_fit(values: Shape, indices: Shape) -> None:
    if not values or (len(values) == len(indices) and values == indices):
        return
    both = broadcast([indices, values], "indices and values")
    if both != indices and differ(both, indices) and not is_ragged(indices, values):
        raise ValueError(f"values of shape {values} do not broadcast to indices of shape {indices}")


def scatter_batch_dims(batch_dims: object, indices: Shape, values: Shape, shape: Shape) -> int:
    require_values_fit(values, indices)
    if batch_dims is None:
        if len(indices) > 1:
            raise ValueError(
                f"indices has shape {indices}, so batch_dims must be given: 0 if they count within "
                "the whole array, 1 for TensorFlow's default pooling indices, 2 for torch's"
            )
        return 0
    count = integer(batch_dims, "batch_dims")
    own, shared = indices[:count], shape[:count]
    if not 0 <= count <= min(len(indices), len(shape)) or (own != shared and differ(own, shared)):
        raise ValueError(
            f"batch_dims = {count} is not a number of leading axes that indices of shape {indices} "
            f"share with shape {shape}"
        )
    return count


def coordinates(position: int, shape: Shape) -> list[int]:
    coords: list[int] = []
    for extent in reversed(shape):
        position, coord = divmod(position, extent)
        coords.insert(0, coord)
    return coords
