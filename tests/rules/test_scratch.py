"""Each row of the table of scratch in docs/memory.md, in C and Fortran order."""

import tracemalloc
from functools import cache

import numpy as np
import pytest

import ndsift as nd
from ndsift import _core
from support.runtime import runtime

SHAPE = 1500, 1400
N = SHAPE[0] * SHAPE[1]
# One thread's buffers. An array of 2 bytes for each item would not fit.
BUFFERS = 3 << 20


class Inputs:
    def __init__(self, order):
        rng = np.random.default_rng(1)
        self.keys = rng.integers(N, size=SHAPE, dtype="i4").copy(order)
        self.few, self.places = self.keys % 100, self.keys % SHAPE[1]
        self.mask, self.x = self.keys < N // 2, self.keys.astype("f4")
        self.ids = self.keys * np.int64(3**20)
        self.quarter = self.keys // 4
        self.out = np.zeros_like(self.x)
        # Two long lanes, or many slices of two items.
        self.tall = rng.random((N // 2 + 1, 2), "f4").copy(order)
        self.counts = self.few.ravel() % 3


inputs = cache(Inputs)
# The call, and its scratch in bytes for each item.
CASES = {
    "boolean_mask": (lambda d: nd.boolean_mask(d.x, d.mask), 1 / 8),
    "put_masked": (
        lambda d: nd.put_masked(d.out, d.mask, d.counts[: d.mask.sum()].view("f4")),
        1 / 8,
    ),
    "argwhere": (lambda d: nd.argwhere(d.x > N - 9999), 1 + 1 / 8),
    "flatnonzero": (lambda d: nd.flatnonzero(d.mask), 1 / 8),
    "where": (lambda d: nd.where(d.mask, d.x, d.keys), 0),
    "where with out": (lambda d: nd.where(d.mask, d.x, d.out, out=d.out), 0),
    "count_nonzero": (lambda d: (nd.count_nonzero(d.x, 0), nd.count_nonzero(d.x, 1)), 0),
    "scatter": (lambda d: nd.scatter(d.keys, d.x, SHAPE, batch_dims=0), 16),
    "scatter adds": (lambda d: nd.scatter(d.keys, d.x, SHAPE, batch_dims=0, reduce="sum"), 16),
    "put_along_axis": (lambda d: nd.put_along_axis(d.out, d.places, d.x, 1), 16),
    "put_along_axis adds": (
        lambda d: nd.put_along_axis(d.out, d.keys, d.x, None, reduce="sum"),
        16,
    ),
    "group_reduce": (lambda d: nd.group_reduce(d.x, d.keys, "mean", N), 16),
    "group_reduce by two tables": (lambda d: nd.group_reduce(d.x, d.quarter, "sum"), 2 * 8 / 4),
    "group_reduce of few groups": (lambda d: nd.group_reduce(d.x, d.few, "sum"), 0),
    "bincount": (lambda d: nd.bincount(d.few, d.x, axis=1), 16),
    "take_reduce of one row": (lambda d: nd.take_reduce(d.x[0], d.counts, "sum"), 0),
    "unique": (lambda d: nd.unique(d.keys), 16),
    "unique with all results": (lambda d: nd.unique(d.keys, True, True, True), 16),
    "unique unsorted": (lambda d: nd.unique(d.keys, True, True, True, sorted=False), 32),
    # Beside its 2 bytes, it reserves tables of 1.5 MiB, of which it touches little.
    "unique of few values": (lambda d: nd.unique(d.few, True, True, True), 2 + (3 << 19) / N),
    "unique of 8 bytes with all results": (lambda d: nd.unique(d.ids, True, True, True), 18),
    "group_indices": (
        lambda d: nd.group_indices(d.keys, N, dtype="i4").values,
        8 + 8,
    ),  # and the offsets
    "take_reduce": (lambda d: nd.take_reduce(d.tall, d.places, "mean", weights=d.x), 0),
    "repeat": (lambda d: nd.repeat(d.x, d.counts), 1),
    "draws": (lambda d: nd.choice_along_axis(d.x, 700), 8 / 2),
    "distinct draws": (lambda d: nd.choice_along_axis(d.x, 700, 0, replace=False), 8 / 2),
    "distinct draws from a long lane": (
        lambda d: nd.choice_along_axis(N, N // 16, replace=False),
        80 / 16,
    ),
    "weighted draws": (lambda d: nd.choice_along_axis(SHAPE[1], 1, p=d.x), 4),
    "shuffle": (lambda d: nd.shuffle(d.tall), 4 / 8),
    "permuted lanes in place": (lambda d: nd.permuted(d.tall, 0, out=d.tall), 4 / 8),
    "permuted whole in place": (lambda d: nd.permuted(d.out, out=d.out), 4 / 8),
    "permuted whole": (lambda d: nd.permuted(d.x), 0),
    "permuted whole with out": (lambda d: nd.permuted(d.x, out=d.out), 0),
    "permuted short lanes": (lambda d: nd.permuted(d.x, 0, out=d.out), 0),
    "shuffle of rows": (lambda d: nd.shuffle(d.out), 0),
    "permutation": (lambda d: nd.permutation(d.tall), 16 / 2),
}


def size_of(result):
    if isinstance(result, tuple):
        return sum(map(size_of, result))
    return getattr(result, "nbytes", 0)


def run_within(call, d, scratch):
    """The kernels are refused more than so much, and NumPy's temporaries are traced."""
    with runtime(_core.simd_name(), 1, 0):
        tracemalloc.start()
        try:
            result = call(d)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        room = scratch + (0 if result is d.out or result is d.tall else size_of(result))
        assert peak <= room
        _core.set_memory_left(room)
        try:
            call(d)
        finally:
            _core.set_memory_left(0)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("name", CASES)
def test_scratch_is_as_stated(name, order):
    call, per_item = CASES[name]
    run_within(call, inputs(order), int(per_item * N) + BUFFERS)


def test_both_kinds_of_scratch_are_seen():
    with pytest.raises(MemoryError):
        run_within(CASES["permutation"][0], inputs("F"), N)
    with pytest.raises(AssertionError):
        run_within(lambda d: d.x.copy().sum(), inputs("C"), BUFFERS)
