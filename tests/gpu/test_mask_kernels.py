"""Masks and `where` on a device, at sizes that reach each path of their kernels."""

import numpy as np
import pytest

import ndsift
from support.agreement import DEVICE_WIDTHS, agree, device_layouts, on_drawn_cases
from support.arrays import assert_same, random_items

TILE = 8192


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", "f4", "i8", "c8", "c16"])
def test_hits_of_every_width_and_layout(cupy, rng, dtype):
    a = np.where(rng.random((3, 7, 811)) < 0.4, 1 if dtype[0] != "c" else 1j, -0.0).astype(dtype)
    for view in device_layouts(a):
        for function in ndsift.flatnonzero, ndsift.nonzero, ndsift.argwhere:
            assert agree(cupy, function, view, dtype=rng.choice(["i4", "i8"])) is None


@pytest.mark.parametrize("size", [1, 31, 32, TILE - 1, TILE, TILE + 1, 3 * TILE])
@pytest.mark.parametrize("share", [0, 0.02, 1])
def test_hits_around_the_ends_of_tiles(cupy, rng, size, share):
    mask = rng.random(size) < share
    for limit in None, 1, TILE, size - 1:
        assert agree(cupy, ndsift.flatnonzero, mask, limit=limit) is None
    assert agree(cupy, ndsift.boolean_mask, np.arange(size), mask) is None


def test_coordinates_of_many_axes(cupy, rng):
    mask = rng.random((2,) * 13 + (1,) * 19) < 0.5
    assert agree(cupy, ndsift.argwhere, mask) is None
    assert agree(cupy, ndsift.nonzero, mask) is None


@pytest.mark.parametrize("limit", [None, 2, 4, 9])
def test_counts_carry_across_waves_and_the_blocks_of_a_scan(cupy, limit):
    places = [3, 255 * TILE, 256 * TILE, 300 * TILE + 5, 1030 * TILE, 1400 * TILE]
    mask = np.zeros(1400 * TILE + 1, bool)
    mask[places] = True
    assert cupy.get(ndsift.flatnonzero(cupy.put(mask), limit=limit)).tolist() == places[:limit]


def put_masked(a, mask, values, axis=0):
    ndsift.put_masked(a, mask, values, axis)
    return a


@pytest.mark.parametrize("dtype", DEVICE_WIDTHS)
@pytest.mark.parametrize(
    ("shape", "axis", "count"),
    [((20_001,), 0, 1), ((90, 101), 0, 2), ((9001, 2), 0, 1), ((700, 3), 0, 1), ((3, 50, 4), 1, 1)],
)
def test_items_and_slices_move_both_ways(cupy, rng, dtype, shape, axis, count):
    mask = rng.random(shape[axis : axis + count]) < 0.6
    for a in device_layouts(random_items(rng, shape, dtype)):
        assert agree(cupy, ndsift.boolean_mask, a, mask, axis) is None
        values = random_items(rng, ndsift.boolean_mask(a, mask, axis).shape, dtype)
        choices = values, np.flip(values), values.take([0], axis), 7
        assert agree(cupy, put_masked, a, mask, choices[rng.integers(4)], axis) is None


@on_drawn_cases
def test_put_masked(gpu, d):
    a = d.items(d.shape(size=3000))
    a = a if a.flags.writeable else a.copy()
    axis = d.axis(a) % a.ndim
    mask = d.mask(a.shape[axis : axis + d.one_of([1, 2, 3])])
    shape = [d.one_of([n, n, n, 1]) for n in ndsift.boolean_mask(a, mask, axis).shape]
    shape[axis] += d.one_of([0, 0, 0, 2])
    values = d.layout(random_items(d.rng, shape[d.one_of([0, 0, 1]) :], a.dtype))
    agree(gpu, put_masked, a, mask, d.one_of([values, values, 3, 300]), axis)


@pytest.mark.parametrize("dtype", DEVICE_WIDTHS)
@pytest.mark.parametrize("length", [2, 6, 7, 48])
def test_put_masked_fills_rows_with_one_value(cupy, rng, dtype, length):
    def in_part(a, mask, part):
        ndsift.put_masked(a[part], mask, 3)
        return a

    a, mask = random_items(rng, (40, 3, length + 16), dtype), rng.random(40) < 0.5
    for columns in slice(length), slice(1, length + 1), slice(None, None, 2), slice(None):
        for rows in 0, slice(None):
            assert agree(cupy, in_part, a, mask, (slice(None), rows, columns)) is None


def test_put_masked_reads_its_operands_before_it_writes(gpu, rng):
    flags, numbers = rng.random((2 * TILE, 2)) < 0.5, np.arange(3 * TILE)

    def shifted(a):
        ndsift.put_masked(a[1:], a[:-1, 0], True)
        return a

    def from_itself(a, mask):
        return put_masked(a, mask, a[:-TILE])

    assert agree(gpu, shifted, flags) is None
    assert agree(gpu, from_itself, numbers, numbers % 3 > 0) is None


@pytest.mark.parametrize("dtype", DEVICE_WIDTHS)
@pytest.mark.parametrize("shape", [(1003,), (21, 48), (50, 7)])
def test_where_reads_every_layout(cupy, rng, dtype, shape):
    def operands(a):
        return [*device_layouts(a), a[..., :1], a[0, ...]]

    xs, ys = (operands(random_items(rng, shape, dtype)) for _ in range(2))
    flags = rng.random(shape) < 0.5
    conditions = operands(flags) + operands(flags.astype("f4"))
    for i, condition in enumerate(conditions):
        for y in ys[i % len(ys)], 5:
            assert agree(cupy, ndsift.where, condition, xs[rng.integers(len(xs))], y) is None


def test_where_fills_an_operand_or_an_unaligned_out(gpu):
    a, flags = np.arange(99, dtype="i2"), np.arange(99) % 3 == 0
    x, room = gpu.put(a), gpu.put(np.zeros(101, "i2"))
    ndsift.where(gpu.put(flags), x, -1, out=room[1:100])
    assert_same(gpu.get(room), np.pad(np.where(flags, a, -1), 1))
    assert ndsift.where(gpu.put(flags), -1, x, out=x) is x
    assert_same(gpu.get(x), np.where(flags, -1, a))


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_operands_that_start_between_multiples_of_16_bytes(gpu, rng, dtype):
    a = rng.integers(3, size=TILE + 50).astype(dtype)
    x = gpu.put(a)
    for call in (
        lambda a: ndsift.flatnonzero(a[1:]),
        lambda a: ndsift.where(a[1:-2], a[2:-1], a[3:]),
        lambda a: ndsift.count_nonzero(a[3:]),
        lambda a: ndsift.top_k(a[1:], 4).indices,
        lambda a: ndsift.permutation(a[1:-1].reshape(-1, 2), seed=1),
        lambda a: ndsift.take(a[1:-1].reshape(-1, 2), [4, 2], 0),
    ):
        assert_same(gpu.get(call(x)), np.asarray(call(a)))
