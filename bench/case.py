"""What a benchmark case is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

N = 2**24

Call = Callable[[], Any]
# Given the imported library, converts the inputs untimed and returns the spellings to time.
Peer = Callable[[Any], list[Call]]


def equal(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, tuple | list):
        return len(ours) == len(theirs) and all(map(equal, ours, theirs))
    return np.array_equal(ours, np.asarray(theirs))


def close(ours: Any, theirs: Any) -> bool:
    """Compare floats that each library adds in an order of its own."""
    return all(
        np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=1e-4, atol=1e-5, equal_nan=True)
        for a, b in zip(ours, theirs, strict=True)
    )


@dataclass
class Work:
    inputs: list[Any]  # contiguous arrays that any kernel must read in full
    ours: Call
    peers: dict[str, Peer]
    agrees: Callable[[Any, Any], bool] = equal
    scratch_limit: int = 0  # bytes allowed beyond the result, apart from per-thread buffers
    in_place: bool = False
    loop: Peer | None = None  # the job written by hand for numba, which is reported separately


@dataclass
class Case:
    name: str
    target: float
    prepare: Callable[[], Work]


def generator() -> np.random.Generator:
    return np.random.default_rng(2026)


def values(*shape: int) -> Any:
    return generator().random(shape, np.float32)


def mask(share: float, *shape: int) -> Any:
    return np.random.default_rng(1).random(shape, np.float32) < share
