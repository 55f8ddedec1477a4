"""From a seed to the 64-bit key of a shuffle."""

import os
import sys
from typing import Any, NoReturn

import numpy as np

from .options import integer


def _entropy(value: Any, name: str) -> Any:
    if isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim):
        return [_entropy(each, f"{name}[{i}]") for i, each in enumerate(value)]
    number = integer(value, name)
    if number < 0:
        raise ValueError(f"{name} = {number} is negative")
    return number


def is_stateful(seed: Any) -> bool:
    """Whether it gives a new key each time."""
    torch_generator = getattr(sys.modules.get("torch"), "Generator", ())
    generators = np.random.Generator, np.random.RandomState, np.random.BitGenerator
    return seed is None or isinstance(seed, (*generators, torch_generator))


def refuse_capture() -> NoReturn:
    raise ValueError(
        "a CUDA graph would keep one draw of the seed, and give the same order on every replay; "
        "shuffle outside the capture, or pass an integer as the seed if one order is meant"
    )


def key_for(seed: Any) -> int:
    """Return the key. This advances a generator, so call it after every other check."""
    if type(seed) is int and 0 <= seed < 2**64:
        return seed
    if seed is None:
        return int.from_bytes(os.urandom(8))
    if isinstance(seed, np.random.RandomState):
        return int(seed.randint(2**64, dtype=np.uint64))
    if (torch := sys.modules.get("torch")) and isinstance(seed, torch.Generator):
        word = torch.empty((), dtype=torch.int64, device=seed.device)
        return int(word.random_(-(2**63), None, generator=seed)) % 2**64
    if isinstance(seed, np.random.BitGenerator):
        seed = np.random.Generator(seed)
    if isinstance(seed, np.random.Generator):
        return int(seed.integers(2**64, dtype=np.uint64))
    if not isinstance(seed, np.random.SeedSequence):
        if not isinstance(seed, list | tuple | range) and not hasattr(seed, "__index__"):
            raise TypeError(
                "seed must be None, an integer, a sequence of integers, a SeedSequence or a "
                f"generator of NumPy or torch, not {seed!r}"
            )
        entropy = _entropy(seed, "seed")
        if isinstance(entropy, int) and entropy < 2**64:
            return entropy
        seed = np.random.SeedSequence(entropy)
    return int(seed.generate_state(1, np.uint64)[0])
