"""Steps of a particle filter and of a weather model."""

from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, N, Work, close, generator, values
from .loops import compiled, prange, serial


@serial
def _resample_loop(particles: Any, weights: Any, shift: float) -> Any:
    out, total, done = np.empty_like(particles), 0.0, 0
    for source in range(len(particles)):
        total += weights[source]
        while done < int(total * len(particles) + shift):
            for column in range(particles.shape[1]):
                out[done, column] = particles[source, column]
            done += 1
    return out


def resample_particles() -> Work:
    """Systematic resampling: a particle is copied once for each mark of an even grid it covers."""
    count, shift, rng = 1_000_000, 0.37, generator()
    particles, weights = rng.random((count, 6)), rng.lognormal(0, 1.5, count)
    weights /= weights.sum()

    def copies() -> Any:
        marks = np.empty(count + 1)
        marks[0] = 0
        np.cumsum(weights, out=marks[1:])
        marks *= count
        marks += shift
        return np.diff(marks.astype(np.int32))

    def by_take() -> Any:
        return particles.take(np.repeat(np.arange(count), copies()), 0)

    return Work(
        [particles, weights],
        lambda: ndsift.repeat(particles, copies(), axis=0),
        {"numpy": lambda np: [lambda: np.repeat(particles, copies(), axis=0), by_take]},
        loop=lambda _: [partial(_resample_loop, particles, weights, shift)],
    )


SATURATION, RATE, HEAT = np.array([0.8, 1e-6, 2.5], np.float32)


@compiled
def _condense_loop(vapour: Any, cloud: Any, temperature: Any) -> None:
    for cell in prange(len(vapour)):
        if vapour[cell] > SATURATION:
            condensed = (vapour[cell] - SATURATION) * RATE * np.exp(-temperature[cell])
            vapour[cell] -= condensed
            cloud[cell] += condensed
            temperature[cell] += HEAT * condensed


def condense() -> Work:
    """Each side updates fields of its own. The rate is so low that the same cells stay moist."""
    start = values(3, N)

    def updated(vapour: Any, cloud: Any, temperature: Any) -> Any:
        condensed = (vapour - SATURATION) * RATE * np.exp(-temperature)
        vapour -= condensed
        cloud += condensed
        temperature += HEAT * condensed
        return vapour, cloud, temperature

    def with_ndsift(fields: Any) -> Any:
        moist = ndsift.compare(fields[0], ">", SATURATION)
        parts = updated(*(ndsift.boolean_mask(each, moist) for each in fields))
        for field, part in zip(fields, parts, strict=True):
            ndsift.put_masked(field, moist, part)
        return fields

    def with_numpy(fields: Any) -> Any:
        moist = np.flatnonzero(fields[0] > SATURATION)
        parts = updated(*(each.take(moist) for each in fields))
        for field, part in zip(fields, parts, strict=True):
            field[moist] = part
        return fields

    def with_numba(fields: Any) -> Any:
        _condense_loop(*fields)
        return fields

    def agrees(*results: Any) -> bool:
        """The cloud starts at zero, so its pattern shows each side's change."""
        ours, theirs = (each[1] / each[1].max() for each in results)
        return close(*results) and bool(np.abs(ours - theirs).max() < 1e-3)

    start[1] = 0
    return Work(
        list(start),
        partial(with_ndsift, start.copy()),
        {"numpy": lambda np: [partial(with_numpy, start.copy())]},
        agrees,
        loop=lambda _: [partial(with_numba, start.copy())],
    )


OTHER_JOBS = [
    Case("Systematic resampling of 1M particles", 1, resample_particles),
    Case("Update three fields of 16M cells where a fifth are moist", 1, condense),
]
