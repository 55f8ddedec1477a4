"""Gathering and reducing in one pass."""

from typing import Any

from .._checks.groups import EXTREMES, SUMS, require_weights_fit, result_dtype, weight_type
from .._interop import labels, nested
from .._interop.entries import GATHERED, WEIGHTS
from .._interop.libraries import PLAIN
from .._interop.owners import exported
from .._interop.roles import INDICES
from .._ops.dispatch import is_ragged, pick_engine, ragged_engine, untraced
from .._ragged.array import Ragged, wrap
from .._ragged_layout import Layout, checked, require_same_rows
from .._types import ABSENT, Absent, Array

__all__ = ["take_reduce"]


def take_reduce(a: Any, indices: Any, op: str, *, weights: Any = None, empty: Any = ABSENT) -> Any:
    """Return ``op`` over each row of ``take(a, indices, axis=0)``, which is never built.

    This is an embedding bag, the product with a CSR matrix, or interpolation from a mesh. Floats
    are multiplied and added as float64, and give the same bits on any number of threads and any
    CPU. Sums and means have gradients for ``a`` and ``weights``.

    Parameters
    ----------
    a
        An array. Its axes after the first are kept. Its nulls and NaN are treated as those among
        the values of `group_reduce` are.
    indices
        Integers, as a `Ragged` or a dense array, whose last axis is reduced. A negative one counts
        from the end, and one out of bounds is an IndexError.
    op
        "sum", "mean", "min" or "max". Dtypes are as in NumPy, and a NaN wins a search.
    weights
        Real numbers that broadcast to the shape of ``indices``. A sum then adds each slice times
        its weight, and a mean divides that by the sum of the weights. Beside ragged indices they
        are ragged too, or else are shaped like the indices' ``flat_values``, as a tensor with a
        gradient must be.
    empty
        The result for a row with no indices, which must fit the result's dtype. Without it a sum
        is 0, a mean is NaN, and the others are a ValueError.

    Examples
    --------
    >>> table = np.array([[1.0, 10.0], [2.0, 20.0], [4.0, 40.0]])
    >>> ndsift.take_reduce(table, ndsift.asragged([[0, 2], [], [1]]), "sum")
    array([[ 5., 50.],
           [ 0.,  0.],
           [ 2., 20.]])
    >>> ndsift.take_reduce([1.0, 2.0, 4.0], [[0, 1], [1, 2]], "sum", weights=[0.25, 0.75])
    array([1.75, 3.5 ])
    """
    if not isinstance(op, str) or op not in (*SUMS, *EXTREMES):
        raise ValueError(f"op must be one of 'sum', 'mean', 'min', 'max', not {op!r}")
    if weights is not None and op not in SUMS:
        raise ValueError(f"only a sum or mean takes weights, but op = {op!r}; leave weights out")
    if isinstance(indices, Ragged) or (
        type(indices) not in PLAIN and is_ragged(indices := exported(indices))
    ):
        return untraced(_of_ragged_rows, a, indices, op, weights, empty)
    return _reduced(a, indices, None, op, weights, empty)


def _reduced(a: Any, indices: Any, offsets: Array | None, op: str, weights: Any, empty: Any) -> Any:
    on = pick_engine("take_reduce", a, indices, weights, fill=empty)
    table, picks = on.read(a, "a", GATHERED), on.read(indices, "indices", INDICES)
    if table.ndim == 0 or picks.ndim == 0:
        raise ValueError(f"{'indices' if table.ndim else 'a'} must have at least one dimension")
    factors = kind = None
    if weights is not None:
        factors = on.read(weights, "weights", WEIGHTS)
        name = "indices" if offsets is None else "the flat values of indices"
        require_weights_fit(factors, name, picks.shape)
        kind = weight_type(factors.dtype, factors.ndim, table.dtype)
        if not on.plain:
            placed = {"indices": (indices, 0), "weights": (weights, picks.ndim - factors.ndim)}
            labels.require_lined_up(placed)
    dtype = result_dtype(op, table.dtype, kind)
    fill = None if isinstance(empty, Absent) else on.item(empty, dtype, "empty")
    return on.take_reduce(table, picks, offsets, factors, op, dtype, fill)


def _flat_weights(weights: Any, picks: Layout) -> Any:
    if not (is_ragged(weights := exported(weights)) or nested.is_nested_list(weights)):
        return weights
    factors = checked(ragged_engine().read(weights, "weights"))
    if factors.shape[: picks.depth + 1] != picks.shape[: picks.depth + 1] or (
        (factors.depth, factors.ndim) != (picks.depth, picks.ndim)
    ):
        raise ValueError(f"weights has shape {factors.shape}, but indices has {picks.shape}")
    require_same_rows(picks, factors, picks.depth, ("indices", "weights"))
    return factors.values


def _of_ragged_rows(a: Any, indices: Any, op: str, weights: Any, empty: Any) -> Any:
    """The rows are taken apart here, since the ragged engine could not carry a gradient."""
    picks = ragged_engine().read(indices, "indices", INDICES)
    outer, offsets = picks.levels, None
    if picks.values.ndim == 1:
        outer, offsets = outer[:-1], outer[-1]
    try:
        found = _reduced(a, picks.values, offsets, op, _flat_weights(weights, picks), empty)
    except IndexError as error:
        raise IndexError(f"in the flat values of indices, {error}") from None
    if not outer:
        return found
    return wrap(Layout(outer, ragged_engine().read(found, "the result").values, picks.narrow))
