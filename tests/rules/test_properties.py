"""Every public function beside a reference, on drawn dtypes, layouts, tiers and thread counts."""

import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import ndsift
from ndsift import _core, tf
from support import stream
from support.arrays import (
    LAYOUTS,
    assert_same,
)
from support.draws import SEEDED, SEEDS, Draws
from support.nested import at_depth, kept, leaves, nested, random_levels, stored_any_way
from support.runtime import runtime


def prop(test):
    @SEEDED
    @given(
        st.data(),
        st.sampled_from(_core.simd_available()),
        st.integers(1, 4),
        st.sampled_from([0, 64, 1000, 30_000]),
    )
    def run(data, tier, threads, grain):
        with runtime(tier, threads, grain):
            test(Draws(data))

    return run


@prop
def test_coordinates(d):
    dims = tuple(max(n, 1) for n in d.shape(size=2 ** d.one_of([8, 31, 32, 50])))
    flat, order = d.indices(d.shape(size=5000), 0, math.prod(dims)), d.one_of("CF")
    clean = flat.astype(np.int64)
    expected = tuple(c.reshape(flat.shape) for c in np.unravel_index(clean.ravel(), dims, order))
    assert_same(ndsift.unravel_index(flat, dims, order), expected)
    assert_same(
        tf.unravel_index(clean.ravel(), dims), np.array(np.unravel_index(clean.ravel(), dims))
    )
    coords, mode = [d.indices(flat.shape, -n, 2 * n) for n in dims], d.one_of(["wrap", "clip"])
    expected = np.ravel_multi_index([c.astype(np.int64) for c in coords], dims, mode, order)
    assert_same(ndsift.ravel_multi_index(coords, dims, mode, order), expected)


@prop
def test_nonzero_family(d):
    a, limit = d.numbers(d.shape()), d.one_of([None, 0, 3, 700])
    truth = a.astype(bool)
    assert_same(ndsift.flatnonzero(a, limit=limit), np.flatnonzero(truth)[:limit])
    assert_same(ndsift.argwhere(a, limit=limit), np.argwhere(truth)[:limit])
    assert_same(ndsift.nonzero(a), np.nonzero(truth))
    axes = d.axes(a)
    assert_same(ndsift.count_nonzero(a, axes), truth.sum(axes))


@prop
def test_extrema(d):
    a = d.numbers(tuple(max(n, 1) for n in d.shape()))
    axes = d.axes(a)
    ascending = sorted(axes)
    moved = np.moveaxis(a, ascending, range(-len(axes), 0)).astype(a.dtype.newbyteorder("="))
    lanes = moved.reshape(*moved.shape[: -len(axes)], -1)
    for name in "argmin", "argmax":
        expected = getattr(np, name)(lanes, -1)
        assert_same(getattr(ndsift, name)(a, axes), expected)
        coords = np.unravel_index(expected.ravel(), moved.shape[-len(axes) :])
        for axis, found in zip(axes, getattr(ndsift, f"{name}_coords")(a, axes), strict=True):
            assert np.array_equal(found.ravel(), coords[ascending.index(axis)])


@prop
def test_boolean_mask(d):
    a = d.items(d.shape())
    first = d.axis(a) % a.ndim
    mask = d.mask(a.shape[first : d.draw(st.integers(first + 1, a.ndim))])
    assert_same(ndsift.boolean_mask(a, mask, first), a[(slice(None),) * first + (mask,)])


@prop
def test_where(d):
    shape = d.shape()
    c, x, y = (d.numbers([d.one_of([n, n, 1]) for n in shape]) for _ in range(3))
    if {x.dtype.kind, y.dtype.kind} & set("Mm"):
        x = d.items(shape)
        y = d.layout(x[::-1])
    assert_same(ndsift.where(c, x, y), np.where(c.astype(bool), x, y))
    flags = d.mask(np.broadcast_shapes(x.shape, y.shape)[:1])
    expected = np.where(flags.reshape(len(flags), *[1] * (x.ndim - 1)), x, y)
    assert_same(ndsift.where_rows(flags, x, y), expected)


@prop
def test_take(d):
    a = d.items(tuple(max(n, 1) for n in d.shape(size=2000)))
    axis, mode = d.axis(a), d.one_of(["raise", "wrap", "clip"])
    reach = a.shape[axis] * (1 if mode == "raise" else 3)
    picks = d.indices(d.shape(size=60), -reach, reach)
    assert_same(ndsift.take(a, picks, axis, mode=mode), a.take(picks.astype(int), axis, mode=mode))
    shape = list(a.shape)
    shape[axis] = d.one_of([0, 1, 9])
    picks = d.indices(shape, -a.shape[axis], a.shape[axis])
    expected = np.take_along_axis(a, picks.astype(int), axis)
    assert_same(ndsift.take_along_axis(a, picks, axis), expected)


@prop
def test_scatter(d):
    batch, cells = d.shape(0, 20), d.one_of([1, 7, 300])
    picks = d.indices(batch + d.shape(0, 200), 0, cells)
    values = d.items(picks.shape)
    expected = np.zeros((*batch, cells), values.dtype)
    for at in np.ndindex(picks.shape):
        expected[(*at[: len(batch)], picks[at])] = values[at]
    result = ndsift.scatter(picks, values, expected.shape, batch_dims=len(batch))
    assert_same(result, expected)


@prop
def test_shuffles(d):
    a, seed = d.items(d.shape(size=4000)), d.draw(SEEDS)
    axis = d.axis(a)
    order = stream.permutation(a.shape[axis], seed)
    expected = a.take(order, axis)
    assert_same(ndsift.permutation(len(order), seed=seed), order)
    assert_same(ndsift.invert_permutation(order), np.argsort(order))
    assert_same(ndsift.permutation(a, axis, seed=seed), expected)
    assert_same(ndsift.permute_together(a, a, axis=axis, seed=seed), (expected, expected))
    target = LAYOUTS[d.one_of(LAYOUTS)](a)
    ndsift.shuffle(target, axis, seed=seed)
    assert_same(target, expected)
    axis = d.one_of([axis, None])
    assert_same(ndsift.permuted(a, axis, seed=seed), stream.permuted(a, axis, seed))


@prop
def test_ragged(d):
    depth = d.one_of([1, 2])
    levels = random_levels(d.rng, depth, d.one_of([0, 1, 30]), d.one_of([1, 5, 40 // depth]))
    shape = (int(levels[-1].sum()),)
    values, flags = d.indices(shape, 0, 99), d.mask(shape)
    r, mask = (stored_any_way(d.rng, levels, each) for each in (values, flags))
    rows, truth = nested(levels, values), nested(levels, flags)
    assert ndsift.boolean_mask(r, mask).to_list() == at_depth(depth, kept, rows, truth)
    assert ndsift.argwhere(mask).tolist() == [list(at) for at, flag in leaves(truth) if flag]
    assert tf.where(mask, r, 0).to_list() == at_depth(depth + 1, lambda x, c: x * c, rows, truth)
    shuffled = ndsift.permuted(r, depth, seed=1).to_list()
    assert at_depth(depth, sorted, shuffled) == at_depth(depth, sorted, rows)
