from functools import partial
from typing import Any

import numpy as np

import ndsift

from ...case import Call
from ...cases.top_k import numpy_top_k, same_best
from ..inputs import NUMBERS, Inputs
from ..trial import Trial

# A key and a position of 8 bytes each, twice over for the sort, for twice k candidates.
BYTES_PER_RESULT = 64


def top_k(draw: Inputs) -> Trial:
    a = draw.values(draw.shape(), draw.dtype(NUMBERS))
    axis = draw.axis(a.ndim)
    order = draw.pick(["random", "random", "ascending", "descending", "equal"], "random")
    if order == "equal":
        a[...] = a.flat[0]
    elif order != "random":
        a = np.sort(a, axis) if order == "ascending" else np.flip(np.sort(a, axis), axis).copy()
    a, n = draw.laid_out(a), a.shape[axis]
    k = min(max(draw.pick([1, 5, 100, n // 10, n // 2, n - 1, n], 5, "k = {}"), 1), n)
    mode = draw.pick(["largest", "smallest"], "largest")

    def by_sorting(kind: Any) -> Any:
        first = slice(-1, -k - 1, -1) if mode == "largest" else slice(k)
        indices = np.argsort(a, axis, kind)[*(slice(None),) * axis, first]
        return np.take_along_axis(a, indices, axis), indices

    spellings: list[Call] = [partial(numpy_top_k, a, k, axis, mode == "largest")]
    if 4 * k > n:
        # Only for narrow integers is the stable sort the quicker one.
        spellings.append(
            partial(by_sorting, "stable" if a.dtype.kind in "biu" and a.itemsize <= 2 else None)
        )
    ours = partial(ndsift.top_k, a, k, axis=axis, mode=mode)
    return Trial(ours, spellings, BYTES_PER_RESULT * k * (a.size // n), partial(same_best, a, axis))


def put_along_axis(draw: Inputs) -> Trial:
    values = draw.array()
    axis = draw.axis(values.ndim)
    shape = list(values.shape)
    shape[axis] *= draw.pick([1, 4], 1, "{} cells per value")
    indices = draw.indices(shape[axis], values.shape)
    ours, theirs = np.zeros(shape, values.dtype), np.zeros(shape, values.dtype)

    def put(library: Any, target: Any) -> Any:
        library.put_along_axis(target, indices, values, axis)
        return target

    return Trial(partial(put, ndsift, ours), [partial(put, np, theirs)])


def invert_permutations(draw: Inputs) -> Trial:
    shape = draw.shape()
    axis = draw.axis(len(shape))
    positions = np.indices(shape, sparse=True)[axis]
    orders = ndsift.permuted(np.broadcast_to(positions, shape), axis, seed=1)
    orders = np.asarray(orders, order=draw.pick(["C", "F"], "C"))

    def put() -> Any:
        inverse = np.empty(shape, np.int64)
        np.put_along_axis(inverse, orders, positions, axis)
        return inverse

    return Trial(partial(ndsift.invert_permutation, orders, axis), [put])


TRIALS = {
    "top_k": top_k,
    "put_along_axis": put_along_axis,
    "invert_permutation of a batch": invert_permutations,
}
