import math
from functools import partial
from typing import Any

import numpy as np

import ndsift

from ...cases.sample import BYTES_PER_DRAW, BYTES_PER_WEIGHT
from ..inputs import Inputs
from ..trial import Trial
from .shuffle import RNG, same_items

# NumPy takes seconds on more weighted draws than this.
MOST_BY_WEIGHT = 2**20


def same_form(ours: Any, theirs: Any) -> bool:
    """The tests check the draws themselves."""
    return bool(ours.shape == theirs.shape and ours.dtype == theirs.dtype)


def choice_of_slices(draw: Inputs) -> Trial:
    a = draw.array()
    axis = draw.axis(a.ndim)
    replace = draw.pick([True, False], True, "replace={}")
    size = max(a.shape[axis] // draw.pick([1, 1, 10], 1, "1 in {}"), 1)
    options = {"size": size, "replace": replace, "axis": axis}
    return Trial(
        partial(ndsift.choice, a, **options, seed=1),
        [partial(RNG.choice, a, **options)],
        0 if replace else BYTES_PER_DRAW * size,
        same_form,
    )


def choice_of_range(draw: Inputs) -> Trial:
    size = draw.size
    n = draw.pick([size, 4 * size, 20 * size, 10**10, 2**64 // 3 + 1], size, "of {}")
    replace = draw.pick([True, False], True, "replace={}")
    return Trial(
        partial(ndsift.choice, n, size, replace, seed=1),
        [partial(RNG.choice, n, size, replace)],
        0 if replace else BYTES_PER_DRAW * size,
        same_form,
    )


def choice_by_weight(draw: Inputs) -> Trial:
    n, dtype = draw.size, draw.dtype(["f4", "f8"])
    power = draw.pick([0, 1, 8], 1, "weights to the power {}")
    weights = draw.values((n,), np.dtype("f8")) ** power
    p = draw.laid_out((weights / weights.sum()).astype(dtype))
    replace = draw.pick([True, False], True, "replace={}")
    size = min(max(n // draw.pick([4, 1000], 4, "1 in {}"), 1), MOST_BY_WEIGHT)
    return Trial(
        partial(ndsift.choice, n, size, replace, p, seed=1),
        [partial(RNG.choice, n, size, replace, p)],
        BYTES_PER_WEIGHT * n,
        same_form,
    )


def choice_along_axis(draw: Inputs) -> Trial:
    a = draw.array()
    axis = draw.axis(a.ndim)
    replace = draw.pick([True, False], True, "replace={}")
    k = max(a.shape[axis] // draw.pick([1, 10, 1000], 10, "1 in {}"), 1)
    shape = (*a.shape[:axis], k, *a.shape[axis + 1 :])

    def with_numpy() -> Any:
        if replace:
            return np.take_along_axis(a, RNG.integers(a.shape[axis], size=shape), axis)
        return RNG.permuted(a, axis=axis)[(slice(None),) * axis + (slice(k),)]

    return Trial(
        partial(ndsift.choice_along_axis, a, k, axis, replace=replace, seed=1),
        [with_numpy],
        (8 if replace else BYTES_PER_DRAW) * math.prod(shape),
        same_form,
    )


def choice_along_axis_by_weight(draw: Inputs) -> Trial:
    p = draw.array(["f2", "f4", "f4", "f8", "i4"])
    axis = draw.axis(p.ndim)
    n = p.shape[axis]
    k = min(draw.pick([1, 1, 8], 1, "k={}"), n)

    def by_sums() -> Any:
        sums = p.cumsum(axis, np.result_type(p, np.float32))
        totals = sums.take([-1], axis)
        points = RNG.random(totals.shape, np.float32) * totals
        return (sums >= points).argmax(axis, keepdims=True)

    def by_exponential_keys() -> Any:
        keys = RNG.standard_exponential(p.shape, np.float32) / p
        return keys.argpartition(k - 1, axis).take(range(k), axis)

    return Trial(
        partial(ndsift.choice_along_axis, n, k, axis, replace=False, p=p, seed=1),
        [by_sums if k == 1 else by_exponential_keys],
        p.size + 8 * k * (p.size // n) + (p.nbytes if p.strides[axis] > p.itemsize else 0),
        same_form,
    )


def lazy_permutation(draw: Inputs) -> Trial:
    n = draw.size
    return Trial(
        lambda: np.asarray(ndsift.LazyPermutation(n, seed=1)),
        [partial(RNG.permutation, n)],
        agrees=same_items,
    )


TRIALS = {
    "choice": choice_of_slices,
    "choice(n)": choice_of_range,
    "choice(p=)": choice_by_weight,
    "choice_along_axis": choice_along_axis,
    "choice_along_axis(p=)": choice_along_axis_by_weight,
    "LazyPermutation": lazy_permutation,
}
