"""A job on the reads of a genome."""

from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, generator
from .loops import SCRAMBLE, compiled, prange, threads

RARE = 3


@compiled
def _kmer_loop(kmers: Any, parts: int) -> Any:
    """Each thread counts the k-mers that hash to its part, in a table with linear probing."""
    bits = int(np.log2(len(kmers) / parts))
    keys, counts = np.full(parts << bits, -1), np.zeros(parts << bits, np.int32)
    slots = np.empty(len(kmers), np.int32)
    for part in prange(parts):
        for i in range(len(kmers)):
            mixed = kmers[i] * SCRAMBLE
            if (mixed >> 16 & 0xFFFF) * parts >> 16 != part:
                continue
            first, at = np.int64(part) << bits, (mixed >> 64 - bits) & (1 << bits) - 1
            while keys[first + at] != kmers[i] and keys[first + at] >= 0:
                at = at + 1 & (1 << bits) - 1
            keys[first + at], slots[i] = kmers[i], first + at
            counts[first + at] += 1
    is_rare = np.empty(len(kmers), np.bool_)
    for i in prange(len(kmers)):
        is_rare[i] = counts[slots[i]] < RARE
    return is_rare


def rare_kmers() -> Work:
    """The reads cover a genome ten times, and one base in 200 is misread."""
    rng, k, reads, length = generator(), 21, 100_000, 100
    genome = rng.integers(4, size=1_000_000)
    bases = genome[rng.integers(len(genome) - length, size=(reads, 1)) + np.arange(length)]
    bases = (bases + (rng.random(bases.shape) < 0.005)) % 4
    windows = np.lib.stride_tricks.sliding_window_view(bases, k, 1)
    kmers = (windows @ 4 ** np.arange(k)).ravel()

    def with_ndsift() -> Any:
        _, numbers, counts = ndsift.unique(kmers, False, True, True, sorted=False, dtype=np.int32)
        return ndsift.take(counts < RARE, numbers)

    def with_numpy() -> Any:
        _, numbers, counts = np.unique(kmers, return_inverse=True, return_counts=True)
        return (counts < RARE)[numbers]

    def in_polars(pl: Any) -> list[Any]:
        frame = pl.DataFrame({"kmer": kmers})
        common = frame.lazy().group_by("kmer").len().filter(pl.col("len") >= RARE)
        joined = frame.lazy().join(common, "kmer", "left", maintain_order="left")
        return [
            lambda: frame.select(pl.len().over("kmer") < RARE).to_series(),
            lambda: joined.select(pl.col("len").is_null()).collect().to_series(),
        ]

    def in_arrow(pa: Any) -> list[Any]:
        def by_codes() -> Any:
            codes = pa.compute.dictionary_encode(pa.array(kmers)).indices.to_numpy()
            return (np.bincount(codes) < RARE).take(codes)

        return [by_codes]

    return Work(
        [kmers],
        with_ndsift,
        {"polars": in_polars, "pyarrow": in_arrow, "numpy": lambda np: [with_numpy]},
        loop=lambda numba: [lambda: _kmer_loop(kmers, threads())],
    )


UNEVEN_JOBS = [Case("Count 8M k-mers, and mark the rare ones", 1, rare_kmers)]
