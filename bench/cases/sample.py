"""Libraries draw different samples, so each result is checked against the distribution."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, N, Work, generator, values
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


def token_of_each_row(rows: int, length: int) -> Work:
    p = values(rows, length) ** 4
    p /= p.sum(1, keepdims=True)
    rng = generator()

    def is_sample(result: Any) -> bool:
        """The mean of the drawn weights is within five standard errors of what it should be."""
        drawn = np.take_along_axis(p, np.asarray(result).reshape(rows, 1), 1)
        return bool(abs(drawn.mean() - (p * p).sum(1).mean()) < 5 * drawn.std() / np.sqrt(rows))

    def search(torch: Any, p: Any) -> Any:
        sums = p.cumsum(1)
        return torch.searchsorted(sums, torch.rand(rows, 1) * sums[:, -1:])

    def count_below() -> Any:
        sums = p.cumsum(1)
        return (sums >= rng.random((rows, 1), np.float32) * sums[:, -1:]).argmax(1)

    return Work(
        [p],
        partial(ndsift.choice_along_axis, length, 1, p=p, seed=1),
        {
            "numpy": lambda np: [count_below],
            "torch": lambda torch: [
                bound(torch.from_numpy, partial(search, torch), p),
                bound(torch.from_numpy, lambda p: p.multinomial(1), p),
            ],
        },
        lambda ours, theirs: is_sample(ours) and is_sample(theirs),
    )


def distinct_of_each_row() -> Work:
    rows, length, k, rng = 2**14, 1024, 10, generator()
    x = np.tile(np.arange(length, dtype=np.float32), (rows, 1))
    is_uniform = drawn_from(lambda items: items / length, rows)

    def is_sample(result: Any) -> bool:
        result = np.asarray(result)
        distinct = result.shape == (rows, k) and np.diff(np.sort(result)).all()
        return bool(distinct and is_uniform(result[:, 0], result[:, 0]))

    def by_partition() -> Any:
        keys = rng.random(x.shape, np.float32)
        return np.take_along_axis(x, rng.permuted(keys.argpartition(k)[:, :k], axis=1), 1)

    return Work(
        [],
        partial(ndsift.choice_along_axis, x, k, replace=False, seed=1),
        {
            "numpy": lambda np: [
                by_partition,
                lambda: np.stack([rng.choice(row, k, replace=False) for row in x]),
            ],
            "torch": lambda torch: [
                bound(torch.from_numpy, lambda x: x.gather(1, torch.rand(x.shape).topk(k)[1]), x)
            ],
        },
        lambda ours, theirs: is_sample(ours) and is_sample(theirs),
        8 * rows * k,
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
    Case(
        "`choice_along_axis`, 1 by weight from each row of (256, 2**17)",
        1.8,
        partial(token_of_each_row, 256, 2**17),
    ),
    Case(
        "`choice_along_axis`, 1 by weight from each row of (2**20, 16)",
        1.8,
        partial(token_of_each_row, 2**20, 16),
    ),
    Case(
        "`choice_along_axis`, 10 distinct from each row of (2**14, 1024)", 15, distinct_of_each_row
    ),
    Case("`LazyPermutation(10**9)`, 2**20 positions", 10, lazy_positions),
]
