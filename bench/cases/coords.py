import math
from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, N, Work, generator
from ..peers import bound, jitted

SHAPE = (61, 223, 227, 63)


def unravel(count: int) -> Work:
    flat = generator().integers(math.prod(SHAPE), size=count)

    def by_division() -> Any:
        """NumPy divides by a scalar with vector multiplications."""
        rest, coords = flat, []
        for extent in SHAPE[:0:-1]:
            quotient = rest // extent
            coords.append(rest - quotient * extent)
            rest = quotient
        return rest, *coords[::-1]

    return Work(
        [flat],
        lambda: ndsift.unravel_index(flat, SHAPE),
        {
            "numpy": lambda np: [lambda: np.unravel_index(flat, SHAPE), by_division],
            "torch": lambda torch: [partial(torch.unravel_index, torch.from_numpy(flat), SHAPE)],
            "jax": lambda jax: [jitted(jax, lambda i: jax.numpy.unravel_index(i, SHAPE), flat)],
            "tensorflow": lambda tf: [bound(tf.constant, tf.unravel_index, flat, np.array(SHAPE))],
        },
    )


def ravel() -> Work:
    flat = generator().integers(math.prod(SHAPE), size=N)
    coords = [each.copy() for each in np.unravel_index(flat, SHAPE)]

    def in_torch(torch: Any, *coords: Any) -> Any:
        flat = torch.add(coords[1], coords[0], alpha=SHAPE[1])
        for extent, each in zip(SHAPE[2:], coords[2:], strict=True):
            torch.add(each, flat, alpha=extent, out=flat)
        return flat

    return Work(
        coords,
        lambda: ndsift.ravel_multi_index(coords, SHAPE),
        {
            "numpy": lambda np: [lambda: np.ravel_multi_index(coords, SHAPE)],
            "torch": lambda torch: [bound(torch.from_numpy, partial(in_torch, torch), *coords)],
            "jax": lambda jax: [
                jitted(jax, lambda *c: jax.numpy.ravel_multi_index(c, SHAPE, "clip"), *coords)
            ],
        },
    )


HEADLINE = [
    Case(f"`unravel_index`, N indices, shape {SHAPE}", 4, partial(unravel, N)),
    Case("`unravel_index`, 2**16 indices", 5, partial(unravel, 2**16)),
    Case("`ravel_multi_index`, N coordinates", 2, ravel),
]
