"""The calls whose scaling is shown. N is 2**24, and values are float32.

Each entry makes its inputs only when it is chosen, and returns the call to time.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Call, N, generator, mask, values
from ..keys import SPREADS, keys_of

ROWS = 2**20
SQUARE = 4096, 4096


def keys(end: int, *shape: int) -> Any:
    return generator().integers(end, size=shape or N)


def order() -> Any:
    return ndsift.permutation(N, seed=2)


def ragged() -> Any:
    """Return N values in 2**20 rows of uneven lengths."""
    return ndsift.Ragged.from_lengths(values(N), generator().multinomial(N, np.ones(ROWS) / ROWS))


def seeded(function: Callable[..., Any], *arguments: Any, **options: Any) -> Call:
    return partial(function, *arguments, seed=1, **options)


def by_key(op: Any, groups: int, size: int = N, spread: str = "random") -> Call:
    labels = keys_of(groups, size, spread)
    return partial(ndsift.group_reduce, values(size), labels, op, groups, empty=0)


CALLS: dict[str, Callable[[], Call]] = {
    "unravel_index": lambda: partial(ndsift.unravel_index, keys(N), (256, 256, 256)),
    "compare": lambda: partial(ndsift.compare, values(N), ">", 0.5),
    "argwhere": lambda: partial(ndsift.argwhere, mask(0.5, 256, 256, 256)),
    "boolean_mask": lambda: partial(ndsift.boolean_mask, values(N), mask(0.5, N)),
    "boolean_mask, columns": lambda: partial(
        ndsift.boolean_mask, values(*SQUARE), mask(0.5, 4096), 1
    ),
    "where": lambda: partial(ndsift.where, mask(0.5, N), values(N), -values(N)),
    "argmin": lambda: partial(ndsift.argmin, values(N)),
    "argmin, axis 0": lambda: partial(ndsift.argmin, values(*SQUARE), 0),
    "take": lambda: partial(ndsift.take, values(N), order()),
    "scatter": lambda: partial(ndsift.scatter, order(), values(N), N),
    "scatter, batch of 24": lambda: partial(
        ndsift.scatter, keys(ROWS, 24, 2**18), values(24, 2**18), (24, ROWS), batch_dims=1
    ),
    "put_along_axis, one lane": lambda: partial(
        ndsift.put_along_axis, values(N), order(), values(N), 0
    ),
    "invert_permutation": lambda: partial(ndsift.invert_permutation, order()),
    "permutation of positions": lambda: seeded(ndsift.permutation, N),
    "permutation of values": lambda: seeded(ndsift.permutation, values(N)),
    "permutation of rows": lambda: seeded(ndsift.permutation, values(ROWS, 16)),
    "permutation of columns": lambda: seeded(ndsift.permutation, values(*SQUARE), 1),
    "shuffle of values": lambda: seeded(ndsift.shuffle, values(N)),
    "shuffle of rows": lambda: seeded(ndsift.shuffle, values(ROWS, 16)),
    "shuffle of wide rows": lambda: seeded(ndsift.shuffle, values(2**16, 256)),
    "permuted, axis 1": lambda: seeded(ndsift.permuted, values(*SQUARE), 1),
    "permuted, axis 0": lambda: seeded(ndsift.permuted, values(*SQUARE), 0),
    "choice": lambda: seeded(ndsift.choice, values(5000), N),
    "choice, distinct": lambda: seeded(ndsift.choice, 10**9, ROWS, replace=False),
    "choice_along_axis, distinct": lambda: seeded(
        ndsift.choice_along_axis, values(2**16, 256), 10, replace=False
    ),
    "choice_along_axis by weight": lambda: seeded(
        ndsift.choice_along_axis, 2**17, 1, p=values(128, 2**17)
    ),
    "choice by weight": lambda: seeded(ndsift.choice, ROWS, 4 * ROWS, p=generator().random(ROWS)),
    "top_k, one lane": lambda: partial(ndsift.top_k, values(N), 100),
    "top_k, one lane, large k": lambda: partial(ndsift.top_k, values(N), ROWS),
    "top_k, rows": lambda: partial(ndsift.top_k, values(*SQUARE), 20),
    "group_indices, 1,000 groups": lambda: partial(ndsift.group_indices, keys(1000)),
    "group_indices, 2**20 groups": lambda: partial(ndsift.group_indices, keys(ROWS)),
    "bincount, 1,000 bins": lambda: partial(ndsift.bincount, keys(1000)),
    "bincount, 2**20 bins": lambda: partial(ndsift.bincount, keys(ROWS)),
    "group_reduce, 1,000 groups": lambda: partial(
        ndsift.group_reduce, values(N), keys(1000), "sum"
    ),
    "group_reduce, 2**20 groups": lambda: partial(
        ndsift.group_reduce, values(N), keys(ROWS), "sum"
    ),
    **{
        f"group_reduce, keys {spread}": partial(by_key, "sum", ROWS, N, spread)
        for spread in SPREADS
        if spread != "random"
    },
    "group_reduce max, keys by a power law": partial(by_key, "max", ROWS, N, "by a power law"),
    "group_reduce of 2**20 values": partial(by_key, "sum", 2**16, 2**20),
    "group_reduce of 2**22 values": partial(by_key, "sum", 2**18, 2**22),
    "group_reduce, three ops": partial(by_key, ("sum", "min", "max"), 1000),
    "group_reduce of rows": lambda: partial(
        ndsift.group_reduce, values(ROWS, 32), keys(2**16, ROWS), "sum"
    ),
    "take_reduce, bags of rows": lambda: partial(
        ndsift.take_reduce, values(ROWS, 16), ragged().with_flat_values(keys(ROWS)), "sum"
    ),
    "take_reduce, one long row": lambda: partial(
        ndsift.take_reduce, values(ROWS), keys(ROWS), "sum", weights=values(N)
    ),
    "unique, 1,000 ids": lambda: partial(ndsift.unique, keys(1000) * 2**40, False, True),
    "unique, 2**20 ids": lambda: partial(ndsift.unique, keys(ROWS) * 3**25, False, True),
    "unique rows": lambda: partial(ndsift.unique, keys(100, 2 * ROWS, 3), axis=0),
    "put_masked": lambda: partial(ndsift.put_masked, values(N), mask(0.5, N), 0),
    "repeat": lambda: partial(ndsift.repeat, values(N // 4), keys(9, N // 4)),
    "ragged boolean_mask": lambda: partial(ndsift.boolean_mask, ragged(), ragged() > 0.5),
    "ragged compare and select": lambda: partial(lambda r: r[r > 0.5], ragged()),
    "ragged take of rows": lambda: partial(ndsift.take, ragged(), keys(ROWS, ROWS), 0),
    "ragged slice": lambda: partial(lambda r: r[:, :8], ragged()),
    "ragged sum": lambda: partial(ragged().sum, axis=1),
    "ragged argsort": lambda: ragged().argsort,
    "ragged permuted": lambda: seeded(ndsift.permuted, ragged(), 1),
    "ragged to_dense": lambda: partial(ragged().to_dense, width=16),
}
