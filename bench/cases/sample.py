"""Libraries draw different samples, so each result is checked against the distribution."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, N, Work, generator
from ..peers import bound, jitted

DRAWS = 2**20
BYTES_PER_DRAW = 72
BYTES_PER_WEIGHT = 16


def drawn_from(cumulative: Callable[[Any], Any], size: int, distinct: bool = False) -> Any:
    """``cumulative`` gives the chance of a draw below each value."""

    def is_sample(result: Any) -> bool:
        result = np.asarray(result)
        items, counts = np.unique(result, return_counts=True)
        gap = np.abs(cumulative(items) - (np.cumsum(counts) - counts) / size).max()
        return bool(
            result.shape == (size,)
            and gap < 2.7 / np.sqrt(size)  # Kolmogorov-Smirnov, at about one in a million
            and abs((np.diff(result) > 0).mean() - 0.5) < 0.01
            and (len(items) == size or not distinct)
        )

    return lambda ours, theirs: is_sample(ours) and is_sample(theirs)


def without_replacement() -> Work:
    n, rng = 10**9, generator()
    return Work(
        [],
        partial(ndsift.choice, n, DRAWS, replace=False, seed=1),
        {"numpy": lambda np: [partial(rng.choice, n, DRAWS, replace=False)]},
        drawn_from(lambda items: items / n, DRAWS, distinct=True),
        BYTES_PER_DRAW * DRAWS,
    )


def with_replacement() -> Work:
    n, rng = 5000, generator()
    x = np.arange(n, dtype=np.float32)
    return Work(
        [x],
        partial(ndsift.choice, x, N, seed=1),
        {
            "numpy": lambda np: [
                partial(rng.choice, x, N),
                lambda: x[rng.integers(n, size=N, dtype=np.uint16)],
            ],
            "torch": lambda torch: [
                bound(
                    torch.from_numpy,
                    lambda x: x.index_select(0, torch.randint(n, (N,), dtype=torch.int32)),
                    x,
                )
            ],
            "polars": lambda pl: [
                bound(pl.Series, lambda x: x.sample(N, with_replacement=True), x)
            ],
            "jax": lambda jax: [
                jitted(jax, partial(jax.random.choice, shape=(N,)), jax.random.key(1), x)
            ],
        },
        drawn_from(lambda items: items / n, N),
    )


def by_weight() -> Work:
    n, rng = 2**20, generator()
    weights = rng.random(n) * np.linspace(0, 1, n)
    p = weights / weights.sum()
    below = np.cumsum(p) - p

    def from_table(method: str) -> Any:
        table = getattr(importlib.import_module("scipy.stats.sampling"), method)
        return lambda: table(p, random_state=rng).rvs(DRAWS)

    return Work(
        [p],
        partial(ndsift.choice, n, DRAWS, p=p, seed=1),
        {
            "numpy": lambda np: [partial(rng.choice, n, DRAWS, p=p)],
            "torch": lambda torch: [
                bound(torch.from_numpy, lambda p: p.multinomial(DRAWS, True), p)
            ],
            "scipy": lambda scipy: [
                from_table("DiscreteAliasUrn"),
                from_table("DiscreteGuideTable"),
            ],
        },
        drawn_from(lambda items: below[items], DRAWS),
        BYTES_PER_WEIGHT * n,
    )


def lazy_positions() -> Work:
    n = 10**9
    positions = np.arange(DRAWS) * (n // DRAWS)
    return Work(
        [positions],
        lambda: ndsift.LazyPermutation(n, seed=1)[positions],
        {
            "tensorflow": lambda tf: [
                bound(
                    tf.constant,
                    lambda at: tf.random.experimental.index_shuffle(at, [1, 2], n - 1),
                    positions,
                )
            ]
        },
        drawn_from(lambda items: items / n, DRAWS, distinct=True),
    )


CASES = [
    Case("`choice`, 2**20 of 10**9 without replacement", 4, without_replacement),
    Case("`choice`, N of 5,000 values with replacement", 2.5, with_replacement),
    Case("`choice`, 2**20 draws by 2**20 weights", 2, by_weight),
    Case("`LazyPermutation(10**9)`, 2**20 positions", 10, lazy_positions),
]
