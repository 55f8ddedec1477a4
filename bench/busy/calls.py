"""Calls that take a chosen time on one thread."""

import functools
import timeit
from collections.abc import Callable

import ndsift

from ..case import Call, mask, values

KERNELS: dict[str, Callable[[int], Call]] = {
    "argmin": lambda n: functools.partial(ndsift.argmin, values(n)),
    "boolean_mask": lambda n: functools.partial(ndsift.boolean_mask, values(n), mask(0.5, n)),
    "permuted": lambda n: functools.partial(
        ndsift.permuted, values(max(n // 256, 1), 256), axis=1, seed=1
    ),
}
MICROSECONDS = 20, 100, 500, 2_000, 20_000


def size_for(kernel: str, microseconds: int) -> int:
    """Return the number of items that keeps one thread busy for about so long."""
    ndsift.set_num_threads(1)
    size = 1000 * microseconds
    for _ in range(3):
        seconds = min(timeit.repeat(KERNELS[kernel](size), number=1, repeat=5))
        size = max(round(size * microseconds * 1e-6 / seconds), 1)
    ndsift.set_num_threads(None)
    return size
