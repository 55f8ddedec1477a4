"""Sums, means, counts and extremes by key."""

from typing import Any, SupportsIndex

from numpy import ndarray

from .._backend.cpu import shortcuts
from .._checks.groups import (
    SUMS,
    Grouping,
    checked_ops,
    paired_shapes,
    require_weights_fit,
    result_dtype,
    sum_dtype,
    weight_type,
)
from .._interop import labels
from .._interop.entries import GROUPED, WEIGHTS, Entries, nan_is_null
from .._ops.dispatch import pick_engine
from .._types import ABSENT, Absent, ShapeLike
from .keys import group_shape, ignored_key, named, placed, read_keys

__all__ = ["group_reduce"]


def group_reduce(
    values: Any,
    keys: Any,
    op: str | tuple[str, ...],
    ngroups: ShapeLike | None = None,
    *,
    weights: Any = None,
    skipnan: bool = False,
    dtype: Any = None,
    empty: Any = ABSENT,
    ignore: SupportsIndex | None = None,
) -> Any:
    """Return ``op`` of ``values[keys == g]`` along its first axis, for each group ``g``.

    This is a segment sum, or a group-by, that never builds the groups. Floats are multiplied and
    added as float64, and give the same bits on any number of threads and any CPU. On a GPU or on
    Dask, the last bits of their sums may differ from those.

    Parameters
    ----------
    values
        An array whose leading axes broadcast with ``keys``. Its further axes are kept. A null is
        passed over, and so is NaN where the library of ``values`` does that, as pandas does.
    keys
        Integers or bools, or a tuple of such arrays that give coordinates in the result. Those
        broadcast together.
    op
        "sum", "mean", "min", "max", "argmin", "argmax", "count", "first" or "last". A tuple of
        these gives a tuple of results, from one pass. Dtypes are as in NumPy, a NaN wins a search,
        and a tie goes to the first value. Positions, "first" and "last" follow the keys' C order.
    ngroups
        The number of groups, or their shape for a tuple of keys. By default it is the largest key
        plus one, and a key over both 2**24 and 16 times the number of keys is a ValueError.
    weights
        Real numbers that broadcast to the keys' shape. "sum" then adds ``weights * values``, and
        "mean" divides that by the sum of the weights. The other ops do not use them.
    skipnan
        Leave the values that are NaN or NaT out of every op, "count" included. Their weights go
        with them, but a NaN weight of any other value makes its group's sum and mean NaN.
    dtype
        That of a sum or mean, such as float64 for float32 values.
    empty
        The result for a group with no values, which must fit each result's dtype. Without it a sum
        is 0, a mean is NaN, and the others are a ValueError. A count is always 0.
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
    >>> ndsift.group_reduce([1, 2, 6], [0, 1, 1], ("count", "last", "mean"), weights=[1, 3, 1])
    (array([1, 2]), array([1, 6]), array([1., 3.]))
    """
    if type(values) is ndarray and weights is dtype is ignore is None and skipnan is False:
        found = shortcuts.group_reduce(values, keys, op, ngroups, empty)
        if found is not None:
            return found
    ops, given = checked_ops(op), named(keys)
    if (weights is not None or dtype is not None) and not any(each in SUMS for each in ops):
        option = "dtype" if weights is None else "weights"
        raise ValueError(f"only a sum or mean takes {option}, but op = {op!r}; leave {option} out")
    on = pick_engine("group_reduce", values, weights, *given.values(), fill=empty)
    items = on.read(values, "values", GROUPED)
    read, shape = read_keys(on, given)
    shape, further = paired_shapes(items.shape, shape)
    factors = kind = None
    if weights is not None:
        factors = on.read(weights, "weights", WEIGHTS)
        require_weights_fit(factors, "the keys", shape)
        kind = weight_type(factors.dtype, factors.ndim, items.dtype)
    if not on.plain:
        operands = placed(given, read, len(shape))
        operands["weights"] = weights, 0 if factors is None else len(shape) - factors.ndim
        labels.require_lined_up({"values": (values, max(len(shape) - items.ndim, 0)), **operands})
        skipnan = skipnan or (items.nan_is_null if type(items) is Entries else nan_is_null(values))
    wanted = None if dtype is None else sum_dtype(dtype)
    dtypes: tuple[Any, ...] = ()
    fills: tuple[Any, ...] = ()
    for each in ops:
        dtypes += (own := result_dtype(each, items.dtype, kind, wanted),)
        fills += (
            None if isinstance(empty, Absent) or each == "count" else on.item(empty, own, "empty"),
        )
    groups = None if ngroups is None else group_shape(ngroups, read)
    ignore = None if ignore is None else ignored_key(ignore)
    how = Grouping(ops, dtypes, fills, shape, further, groups, ignore, bool(skipnan), wanted)
    results = on.group_reduce(items, read, factors, how)
    return results[0] if isinstance(op, str) else tuple(results)
