"""Each function on drawn inputs, with NumPy's spellings of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Call, equal
from ..cases.shuffle import BYTES_PER_POSITION
from .inputs import ITEMS, NUMBERS, Inputs

RNG = np.random.default_rng(0)


@dataclass
class Trial:
    ours: Call
    numpy: list[Call]  # the first is the function of the same name, or the nearest
    scratch_limit: int = 0
    agrees: Callable[[Any, Any], bool] = equal


def same_items(ours: Any, theirs: Any) -> bool:
    """A check for shuffles that is quick on any dtype: the tests check their order."""
    counts = [np.bincount(np.ravel(a).view(np.uint8)[:: a.itemsize]) for a in (ours, theirs)]
    return bool(ours.shape == theirs.shape and np.array_equal(counts[0], counts[1]))


def namesake(name: str, *args: Any, scratch_limit: int = 0, **options: Any) -> Trial:
    ours, theirs = (partial(getattr(each, name), *args, **options) for each in (ndsift, np))
    return Trial(ours, [theirs], scratch_limit)


def _dims(draw: Inputs) -> tuple[int, ...]:
    options = [(1000, 777), (61, 223, 227), (5,) * 8, (2**20 + 1, 2**20 + 3, 2**20 + 5)]
    return draw.pick(options, (1000, 777), "in {}")


def unravel_index(draw: Inputs) -> Trial:
    dims = _dims(draw)
    flat = draw.indices(min(math.prod(dims), 2**31 - 1), draw.shape())
    flat = draw.laid_out(flat)
    # NumPy 2.4.6 misreads some layouts, so it is given a clean copy, untimed.
    theirs = partial(np.unravel_index, flat.copy(), dims)
    return Trial(partial(ndsift.unravel_index, flat, dims), [theirs])


def ravel_multi_index(draw: Inputs) -> Trial:
    dims = _dims(draw)
    coords = draw.laid_out(draw.indices(min(dims), draw.shape()))
    mode = draw.pick(["raise", "wrap", "clip"], "raise")
    apart = [coords.copy("K") if coords.flags.forc else coords for _ in dims]
    return namesake("ravel_multi_index", apart, dims, mode)


def finding(name: str, draw: Inputs) -> Trial:
    a = draw.truths()
    return namesake(name, a, scratch_limit=a.size // 8)


def count_nonzero(draw: Inputs) -> Trial:
    a = draw.truths()
    return namesake("count_nonzero", a, draw.axis(a.ndim, True))


def extremum(name: str, draw: Inputs) -> Trial:
    a = draw.array(NUMBERS)
    return namesake(name, a, draw.axis(a.ndim, True))


def argmin_coords(draw: Inputs) -> Trial:
    a = draw.array(NUMBERS)
    return Trial(
        partial(ndsift.argmin_coords, a), [lambda: np.unravel_index(np.argmin(a), a.shape)]
    )


def boolean_mask(draw: Inputs) -> Trial:
    a = draw.array()
    axis = draw.axis(a.ndim, a.ndim > 1)
    if axis is None:
        mask = draw.laid_out(draw.mask(a.shape), "{} mask")
        spellings = [lambda: np.compress(mask.ravel(), a), lambda: a[mask]]
    else:
        mask, index = draw.mask((a.shape[axis],)), (slice(None),) * axis
        spellings = [partial(np.compress, mask, a, axis), lambda: a[*index, mask]]
    return Trial(partial(ndsift.boolean_mask, a, mask, axis or 0), spellings, mask.size // 8)


def take(draw: Inputs) -> Trial:
    a = draw.array()
    axis = draw.axis(a.ndim, True)
    length = a.size if axis is None else a.shape[axis]
    return namesake("take", a, draw.indices(length, (length,)), axis)


def take_along_axis(draw: Inputs) -> Trial:
    a = draw.array()
    axis = draw.axis(a.ndim)
    return namesake("take_along_axis", a, draw.indices(a.shape[axis], a.shape), axis)


def where(draw: Inputs) -> Trial:
    shape, dtype = draw.shape(), draw.dtype(ITEMS)
    condition = draw.laid_out(draw.mask(shape), "{} condition")
    x = draw.laid_out(draw.values(shape, dtype), "{} x")
    if draw.pick(["array y", "scalar y"], "array y") == "scalar y":
        return namesake("where", condition, x, np.zeros((), dtype))
    return namesake("where", condition, x, draw.laid_out(draw.values(shape, dtype), "{} y"))


def where_rows(draw: Inputs) -> Trial:
    x = draw.array()
    condition, y = draw.mask(x.shape[:1]), x.copy("K")
    column = (slice(None),) + (None,) * (x.ndim - 1)
    return Trial(
        partial(ndsift.where_rows, condition, x, y), [lambda: np.where(condition[column], x, y)]
    )


def scatter(draw: Inputs) -> Trial:
    values = draw.array()
    cells = values.shape[-1] * draw.pick([1, 4], 1, "{} cells per value")
    shape, indices = (*values.shape[:-1], cells), draw.indices(cells, values.shape)

    def put() -> Any:
        result = np.zeros(shape, values.dtype)
        np.put_along_axis(result, indices, values, -1)
        return result

    def assign() -> Any:
        result = np.zeros(shape, values.dtype)
        result[indices] = values
        return result

    ours = partial(ndsift.scatter, indices, values, shape, batch_dims=values.ndim - 1)
    return Trial(ours, [put, assign] if values.ndim == 1 else [put])


def permutation(draw: Inputs) -> Trial:
    a = draw.array()
    axis = draw.axis(a.ndim)
    n = a.shape[axis]
    spellings: list[Call] = [
        partial(RNG.permutation, a, axis),
        lambda: a.take(RNG.permutation(n), axis),
    ]
    ours = partial(ndsift.permutation, a, axis, seed=1)
    return Trial(ours, spellings, BYTES_PER_POSITION * n, same_items)


def permutation_of_range(draw: Inputs) -> Trial:
    n = draw.size
    ours = partial(ndsift.permutation, n, seed=1)
    return Trial(ours, [partial(RNG.permutation, n)], BYTES_PER_POSITION * n, same_items)


def shuffle(draw: Inputs) -> Trial:
    a = draw.array()
    a = a if a.flags.writeable else a.copy()
    axis, before = draw.axis(a.ndim), a.copy()
    return Trial(
        partial(ndsift.shuffle, a, axis, seed=1),
        [partial(RNG.shuffle, a, axis)],
        BYTES_PER_POSITION * a.shape[axis],
        lambda *_: same_items(a, before),
    )


def permuted(draw: Inputs) -> Trial:
    a = draw.array()
    axis = draw.axis(a.ndim, True)
    limit = BYTES_PER_POSITION * (a.size if axis is None else a.shape[axis])
    ours = partial(ndsift.permuted, a, axis, seed=1)
    return Trial(ours, [partial(RNG.permuted, a, axis=axis)], limit, same_items)


def invert_permutation(draw: Inputs) -> Trial:
    order = draw.laid_out(draw.order())

    def assign() -> Any:
        inverse = np.empty(len(order), np.int64)
        inverse[order] = np.arange(len(order))
        return inverse

    return Trial(partial(ndsift.invert_permutation, order), [assign])


TRIALS: dict[str, Callable[[Inputs], Trial]] = {
    "unravel_index": unravel_index,
    "ravel_multi_index": ravel_multi_index,
    **{name: partial(finding, name) for name in ("flatnonzero", "nonzero", "argwhere")},
    "count_nonzero": count_nonzero,
    **{name: partial(extremum, name) for name in ("argmin", "argmax")},
    "argmin_coords": argmin_coords,
    "boolean_mask": boolean_mask,
    "take": take,
    "take_along_axis": take_along_axis,
    "where": where,
    "where_rows": where_rows,
    "scatter": scatter,
    "permutation": permutation,
    "permutation(n)": permutation_of_range,
    "shuffle": shuffle,
    "permuted": permuted,
    "invert_permutation": invert_permutation,
}
