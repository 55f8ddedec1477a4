"""Every public function beside a reference, on drawn dtypes, layouts, tiers and thread counts."""

import math

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ndsift
from ndsift import _core, tf
from support import stream
from support.arrays import (
    INTEGERS,
    LAYOUTS,
    NUMBERS,
    OWNING,
    TIMES,
    WIDTHS,
    assert_same,
    random_items,
)
from support.nested import at_depth, kept, leaves, nested, random_levels, stored_any_way
from support.runtime import runtime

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


def prop(test):
    @settings(derandomize=True, max_examples=100, deadline=None, suppress_health_check=HealthCheck)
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
