"""Shuffles on a device have the CPU's orders, at sizes that reach each path of their kernels."""

import numpy as np
import pytest

import ndsift
from support.agreement import DEVICE_WIDTHS, agree, device_layouts
from support.arrays import random_items


@pytest.mark.parametrize("dtype", DEVICE_WIDTHS)
@pytest.mark.parametrize(
    "shape",
    [
        (70, 1),  # a warp for several lanes
        (1500, 3),
        (5, 1024),
        (14, 1025),
        (5, 4095),
        (3, 1025),  # a block for each lane
        (2, 9001),
        (2, 16_387),  # chains
    ],
)
def test_lanes_of_every_length_and_layout(cupy, rng, dtype, shape):
    for seed, a in enumerate(device_layouts(random_items(rng, shape, dtype))):
        assert agree(cupy, ndsift.permuted, a, 1, seed=seed) is None


@pytest.mark.parametrize("length", [5, 5000, 20_000])
@pytest.mark.parametrize(
    ("dtype", "width"), [("u1", 1), ("u1", 3), ("f2", 2), ("f4", 4), ("c16", 1)]
)
def test_whole_slices(cupy, rng, length, dtype, width):
    for seed, a in enumerate(device_layouts(random_items(rng, (length, width), dtype))):
        assert agree(cupy, ndsift.permutation, a, seed=seed) is None


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((2**20,), "i4"), ((2**20 + 1,), "i4"), ((2**20 + 9,), "f8"), ((2, 2**20 + 3), "u2")],
)
def test_long_lanes_are_bucketed(cupy, rng, shape, dtype):
    assert agree(cupy, ndsift.permuted, random_items(rng, shape, dtype), -1, seed=42) is None


def test_slices_of_a_long_axis(cupy, rng):
    assert agree(cupy, ndsift.permutation, random_items(rng, (2**20 + 1, 3), "u1"), seed=1) is None


def test_many_long_lanes(cupy):
    a = np.arange(32 * 16_385, dtype="i4").reshape(32, -1)
    assert agree(cupy, ndsift.permuted, a, 1, seed=2**64 - 1) is None
