"""Libraries shuffle into different orders, so each result is checked as a permutation of its input.

The data is ``arange``, which float32 holds exactly up to N: every item names its own origin.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, N, Peer, Work, generator
from ..peers import bound, jitted

BYTES_PER_POSITION = 16


def numbered(*shape: int) -> Any:
    return np.arange(math.prod(shape), dtype=np.float32).reshape(shape)


def shuffles_of(x: Any, axis: int, slices_whole: bool) -> Callable[[Any, Any], bool]:
    def is_shuffle(result: Any) -> bool:
        result = np.asarray(result)
        if slices_whole and x.ndim == 2:
            restored = result.take(result.take(0, 1 - axis).argsort(), axis)
        else:
            restored = np.sort(result, axis)
        return np.array_equal(restored, x) and not np.array_equal(result, x)

    return lambda ours, theirs: is_shuffle(ours) and is_shuffle(theirs)


def permutation_of_range() -> Work:
    return Work(
        [],
        lambda: ndsift.permutation(N, seed=1),
        {
            "numpy": lambda np: [partial(generator().permutation, N)],
            "torch": lambda torch: [partial(torch.randperm, N)],
            "polars": lambda pl: [lambda: pl.int_range(N, eager=True).shuffle()],
            "tensorflow": lambda tf: [lambda: tf.random.shuffle(tf.range(N, dtype=tf.int64))],
        },
        shuffles_of(np.arange(N), 0, True),
        BYTES_PER_POSITION * N,
    )


def permutation(shape: tuple[int, ...], axis: int = 0) -> Work:
    x, n, rng = numbered(*shape), shape[axis], generator()
    peers: dict[str, Peer] = {
        "numpy": lambda np: [
            lambda: rng.permutation(x, axis),
            lambda: x.take(rng.permutation(n), axis),
        ],
        "torch": lambda torch: [
            bound(torch.from_numpy, lambda x: x.index_select(axis, torch.randperm(n)), x)
        ],
        "tensorflow": lambda tf: [
            bound(
                tf.constant, lambda x: tf.gather(x, tf.random.shuffle(tf.range(n)), axis=axis), x
            ),
            *([bound(tf.constant, tf.random.shuffle, x)] if axis == 0 else []),
        ],
    }
    if n <= 2**16:  # JAX shuffles by sorting several times, which takes seconds on more
        peers["jax"] = lambda jax: [
            jitted(jax, partial(jax.random.permutation, axis=axis), jax.random.key(1), x)
        ]
    if x.ndim == 1:
        peers["polars"] = lambda pl: [bound(pl.Series, pl.Series.shuffle, x)]
    ours = partial(ndsift.permutation, x, axis, seed=1)
    return Work([x], ours, peers, shuffles_of(x, axis, True), BYTES_PER_POSITION * n)


def shuffle_rows() -> Work:
    x, rng = numbered(2**20, 16), generator()
    mine, n = x.copy(), len(x)

    def in_place(shuffle: Callable[[Any], Any], rows: Any) -> Any:
        shuffle(rows)
        return rows

    def take_and_copy_back(rows: Any) -> None:
        rows[...] = rows.take(rng.permutation(n), 0)

    return Work(
        [mine],
        partial(in_place, partial(ndsift.shuffle, seed=1), mine),
        {
            "numpy": lambda np: [
                partial(in_place, rng.shuffle, x.copy()),
                partial(in_place, take_and_copy_back, x.copy()),
            ],
            "torch": lambda torch: [
                bound(torch.tensor, lambda t: t.copy_(t.index_select(0, torch.randperm(n))), x)
            ],
        },
        shuffles_of(x, 0, True),
        BYTES_PER_POSITION * n,
        in_place=True,
    )


def permuted(axis: int) -> Work:
    x, rng = numbered(4096, 4096), generator()

    def in_contiguous_lanes() -> Any:
        lanes = x.swapaxes(axis, 1).copy()
        return rng.permuted(lanes, axis=1, out=lanes).swapaxes(axis, 1)

    return Work(
        [x],
        partial(ndsift.permuted, x, axis, seed=1),
        {
            "numpy": lambda np: [partial(rng.permuted, x, axis=axis), in_contiguous_lanes],
            "torch": lambda torch: [
                bound(
                    torch.from_numpy, lambda x: x.gather(axis, torch.rand_like(x).argsort(axis)), x
                )
            ],
        },
        shuffles_of(x, axis, False),
        BYTES_PER_POSITION * 4096,
    )


HEADLINE = [
    Case("`permutation(N)`", 8, permutation_of_range),
    Case("`permutation` of N values", 10, partial(permutation, (N,))),
    Case("`permutation` of 2**16 values", 2.5, partial(permutation, (2**16,))),
    Case("`permutation`, rows of (2**20, 16)", 3, partial(permutation, (2**20, 16))),
    Case("`shuffle` in place, rows of (2**20, 16)", 2.5, shuffle_rows),
    Case("`permutation`, columns of (4096, 4096)", 2, partial(permutation, (4096, 4096), 1)),
    Case("`permuted`, (4096, 4096), axis 1", 12, partial(permuted, 1)),
    Case("`permuted`, (4096, 4096), axis 0", 8, partial(permuted, 0)),
]
