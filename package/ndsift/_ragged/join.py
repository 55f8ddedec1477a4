"""Concatenating ragged arrays, along any axis."""

import math
from typing import Any

import numpy as np

from .. import _core
from .._backend import owned
from .._checks import options
from .._checks.options import STRICT
from .._nest import Nest, checked, deepened, joined_levels, require_same_rows
from .._types import INT64, Array, DType
from .spans import take_rows


def _numbers(counts: list[int]) -> list[Array]:
    """Number the entries of several arrays as if they were joined."""
    return np.split(np.arange(sum(counts)), np.cumsum(counts[:-1], dtype=INT64))


def _row_to_row(levels: list[Array], arrays: list[Array], dtype: DType) -> tuple[Array, Array]:
    """Return the offsets and the items of rows that are each array's own in turn."""
    inner = arrays[0].shape[1:]
    result = _core.empty((sum(map(len, arrays)), *inner), dtype)
    if dtype.hasobject:
        offsets, order = _row_to_row(levels, _numbers(list(map(len, arrays))), INT64)
        owned.gather(np.concatenate(arrays, dtype=dtype, casting="unsafe"), 0, 1, order, result)
    else:
        offsets = _core.empty(levels[0].shape, INT64)
        sources = [np.ascontiguousarray(each, dtype) for each in arrays]
        _core.join_rows(sources, levels, math.prod(inner) * dtype.itemsize, offsets, result)
    return offsets, result


def _one_after_another(nests: list[Nest], dtype: DType) -> Nest:
    whole = [np.array([0, len(nest.values)], INT64) for nest in nests]
    _, values = _row_to_row(whole, [nest.values for nest in nests], dtype)
    return Nest(joined_levels(nests), values)


def concatenate(given: list[Nest], axis: Any, dtype: DType) -> Nest:
    """A dense operand's axes count as ragged wherever another operand's are."""
    ndim, depth = given[0].ndim, max(nest.depth for nest in given)
    if axis is None:
        flat = [Nest((), checked(nest).values.reshape(-1)) for nest in given]
        return _one_after_another(flat, dtype)
    for k, nest in enumerate(given):
        if nest.ndim != ndim:
            raise ValueError(
                f"array 0 has {ndim} dimensions, but array {k} has {nest.ndim}; "
                "for one value per row, add an axis with [:, None]"
            )
    axis = options.axis_index(axis, ndim)
    nests = [deepened(checked(nest), depth) for nest in given]
    first, narrow = nests[0], all(nest.narrow for nest in given if nest.levels)
    for k, nest in enumerate(nests):
        if axis > 0:
            require_same_rows(first, nest, min(axis - 1, depth), ("array 0", f"array {k}"))
        for other in range(depth + 1, ndim):
            if other != axis and nest.shape[other] != first.shape[other]:
                raise ValueError(
                    f"axis {other} has length {first.shape[other]} in array 0, "
                    f"but {nest.shape[other]} in array {k}"
                )
    arrays = [nest.values for nest in nests]
    if axis == 0:
        joined = _one_after_another(nests, dtype)
    elif axis > depth:
        joined = first.around(np.concatenate(arrays, axis - depth, dtype=dtype, casting="unsafe"))
    else:
        levels = [nest.levels[axis - 1] for nest in nests]
        if axis == depth:
            offsets, values = _row_to_row(levels, arrays, dtype)
            entries = Nest((), values)
        else:
            offsets, order = _row_to_row(levels, _numbers([x.count(axis) for x in nests]), INT64)
            entries = take_rows(
                _one_after_another([x.below(axis) for x in nests], dtype), order, STRICT
            )
        joined = entries.under(*first.levels[: axis - 1], offsets)
    return joined._replace(narrow=narrow)
