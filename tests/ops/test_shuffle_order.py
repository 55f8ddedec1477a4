"""The order that a seed gives is a stored format. Never change an expected value here."""

import hashlib
import itertools
import math

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support import stream
from support.arrays import assert_same
from support.runtime import runtime


def digest(a):
    return hashlib.sha256(a.astype("<i8").tobytes()).hexdigest()[:16]


def test_the_reference_generator():
    assert stream.philox(0, (0, 0, 0, 0)) == (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)


def test_short_known_answers(every_runtime):
    assert ndsift.permutation(10, seed=0).tolist() == [7, 8, 0, 5, 4, 3, 9, 6, 2, 1]
    assert ndsift.permutation(10, seed=42).tolist() == [4, 5, 3, 0, 6, 1, 8, 2, 9, 7]
    assert ndsift.permutation(10, seed=2**64 - 1).tolist() == [4, 3, 1, 2, 9, 7, 0, 8, 6, 5]
    rows = ndsift.permuted([range(5)] * 3, axis=1, seed=42)
    assert rows.tolist() == [[1, 2, 4, 3, 0], [2, 0, 3, 4, 1], [1, 2, 3, 4, 0]]


@pytest.mark.parametrize(
    ("n", "start", "expected"),
    [
        (2**20, [266509, 1041344, 388627, 722620], "2e58828932d17dc4"),
        (2**20 + 1, [490917, 519363, 737767, 398629], "9da1e99fb7c30cf0"),
        (3_000_000, [2255322, 2438738, 299277, 2630282], "5d7d557b9d403f25"),
    ],
)
def test_long_known_answers(every_runtime, n, start, expected):
    for dtype in (np.int32, np.int64):
        order = ndsift.permutation(n, seed=42, dtype=dtype)
        assert (order.dtype, order[:4].tolist(), digest(order)) == (dtype, start, expected)


def test_known_answer_for_a_second_long_lane(every_runtime):
    row = ndsift.permuted(np.tile(np.arange(2**20 + 1), (2, 1)), axis=1, seed=42)[1]
    assert row[:4].tolist() == [288926, 460378, 386752, 648731]
    assert digest(row) == "23ce340b6699420d"


@pytest.mark.parametrize("n", [0, 1, 2, 3, 63, 64, 65, 1023, 1025, 70_001, 2**21 + 1])
def test_against_the_reference(every_runtime, n):
    key = 0x0123456789ABCDEF + n
    assert_same(ndsift.permutation(n, seed=key), stream.permutation(n, key))


@pytest.mark.parametrize("n", [50, 8193, 70_001, 2**20])
def test_many_threads_share_one_bucket(n):
    def results():
        x = np.arange(2 * n, dtype=np.float32)
        return [
            *(ndsift.permutation(n, seed=n, dtype=dtype) for dtype in (np.int32, np.int64)),
            ndsift.permutation(x[::2], seed=n),
            ndsift.permuted(x[:n].reshape(1, n), 1, seed=n),
        ]

    with runtime(_core.simd_name(), 1, 0):
        expected = results()
    with runtime(_core.simd_name(), 16, n // 8):
        for got, wanted in zip(results(), expected, strict=True):
            assert_same(got, wanted)


def assert_uniform(counts, freedom):
    """Chi-squared, on both sides: too even is as suspect as too uneven."""
    statistic = ((counts - counts.mean()) ** 2).sum() / counts.mean()
    assert abs(statistic - freedom) < 4 * math.sqrt(2 * freedom)


@pytest.mark.parametrize("across", ["seeds", "lanes"])
def test_all_orders_of_four_items_are_equally_likely(across):
    if across == "seeds":
        orders = np.array([ndsift.permutation(4, seed=seed) for seed in range(24_000)])
    else:
        orders = ndsift.permuted(np.tile(np.arange(4), (240_000, 1)), axis=1, seed=5)
    counts = [(orders == order).all(1).sum() for order in itertools.permutations(range(4))]
    assert sum(counts) == len(orders)
    assert_uniform(np.array(counts), 23)


@pytest.mark.parametrize("seed", range(3))
def test_positions_and_neighbours_past_the_bucket_threshold(seed):
    n, bins = 2**21 + 64, 64
    order = ndsift.permutation(n, seed=seed)
    coarse, fine = order * bins // n, order % bins
    position = np.arange(n) * bins // n
    destination = ndsift.invert_permutation(order) * bins // n
    for a, b in [
        (position, coarse),
        (position, fine),
        (coarse, np.roll(coarse, 1)),  # neighbours in the result
        (destination, np.roll(destination, 1)),  # neighbours in the input
    ]:
        assert_uniform(np.bincount(a * bins + b, minlength=bins**2), (bins - 1) ** 2)
    rises = np.count_nonzero(np.diff(order) > 0)
    assert abs(rises - (n - 1) / 2) < 4 * math.sqrt((n + 1) / 12)


def test_lengths_do_not_share_an_order():
    assert (ndsift.permutation(1000, seed=1) == ndsift.permutation(1001, seed=1)[:1000]).sum() < 10


def test_kinds_of_seed():
    def order(seed):
        return ndsift.permutation(50, seed=seed).tolist()

    def through_sequence(entropy):
        return order(int(np.random.SeedSequence(entropy).generate_state(1, np.uint64)[0]))

    assert order(np.uint64(7)) == order(np.array(7)) == order(7)
    assert order(np.random.SeedSequence(7)) == through_sequence(7)
    assert order(2**64) == through_sequence(2**64)
    assert order((42, 3)) == order([42, 3]) == order(np.array([42, 3])) == through_sequence((42, 3))
    generator, twin = np.random.default_rng(1), np.random.default_rng(1)
    for _ in range(2):
        assert order(generator) == order(int(twin.integers(2**64, dtype=np.uint64)))
    assert order(None) != order(None)


def test_a_refused_call_does_not_advance_a_generator():
    generator = np.random.default_rng(1)
    with pytest.raises(ValueError, match="items"):
        ndsift.permute_together([1], [1, 2], seed=generator)
    assert generator.random() == np.random.default_rng(1).random()


def test_bad_seeds():
    for seed in (-1, (3, -1), np.int8(-1)):
        with pytest.raises(ValueError, match="= -1 is negative"):
            ndsift.permutation(3, seed=seed)
    for seed in (1.5, "42", True, (1, 2.0), np.random.RandomState):
        with pytest.raises(TypeError, match="seed"):
            ndsift.permutation(3, seed=seed)
