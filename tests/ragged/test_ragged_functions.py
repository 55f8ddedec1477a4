import itertools

import numpy as np
import pytest

import ndsift
from ndsift import Ragged, asragged, tf
from support import stream
from support.arrays import OWNING, WIDTHS, assert_same, random_items
from support.nested import at_depth, kept, leaves, listed, nested, random_levels, stored_any_way

T, F = True, False
pytestmark = pytest.mark.usefixtures("every_runtime")


def structures(rng):
    """Yield levels and the shape of the values under them."""
    for depth, inner, rows in itertools.product([1, 2, 3], [(), (2,), (3, 1)], [0, 1, 25]):
        levels = random_levels(rng, depth, rows, 6 if depth < 3 else 3)
        yield levels, (int(levels[-1].sum()), *inner)
    levels = random_levels(rng, 1, 700, 40)
    yield levels, (int(levels[0].sum()),)


def pair(rng, levels, values):
    return stored_any_way(rng, levels, values), nested(levels, values)


def test_coordinates(rng):
    for levels, shape in structures(rng):
        flags = rng.random(shape) < rng.choice([0.02, 0.5, 1])
        r, rows = pair(rng, levels, flags.astype(rng.choice(["?", ">f4", "i8", "O"])))
        expected = np.array([at for at, x in leaves(rows) if x], np.int64).reshape(-1, r.ndim)
        assert_same(ndsift.argwhere(r), expected)
        assert_same(ndsift.argwhere(r, limit=5, dtype="i4"), expected[:5].astype("i4"))
        assert_same(ndsift.nonzero(r), tuple(expected.T))
        assert_same(ndsift.where(r), tuple(expected.T))
        assert ndsift.count_nonzero(r) == len(expected)


def test_where_on_equal_rows(rng):
    for levels, shape in structures(rng):
        c, x, y = (pair(rng, levels, rng.integers(n, size=shape)) for n in (2, 99, 99))
        expected = at_depth(c[0].ndim, lambda c, x, y: x if c else y, c[1], x[1], y[1])
        for where in ndsift.where, tf.where, tf.where_v1:
            assert where(c[0], x[0], y[0]).to_list() == expected


def test_where_broadcasts(rng):
    """Against the dense result on padded rows, which is then cut to the rows."""
    for levels, shape in structures(rng):
        c, flags = pair(rng, levels, rng.random(shape) < 0.5)
        per_row = rng.integers(99, size=(len(c), *[1] * (c.ndim - 1)))
        per_item = rng.integers(99, size=shape[1:]) / 2
        for x, y in (per_row, per_item), (-1, per_row), (per_item, 7):
            dense = np.where(c.to_dense(False), x, y)
            result = ndsift.where(c, x, y)
            assert result.dtype == dense.dtype
            assert list(leaves(result.to_list())) == [(at, dense[at]) for at, _ in leaves(flags)]


def test_a_ragged_operand_stretches_over_deeper_and_outer_axes(rng):
    levels = random_levels(rng, 2, 20)
    x, rows = pair(rng, levels, rng.integers(99, size=levels[1].sum()))
    c, flags = pair(rng, levels[:1], rng.random((levels[0].sum(), 1)) < 0.5)
    expected = at_depth(2, lambda c, row: row if c[0] else [0] * len(row), flags, rows)
    assert ndsift.where(c, x, 0).to_list() == expected
    both = ndsift.where(np.array([T, F]).reshape(2, 1, 1, 1), x, -x)
    assert both.to_list() == [rows, at_depth(3, lambda item: -item, rows)]


def test_one_value_per_row_over_many_items(rng):
    lengths = rng.integers(600, size=2000)
    c = Ragged.from_lengths(rng.random(lengths.sum()) < 0.5, lengths)
    x = np.arange(2000.0)
    expected = np.where(c.values, x.repeat(lengths), -1)
    assert_same(ndsift.where(c, x[:, None], -1).values, expected)


def test_where_rows(rng):
    for levels, shape in structures(rng):
        others = random_levels(rng, len(levels), len(levels[0]), 3)
        x = pair(rng, levels, rng.integers(99, size=shape))
        y = pair(rng, others, rng.random((others[-1].sum(), *shape[1:])))
        c = rng.random(len(levels[0])) < 0.5
        expected = at_depth(1, lambda c, x, y: x if c else y, c, x[1], y[1])
        assert ndsift.where_rows(c, x[0], y[0]).to_list() == expected


def test_boolean_mask_at_every_depth(rng):
    for levels, shape in structures(rng):
        r, rows = pair(rng, levels, rng.integers(999, size=shape))
        for ndim in range(1, r.ndim + 1):
            above = levels[: ndim - 1]
            count = above[-1].sum() if above else len(r)
            inner = shape[1 : max(ndim - len(levels), 1)]
            mask, flags = pair(rng, above, rng.random((count, *inner)) < 0.6)
            expected = at_depth(ndim - 1, kept, rows, flags)
            assert ndsift.boolean_mask(r, mask).to_list() == expected
            assert r[mask].to_list() == expected


@pytest.mark.parametrize("ndim", [1, 2, 3])
def test_keep_rows_on_dense_input(rng, ndim):
    a = rng.integers(99, size=(7, 40, 5, 2))
    mask = rng.random(a.shape[:ndim]) < 0.5
    result = ndsift.boolean_mask(a, mask, keep_rows=True)
    assert isinstance(result, Ragged) == (ndim > 1)
    assert listed(result) == at_depth(ndim - 1, kept, a.tolist(), mask.tolist())


def test_take_and_permutation_pick_rows(rng):
    for levels, shape in structures(rng):
        r, rows = pair(rng, levels, rng.integers(999, size=shape))
        n = len(rows)
        order = stream.permutation(n, 5).tolist()
        assert ndsift.permutation(r, seed=5).to_list() == [rows[i] for i in order]
        shuffled, labels = ndsift.permute_together(r, np.arange(n), seed=5)
        assert (shuffled.to_list(), labels.tolist()) == ([rows[i] for i in order], order)
        picks = rng.integers(-n, n, size=(4, 3)) if n else np.zeros((0, 3), int)
        expected = at_depth(2, rows.__getitem__, picks.tolist())
        assert ndsift.take(r, picks, axis=0).to_list() == expected
        assert ndsift.take(r, picks + 5 * n, axis=0, mode="wrap").to_list() == expected


def test_ragged_indices_into_a_table(rng):
    table = rng.random((50, 3))
    for levels, shape in structures(rng):
        picks, rows = pair(rng, levels, rng.integers(50, size=shape))
        expected = at_depth(picks.ndim, lambda i: table[i].tolist(), rows)
        assert ndsift.take(table, picks, axis=0).to_list() == expected
        assert tf.gather(table, picks).to_list() == expected


@pytest.mark.parametrize("dtype", ["?", "u1", ">i2", "f2", "f4", "f8", "M8[s]", "U2"])
def test_per_row_searches(rng, dtype):
    for levels, shape in structures(rng):
        values = rng.integers(4, size=shape).astype(dtype)
        r, depth = stored_any_way(rng, levels, values), len(levels)
        rows = np.split(values, np.cumsum(levels[-1]))[:-1]

        def per_row(function, rows=rows, shape=shape, levels=levels):
            results = np.array([function(row) for row in rows], int)
            return nested(levels[:-1], results.reshape(len(rows), *shape[1:]))

        assert listed(ndsift.count_nonzero(r, depth)) == per_row(lambda a: np.count_nonzero(a, 0))
        for ours, theirs in (ndsift.argmin, np.argmin), (ndsift.argmax, np.argmax):
            expected = per_row(lambda a, f=theirs: f(a, 0) if len(a) else np.full(a.shape[1:], -1))
            assert listed(ours(r, depth, empty=-1)) == expected
            assert ours(r, empty=-1) == (theirs(values) if values.size else -1)


def test_nan_and_empty_rows():
    r = asragged([[4, np.nan, -2], [np.nan], [], [np.inf]] * 20)
    assert ndsift.argmin(r, 1, empty=9).tolist() == [1, 0, 9, 0] * 20
    assert ndsift.argmin(r, -1, skipnan=True, empty=-1).tolist() == [2, -1, -1, 0] * 20
    with pytest.raises(ValueError, match="row 2 of a is empty"):
        ndsift.argmax(r, 1)


def test_coordinates_of_the_extreme(rng):
    for levels, shape in structures(rng):
        r, rows = pair(rng, levels, rng.integers(20, size=shape))
        at, _ = max(leaves(rows), key=lambda leaf: leaf[1], default=((-1,) * r.ndim, 0))
        assert ndsift.argmax_coords(r, empty=-1) == at


@pytest.mark.parametrize("keepdims", [F, T])
@pytest.mark.parametrize("depth", [1, 2])
def test_take_along_axis_reads_back_a_search(rng, depth, keepdims):
    levels = random_levels(rng, depth, 30)
    r, rows = pair(rng, levels, rng.integers(999, size=levels[-1].sum()))
    found = ndsift.argmax(r, depth, keepdims=keepdims, empty=-1)
    peaks = at_depth(depth, lambda row: max(row, default=-7), rows)
    expected = at_depth(depth, lambda peak: [peak], peaks) if keepdims else peaks
    assert listed(ndsift.take_along_axis(r, found, depth, fill_value=-7)) == expected


def test_take_along_axis_with_ragged_indices(rng):
    levels = random_levels(rng, 1, 300)
    r, rows = pair(rng, levels, rng.integers(999, size=(levels[0].sum(), 2)))
    picks = [rng.integers(-n, n, size=rng.integers(4)).tolist() if n else [] for n in levels[0]]
    expected = at_depth(1, lambda row, at: [row[i] for i in at], rows, picks)
    assert ndsift.take_along_axis(r, asragged(picks), 1).to_list() == expected


def test_permuted_follows_the_stream(rng):
    for levels, shape in structures(rng):
        values = rng.integers(9999, size=shape)
        lengths = tuple(levels[-1].tolist())
        starts = np.cumsum(lengths) - lengths
        orders = [s + order for s, order in zip(starts, stream.lane_orders(3, lengths), strict=T)]
        expected = nested(levels, values[np.concatenate([np.zeros(0, int), *orders])])
        r = stored_any_way(rng, levels, values)
        assert ndsift.permuted(r, len(levels), seed=3).to_list() == expected


def test_one_huge_row_among_tiny_ones(rng):
    lengths = (2, 0, 2**20 + 5, 3, 1)
    starts = np.cumsum(lengths) - lengths
    r = Ragged.from_lengths(np.arange(sum(lengths), dtype=np.int32), lengths)
    order = np.concatenate(
        [s + o for s, o in zip(starts, stream.lane_orders(1, lengths), strict=T)]
    )
    shuffled = ndsift.permuted(r, 1, seed=1)
    assert np.array_equal(shuffled.values, order)
    assert ndsift.argmax(shuffled, 1, empty=-1)[2] == shuffled[2].argmax()
    odd = r % 2 == 1
    assert ndsift.count_nonzero(odd, 1).tolist() == [1, 0, 2**19 + 2, 2, 0]
    assert ndsift.argwhere(odd)[-3:].tolist() == [[2, 2**20 + 3], [3, 0], [3, 2]]
    assert_same(r[odd].values, r.values[1::2])
    assert_same(r[[3, 2]].values, np.r_[r[3], r[2]])


@pytest.mark.parametrize("dtype", WIDTHS + OWNING, ids=str)
def test_any_dtype_moves_bit_for_bit(rng, dtype):
    levels = random_levels(rng, 1, 40)
    values = random_items(rng, (int(levels[0].sum()),), dtype)
    r, numbers = (stored_any_way(rng, levels, v) for v in (values, np.arange(len(values))))
    flags, odd = rng.random(40) < 0.5, numbers % 2 == 1
    for move in [
        lambda r: r[odd],
        lambda r: ndsift.permutation(r, seed=1),
        lambda r: ndsift.permuted(r, 1, seed=1),
        lambda r: ndsift.permuted(r, seed=1),
        lambda r: ndsift.where_rows(flags, r, r[::-1]),
        lambda r: ndsift.where(odd, r, ndsift.permuted(r, 1, seed=2)),
    ]:
        moved = move(r).flat_values
        assert_same(moved.astype(values.dtype), values[move(numbers).flat_values])


@pytest.mark.parametrize("dtype", ["f8", ">i4"])
def test_strided_rows_around_the_size_of_a_buffer(every_runtime, rng, dtype):
    lengths = [3, 2000, 2100, 1, 4000, 4200, 9000, 2]
    values = rng.integers(999, size=2 * sum(lengths)).astype(dtype)[::2]
    r, rows = Ragged.from_lengths(values, lengths), np.split(values, np.cumsum(lengths)[:-1])
    assert ndsift.argmax(r, 1).tolist() == [row.argmax() for row in rows]
    assert ndsift.count_nonzero(r, 1).tolist() == [np.count_nonzero(row) for row in rows]


def test_many_coordinates_in_pairs(every_runtime, rng):
    lengths = rng.integers(9, size=2001)
    flags = ndsift.Ragged.from_lengths(rng.random(lengths.sum()) < 0.6, lengths)
    assert np.array_equal(ndsift.argwhere(flags), np.argwhere(flags.to_dense()))
