from functools import partial
from typing import Any

import numpy as np

import ndsift

from ...case import Call
from ...cases.shuffle import BYTES_PER_POSITION
from ..inputs import Inputs
from ..trial import Trial

RNG = np.random.default_rng(0)


def same_items(ours: Any, theirs: Any) -> bool:
    """A check for shuffles that is quick on any dtype: the tests check their order."""
    counts = [np.bincount(np.ravel(a).view(np.uint8)[:: a.itemsize]) for a in (ours, theirs)]
    return bool(ours.shape == theirs.shape and np.array_equal(counts[0], counts[1]))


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


TRIALS = {
    "permutation(n)": permutation_of_range,
    "permutation": permutation,
    "shuffle": shuffle,
    "permuted": permuted,
    "invert_permutation": invert_permutation,
}
