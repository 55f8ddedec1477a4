"""Keys as most fields have them: a few are very common, and most are rare."""

from typing import Any

import numpy as np


def power_law(rng: np.random.Generator, count: int, size: int | tuple[int, ...]) -> Any:
    """Return keys below ``count``. The k-th commonest has a share of about 1 / k."""
    ranks = ((count + 1) ** rng.random(size)).astype(np.int32) - 1
    return rng.permutation(count).astype(np.int32)[ranks]
