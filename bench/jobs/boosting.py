"""The inner job of a gradient-boosted tree."""

from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, generator
from .loops import compiled, prange, threads

ROWS, FEATURES, BINS, LEAVES = 1_000_000, 28, 256, 8


@compiled
def _histogram_loop(bins: Any, leaves: Any, gradients: Any, parts: int) -> Any:
    """The spare bins keep the features out of each other's sets of the cache."""
    sums = np.zeros((parts, LEAVES, FEATURES, BINS + 4, 2))
    for part in prange(parts):
        for row in range(part * ROWS // parts, (part + 1) * ROWS // parts):
            own, first, second = sums[part, leaves[row]], gradients[row, 0], gradients[row, 1]
            for feature in range(FEATURES):
                own[feature, bins[row, feature], 0] += first
                own[feature, bins[row, feature], 1] += second
    return sums.sum(0)[:, :, :BINS]


def histograms() -> Work:
    """Sum two derivatives by leaf, feature and bin. Some features fill only a few bins."""
    rng = generator()
    used = rng.choice([4, 32, BINS, BINS], FEATURES)
    bins = (rng.random((ROWS, FEATURES), "f4") ** 2 * used).astype(np.uint8)
    leaves = (rng.random(ROWS) ** 2 * LEAVES).astype(np.uint8)
    gradients = np.stack([rng.normal(size=ROWS), rng.random(ROWS) / 4], 1).astype(np.float32)
    shape = LEAVES, FEATURES, BINS

    def with_ndsift() -> Any:
        keys = leaves[:, None], np.arange(FEATURES), bins
        return ndsift.group_reduce(gradients[:, None], keys, "sum", shape, dtype=np.float64)

    def by_feature(xp: Any) -> list[Any]:
        columns = xp.asarray(bins.T.copy())  # a peer may keep its table by columns

        def by_bincount() -> Any:
            weights = [xp.asarray(each.astype(np.float64)) for each in gradients.T]
            first = xp.asarray(leaves.astype(np.intp) * BINS)
            cells = (first + column for column in columns)
            sums = [xp.bincount(each, w, LEAVES * BINS) for each in cells for w in weights]
            return np.reshape(sums, (FEATURES, 2, LEAVES, BINS)).transpose(2, 0, 3, 1)

        return [by_bincount]

    return Work(
        [bins, leaves, gradients],
        with_ndsift,
        {"torch": by_feature, "numpy": by_feature},
        np.allclose,
        loop=lambda numba: [lambda: _histogram_loop(bins, leaves, gradients, threads())],
    )


UNEVEN_JOBS = [Case("Histograms of gradients for 1M rows of 28 features", 1, histograms)]
