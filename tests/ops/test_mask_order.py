"""A Mask stores its bits in its input's memory order, which no use of it may reveal."""

import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ndsift

# Both ways to transpose bits: as squares of 64, and through flags where an axis is short.
SHAPES = [
    *[(700, n) for n in (2, 3, 4, 5)],
    *[(n, 1501) for n in (2, 3, 4, 5, 16)],
    (130, 67),
    (600, 20),
    (5, 70, 33),
    (64, 1, 2, 64),
    (0, 4),
]


def laid_out(a, order):
    """The same items, with the axes lying in memory in that order."""
    return np.ascontiguousarray(a.transpose(order)).transpose(np.argsort(order))


def layouts(a):
    for order in itertools.islice(itertools.permutations(range(a.ndim)), 1, None, a.ndim - 1):
        yield laid_out(a, order)
    yield np.asfortranarray(a[::-1])[::-1]
    yield np.asfortranarray(np.repeat(a, 2, 0))[::2]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_use_gives_what_the_bool_array_does(shape, every_runtime):
    rng = np.random.default_rng(0)
    x, others = rng.random(shape, np.float32), rng.random(shape) < 0.5
    flags = x > 0.6
    saved = pickle.dumps(ndsift.Mask(flags))
    for a in layouts(x):
        for mask in (ndsift.compare(a, ">", 0.6), ndsift.Mask(a > 0.6)):
            assert (mask.shape, mask.count) == (shape, flags.sum())
            for axis in (None, *range(x.ndim), (0, x.ndim - 1)):
                assert_array_equal(ndsift.count_nonzero(mask, axis), flags.sum(axis))
            assert_array_equal(
                ndsift.count_nonzero(mask, 0, keepdims=True), flags.sum(0, keepdims=True)
            )
            for y in (a, x, np.stack([x, -x]), np.asfortranarray(np.stack([x, -x]))):
                assert_array_equal(ndsift.where(mask, y, 9), np.where(flags, y, 9))
            for other in (others, *layouts(others)):
                assert_array_equal(~mask & other, ~flags & others)
            assert np.asarray(mask).flags.c_contiguous
            assert_array_equal(mask, flags)
            assert_array_equal(ndsift.Mask(mask), flags)
            assert_array_equal(mask.reshape((x.size,)), flags.ravel())
            assert_array_equal(ndsift.boolean_mask(a, mask), x[flags])
            assert_array_equal(ndsift.argwhere(mask), np.argwhere(flags))
            assert_array_equal(ndsift.flatnonzero(mask, limit=3), np.flatnonzero(flags)[:3])
            assert pickle.dumps(mask) == saved


def test_broadcast_axes():
    x = np.asfortranarray(np.random.default_rng(0).random((70, 90)))
    for a in (np.broadcast_to(x, (3, 70, 90)), np.broadcast_to(x[:, None], (70, 3, 90))):
        assert_array_equal(ndsift.compare(a, "<", 0.5), a < 0.5)


def test_threads_may_ask_for_c_order_at_once():
    x = np.asfortranarray(np.random.default_rng(0).random((500, 500)))
    with ThreadPoolExecutor(4) as pool:
        for _ in range(10):
            for found in pool.map(ndsift.flatnonzero, [ndsift.compare(x, "<", 0.1)] * 4):
                assert_array_equal(found, np.flatnonzero(x < 0.1))
