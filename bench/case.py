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


@dataclass
class Work:
    inputs: list[Any]  # contiguous arrays that any kernel must read in full
    ours: Call
    peers: dict[str, Peer]
    agrees: Callable[[Any, Any], bool] = equal
    scratch_limit: int = 0  # bytes allowed beyond the result, apart from per-thread buffers
    in_place: bool = False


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
