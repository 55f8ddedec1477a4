"""TensorFlow's gather with batch dimensions, and inside ragged rows."""

import math
from typing import Any

import numpy as np

from .. import _core
from .._checks import faults
from .._checks.options import STRICT
from .._interop.roles import INDICES
from .._ops.along import take_along_axis
from .._ops.coords import ravel_multi_index
from .._ops.dispatch import pick_index_engine
from .._ragged.array import wrap
from .._ragged.spans import take_rows
from .._ragged_layout import Layout, checked, deepened, require_same_rows
from .._types import Array, Shape


def _require_same_batch(params: Shape, indices: Shape, batch: int) -> None:
    pairs = zip(params[:batch], indices[:batch], strict=True)
    if any(a != b and None not in (a, b) for a, b in pairs):
        raise ValueError(
            f"params of shape {params} and indices of shape {indices} differ in their first "
            f"{batch} dimensions"
        )


def _checked(indices: Any, shape: Shape, axis: int) -> Any:
    """Return indices that are all in range. `take_along_axis` would let negative ones pass."""
    try:
        return ravel_multi_index([indices], [shape[axis]])
    except ValueError as error:
        if not isinstance(fault := error.__context__, _core.OutOfBounds):
            raise
        picks = pick_index_engine("take", indices).read(indices, "indices", INDICES)
        raise faults.in_take(fault, picks, axis, shape) from None


def per_batch(params: Any, shape: Shape, indices: Any, picks: Shape, axis: int, batch: int) -> Any:
    _require_same_batch(shape, picks, batch)
    lanes = [1] * len(shape)
    lanes[:batch], lanes[axis] = shape[:batch], math.prod(picks[batch:])
    taken = take_along_axis(params, _checked(indices, shape, axis).reshape(lanes), axis)
    return taken.reshape((*shape[:axis], *picks[batch:], *shape[axis + 1 :]))


def _owners(count: int, levels: tuple[Array, ...]) -> Array:
    """Return, for each entry below some levels, which of ``count`` outermost ones it lies in."""
    owners = np.arange(count)
    for offsets in levels:
        owners = np.repeat(owners, np.diff(offsets))
    return owners


def in_rows(params: Layout, indices: Layout, axis: int, batch: int) -> Any:
    """Pick along an axis after the first. Either operand is ragged."""
    _require_same_batch(params.shape, indices.shape, batch)  # type: ignore[arg-type]
    layout, picks = deepened(checked(params), axis), checked(indices)
    offsets = layout.levels[axis - 1]
    if batch:
        picks = deepened(picks, batch - 1)
        require_same_rows(layout, picks, batch - 1, ("params", "indices"))
        picks = picks.from_axis(batch - 1)
        owners = _owners(layout.count(batch - 1), layout.levels[batch - 1 : axis - 1])
    else:
        whole = np.array([0, picks.count(0)]) if picks.levels else None
        picks = picks.with_values(picks.values[None]) if whole is None else picks.grouped_by(whole)
        owners = np.zeros(len(offsets) - 1, np.int64)
    picks = take_rows(picks, owners, STRICT)
    rows = _owners(len(owners), picks.levels).reshape(-1, *[1] * (picks.values.ndim - 1))
    starts, lengths = offsets[rows], np.diff(offsets)[rows]
    if (bad := np.argwhere((picks.values < 0) | (picks.values >= lengths))).size:
        raise IndexError(
            f"the index {picks.values[tuple(bad[0])]} is out of bounds for a row with length "
            f"{lengths[bad[0, 0]].item()}"
        )
    taken = take_rows(layout.from_axis(axis), starts + picks.values.astype(np.int64), STRICT)
    return wrap(taken.grouped_by(*layout.levels[: axis - 1], *picks.levels))
