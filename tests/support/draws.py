"""Cases for property tests."""

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from .arrays import INTEGERS, LAYOUTS, NUMBERS, OWNING, TIMES, WIDTHS, random_items

SEEDED = settings(
    derandomize=True, max_examples=100, deadline=None, suppress_health_check=HealthCheck
)
SEEDS = st.integers(0, 2**64 - 1)


class Draws:
    """Hypothesis draws the structure of a case, and a generator that it seeds fills in the data."""

    def __init__(self, data):
        self.draw = data.draw
        self.rng = np.random.default_rng(self.draw(SEEDS))

    def one_of(self, options):
        return self.draw(st.sampled_from(list(options)))

    def shape(self, least_ndim=1, size=20_000):
        extents = []
        for _ in range(self.draw(st.integers(least_ndim, 4))):
            extents.append(self.draw(st.integers(1, max(size, 1)) | st.integers(0, 5)))
            size //= max(extents[-1], 1)
        return tuple(self.draw(st.permutations(extents)))

    def axis(self, a):
        return self.draw(st.integers(-a.ndim, a.ndim - 1))

    def axes(self, a):
        return tuple(self.draw(st.lists(st.integers(0, a.ndim - 1), min_size=1, unique=True)))

    def layout(self, a):
        a = LAYOUTS[self.one_of(LAYOUTS)](np.asarray(a))
        if a.ndim and self.one_of([False] * 5 + [True]):
            a = np.broadcast_to(a[(slice(None),) * (self.axis(a) % a.ndim) + (slice(1),)], a.shape)
        return a

    def items(self, shape):
        return self.layout(
            random_items(self.rng, shape, self.one_of([*WIDTHS, "i8", *OWNING[:-1]]))
        )

    def mask(self, shape):
        return self.layout(self.rng.random(shape) < self.one_of([0.5, 0.01, 0.1, 0.97, 0, 1]))

    def numbers(self, shape):
        a = np.asarray(self.rng.integers(1, 9, shape) * self.mask(shape))
        a = a.astype(self.one_of(NUMBERS + TIMES))
        if a.dtype.kind in "fMm":
            special = ["NaT"] if a.dtype.kind in "Mm" else [np.nan, -0.0, -np.inf, -2]
            a[self.rng.random(shape) < 0.01] = self.one_of(special)
        return self.layout(a)

    def indices(self, shape, low, high):
        dtype = np.dtype(self.one_of(INTEGERS))
        low, high = max(low, np.iinfo(dtype).min), min(high, np.iinfo(dtype).max)
        return self.layout(self.rng.integers(low, high, shape).astype(dtype))
