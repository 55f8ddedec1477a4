"""Each job resamples in batches, and gives the distribution of a statistic."""

from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, generator


def same_distribution(ours: Any, theirs: Any) -> bool:
    """The Kolmogorov-Smirnov test, at a level of about one in a million."""
    ours, theirs = np.sort(ours), np.sort(theirs)
    gap = np.abs(np.searchsorted(theirs, ours) - np.arange(len(ours))).max()
    return len(ours) == len(theirs) and bool(gap < 3.8 * np.sqrt(len(ours)))


def permutation_test() -> Work:
    """The largest covariance of any of 50 features with an outcome, over 10,000 shuffles."""
    rng, batches = generator(), 50
    features, outcome = (rng.standard_normal(shape, np.float32) for shape in ((2000, 50), 2000))
    copies = np.broadcast_to(outcome, (200, len(outcome)))

    def largest(shuffled: Any) -> Any:
        return np.abs(shuffled @ features).max(1)

    def with_ndsift() -> Any:
        return np.concatenate([largest(ndsift.permuted(copies, 1, seed=i)) for i in range(batches)])

    def with_numpy() -> Any:
        rng, shuffled = generator(), copies.copy()
        return np.concatenate(
            [largest(rng.permuted(shuffled, axis=1, out=shuffled)) for _ in range(batches)]
        )

    return Work([features], with_ndsift, {"numpy": lambda np: [with_numpy]}, same_distribution)


def bootstrap() -> Work:
    """The means of 10,000 resamples."""
    sample, batches = generator().lognormal(size=5000), 100
    shape = 100, len(sample)

    def with_ndsift() -> Any:
        return np.concatenate(
            [ndsift.choice(sample, shape, seed=i).mean(1) for i in range(batches)]
        )

    def with_numpy(draw: Any) -> Any:
        rng = generator()
        return np.concatenate([draw(rng).mean(1) for _ in range(batches)])

    spellings = [
        lambda: with_numpy(lambda rng: rng.choice(sample, shape)),
        lambda: with_numpy(lambda rng: sample[rng.integers(len(sample), size=shape)]),
    ]
    return Work([sample], with_ndsift, {"numpy": lambda np: spellings}, same_distribution)


JOBS = [
    Case("Permutation test with a matmul, 10,000 shuffles", 1, permutation_test),
    Case("Bootstrap of 5,000 values, 10,000 resamples", 1, bootstrap),
]
