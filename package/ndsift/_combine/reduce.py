"""Sums, means and extremes by key."""

import math
from typing import Any, SupportsIndex

import numpy as np

from .. import _core
from .._backend.base import Backend, Engine
from .._backend.reductions import has_kernel
from .._checks import options, shapes
from .._checks.dtypes import native
from .._interop import labels
from .._interop.libraries import is_pandas, is_xarray
from .._interop.owners import kind_of, skips_nan
from .._interop.roles import ARRAY, ORDERED
from .._ops.dispatch import cpu_for, pick_engine
from .._types import ABSENT, FLOAT64, INT64, Array, DType, ShapeLike
from .by_rows import cells_of, reduce_cells
from .keys import KEYS, count_groups, ignored_key, new_result, out_of_range

__all__ = ["group_reduce"]

_SUMS, _POSITIONS = ("sum", "mean"), ("argmin", "argmax")
_OPS = (*_SUMS, "min", "max", *_POSITIONS)


def group_reduce(
    values: Any,
    keys: Any,
    op: str,
    ngroups: ShapeLike | None = None,
    *,
    empty: Any = ABSENT,
    ignore: SupportsIndex | None = None,
) -> Any:
    """Return ``op`` of ``values[keys == g]`` along its first axis, for each group ``g``.

    This is a segment sum, or a group-by, that never builds the groups. Floats are added as float64,
    and give the same bits on any number of threads and any CPU.

    Parameters
    ----------
    values
        An array whose shape starts with that of ``keys``. Its further axes are kept.
    keys
        Integers or bools, or a tuple of such arrays that give coordinates in the result. Those
        broadcast together.
    op
        "sum", "mean", "min", "max", "argmin" or "argmax". Dtypes are as in NumPy, a NaN wins a
        search, and a tie goes to the first value. A position is flat within ``keys``. Where the
        library of ``values`` passes over NaN, as pandas does, so does this.
    ngroups
        The number of groups, or their shape for a tuple of keys. By default it is the largest key
        plus one, and a key over both 2**24 and 16 times the number of keys is a ValueError.
    empty
        The result for a group with no values, which must fit the result's dtype. Without it a sum
        is 0, a mean is NaN, and the others are a ValueError.
    ignore
        One key to leave out, such as -1 for "no label" or 0 for the background. In a tuple of keys,
        it may stand in any coordinate.

    Examples
    --------
    >>> ndsift.group_reduce([1.0, 2.0, 4.0, 8.0], [2, 0, 2, 0], "sum")
    array([10.,  0.,  5.])
    >>> ndsift.group_reduce([1, 2, 4, 8], [2, 0, 2, -1], "argmax", empty=-1, ignore=-1)
    array([ 1, -1,  2])
    >>> ndsift.group_reduce([1, 2, 4], ([0, 1, 1], [1, 0, 0]), "sum", (2, 2))
    array([[0, 1],
           [6, 0]])
    """
    if op not in _OPS:
        raise ValueError(f"op must be one of {', '.join(map(repr, _OPS))}, not {op!r}")
    given = {f"keys[{k}]": x for k, x in enumerate(keys)} if type(keys) is tuple else {"keys": keys}
    function = "group_reduce" if op in _SUMS else f"group_reduce with op={op!r}"
    if op in _POSITIONS:
        on: Engine = cpu_for(function, values, *given.values(), gradients=False)
    else:
        on = pick_engine(function, values, *given.values(), fill=empty)
    items = on.read(values, "values", ORDERED if op in _POSITIONS else ARRAY)
    named = {name: on.read(each, name, KEYS) for name, each in given.items()}
    shape = shapes.broadcast(list(named.values()), "keys")
    if type(keys) is tuple and not shape:
        raise TypeError("a tuple of keys holds an array for each coordinate; pass keys as a list")
    if shapes.differ(items.shape[: len(shape)], shape):
        raise ValueError(f"values of shape {items.shape} must start with the keys' shape {shape}")
    if not on.plain:
        placed = {name: (given[name], len(shape) - each.ndim) for name, each in named.items()}
        labels.require_lined_up({"values": (values, 0), **placed})
    groups = None if ngroups is None else options.shape_tuple(ngroups, "ngroups")
    if groups is not None and len(groups) != len(named):
        raise ValueError(f"ngroups = {ngroups} must have one entry for each array of keys")
    ignore, dtype = ignored_key(ignore), _result_dtype(items.dtype, op)
    fill = None if empty is ABSENT else on.item(empty, dtype, "empty")
    if not on.has_kernels:
        return on.group_reduce(items, list(named.values()), op, groups, fill, ignore)
    groups = groups or count_groups(named, math.prod(shape), ignore)
    coordinates = [x if x.shape == shape else np.broadcast_to(x, shape) for x in named.values()]
    result = new_result(groups + items.shape[len(shape) :], dtype)
    ranks, missing = (items, None) if on.plain else _as_owner_ranks(on, values, items, op)
    try:
        if ranks is items and missing is None and has_kernel(items, op):
            items = native(items) if op in ("min", "max") else items
            first_empty = _core.group_reduce(items, coordinates, ignore, op, fill, result)
        else:
            cells = cells_of(coordinates, ignore, result)
            if missing is not None:
                cells[missing.reshape(cells.shape)] = -1
            first_empty = reduce_cells(items, ranks, cells, op, fill, result)
    except _core.OutOfBounds as fault:
        raise out_of_range(fault, named, shape, groups) from None
    if first_empty >= 0 and fill is None and op not in _SUMS:
        group = ", ".join(map(str, shapes.coordinates(first_empty, groups)))
        raise ValueError(f"group [{group}] is empty, so it has no {op}; pass empty= to allow that")
    return on.deliver(result)


def _as_owner_ranks(on: Backend, values: Any, items: Array, op: str) -> tuple[Array, Array | None]:
    """Return what to compare or add, and flags for any NaNs that the owner would pass over."""
    ranks = items
    if op in ("min", "max") and (kind_of(values) == "categories" or not has_kernel(items, op)):
        ranks = on.read(values, "values", ORDERED)
    skips = is_pandas(values) or is_xarray(values) if op in _SUMS else skips_nan(values)
    if skips and ranks.dtype.kind in "fcMm" and (missing := np.isnan(ranks)).any():
        return ranks, missing
    return ranks, None


def _result_dtype(dtype: DType, op: str) -> DType:
    if op in _POSITIONS:
        return INT64
    if op in _SUMS and dtype.kind in "biu":
        return FLOAT64 if op == "mean" else np.dtype(np.uint64) if dtype.kind == "u" else INT64
    return dtype if dtype.isnative else dtype.newbyteorder("=")
