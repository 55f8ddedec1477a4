"""The shape of each function's result, for every engine.

An extent may be ragged, unknown or a symbol of torch's, as in `shapes`. Axes are ascending, and
None stands for all of them.
"""

from typing import Any

from .._types import Shape
from .shapes import differ, is_ragged


def coordinate_block(indices: Shape, shape: Shape) -> Shape:
    """Return the shape of the block that `unravel_index` fills."""
    if indices and not shape:
        raise ValueError(f"shape () takes a single index, not indices of shape {indices}")
    return (len(shape), *indices)


def reduced(shape: Shape, axes: Shape | None, keepdims: bool) -> Shape:
    """Return the shape that `count_nonzero` and `argmin` give."""
    if axes is None:
        return (1,) * len(shape) if keepdims else ()
    if keepdims:
        return tuple([1 if axis in axes else n for axis, n in enumerate(shape)])
    return tuple([n for axis, n in enumerate(shape) if axis not in axes])


def best(shape: tuple[Any, ...], axes: Shape | None, k: Any) -> tuple[Any, ...]:
    """Return the shape that `top_k` gives: k stands where the lowest of the axes stood."""
    if axes is None:
        return (k,)
    result = list(shape)
    result[axes[0]] = k
    for axis in axes[:0:-1]:
        del result[axis]
    return tuple(result)


def picked(shape: Shape, first: int, count: int, picks: Shape) -> Shape:
    """Return ``shape`` with ``picks`` in the place of ``count`` axes from ``first``.

    `take`, `boolean_mask`, `repeat`, `choice`, `choice_along_axis` and `bincount` give that.
    """
    return picks if count == len(shape) else shape[:first] + picks + shape[first + count :]


def along(shape: Shape, indices: Shape, axes: Shape | None) -> Shape:
    """Return the shape that `take_along_axis` gives."""
    if axes is None:
        return indices
    if len(indices) != len(shape):
        if is_ragged(shape, indices):
            return indices
        raise ValueError(
            f"indices has shape {indices}, but must have the {len(shape)} dimensions of arr; "
            "argmin and argmax give that with keepdims=True"
        )
    result = indices
    for axis, extent in enumerate(shape):
        if axis not in axes and extent != 1 and (own := indices[axis]) != extent:
            if own != 1 and differ((own,), (extent,)) and not is_ragged(shape, indices):
                raise IndexError(
                    f"indices of shape {indices} and arr of shape {shape} differ on axis {axis}"
                )
            result = (*result[:axis], extent, *result[axis + 1 :])
    return result
