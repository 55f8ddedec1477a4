"""The best k of long, middling and short rows, and the order within ragged ones."""

from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, N, Work, values
from ..peers import bound
from .ragged import in_awkward, rows, same_rows, scratch, storage


def numpy_top_k(a: Any, k: int, axis: int = -1, largest: bool = True) -> tuple[Any, Any]:
    """Partition, then sort what is left. Unlike ndsift, this breaks ties any way it likes."""
    n, before = a.shape[axis], (slice(None),) * (axis % a.ndim)
    part = slice(n - k, None) if largest else slice(k)
    indices = np.argpartition(a, n - k if largest else k - 1, axis)[*before, part]
    best = np.take_along_axis(a, indices, axis)
    order = np.argsort(best, axis)[*before, :: -1 if largest else 1]
    return np.take_along_axis(best, order, axis), np.take_along_axis(indices, order, axis)


def same_best(a: Any, axis: int, ours: Any, theirs: Any) -> bool:
    """Peers may pick another of two equal items, so each side's indices are looked up."""
    found = [np.take_along_axis(a, np.asarray(each[1]), axis) for each in (ours, theirs)]
    return all(np.array_equal(ours[0], each) for each in (np.asarray(theirs[0]), *found))


def top_k(k: int, length: int) -> Work:
    a = values(N // length, length)
    return Work(
        [a],
        partial(ndsift.top_k, a, k),
        {
            "numpy": lambda np: [partial(numpy_top_k, a, k)],
            "torch": lambda torch: [partial(torch.topk, torch.from_numpy(a), k)],
            "tensorflow": lambda tf: [bound(tf.constant, partial(tf.math.top_k, k=k), a)],
        },
        partial(same_best, a, -1),
    )


def argsort() -> Work:
    x = rows(values)

    def with_numpy() -> Any:
        """Rows of one length make a matrix."""
        lengths, result = x.lengths, np.empty(len(x.values), np.int64)
        for length in range(1, lengths.max() + 1):
            cells = x.offsets[:-1][lengths == length, None] + np.arange(length)
            result[cells] = x.values[cells].argsort(1, "stable")
        return result, x.offsets

    return Work(
        storage(x),
        lambda: x.argsort(),
        {"numpy": lambda np: [with_numpy], "awkward": lambda ak: in_awkward(ak.argsort, x)},
        same_rows,
        scratch(x),
    )


CASES = [
    Case("`top_k`, 100 of each row of (2, 2**23)", 12, partial(top_k, 100, 2**23)),
    Case("`top_k`, 50 of (256, 65536)", 4, partial(top_k, 50, 65536)),
    Case("`top_k`, 10 of (16384, 1024)", 3, partial(top_k, 10, 1024)),
    Case("`top_k`, 4 of (2**18, 64)", 4, partial(top_k, 4, 64)),
    Case("ragged `argsort`", 10, argsort),
]
