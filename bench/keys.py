"""Keys as users have them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .case import N, generator

BLOCK = 2048


def _power_law(keys: Any, groups: int) -> Any:
    """The k-th key has a share of about 1 / k."""
    return (groups ** (keys / groups)).astype(np.int32) - 1


# Each makes its keys from random ones.
SPREADS: dict[str, Callable[[Any, int], Any]] = {
    "random": lambda keys, groups: keys,
    "all equal": lambda keys, groups: np.full_like(keys, groups - 1),
    "sorted": lambda keys, groups: np.sort(keys),
    "in runs of 100": lambda keys, groups: np.repeat(keys[: len(keys) // 100 + 1], 100)[
        : len(keys)
    ],
    # Rising blocks, which are skewed within.
    "clustered": lambda keys, groups: np.sort(keys) // BLOCK * BLOCK + (keys % BLOCK) ** 2 // BLOCK,
    "by a power law": _power_law,
    "by a scattered power law": lambda keys, groups: (
        generator().permutation(groups).astype(np.int32)[_power_law(keys, groups)]
    ),
    "by a steep power law": lambda keys, groups: groups // (keys + 1) - 1,
}


def keys_of(groups: int, size: int = N, spread: str = "random") -> Any:
    return SPREADS[spread](generator().integers(groups, size=size, dtype=np.int32), groups)
