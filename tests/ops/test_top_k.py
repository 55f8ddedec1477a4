import itertools
import math
import pickle
import tracemalloc

import numpy as np
import pytest

import ndsift
from ndsift import Ragged
from support.arrays import NUMBERS, TIMES, any_layout, assert_same, layouts, random_shape
from support.nested import at_depth, nested, random_levels, stored_any_way

MODES = ["largest", "smallest"]
KERNEL_DTYPES = [
    "?",
    "i1",
    "u1",
    ">i2",
    "u2",
    "f2",
    "i4",
    "u4",
    "f4",
    ">f4",
    "i8",
    "u8",
    "f8",
    "m8[s]",
    ">c8",
    "c16",
    ">c16",
]


def stable_order(items, mode):
    """The definition, for one lane as a list."""
    valid = [i for i, item in enumerate(items) if item == item]
    key = [(x.real, x.imag) if isinstance(x, complex | np.complexfloating) else x for x in items]
    missing = sorted(set(range(len(items))) - set(valid))
    return sorted(valid, key=key.__getitem__, reverse=mode == "largest") + missing


def reference(a, k, axes, mode):
    """The same for whole arrays, by way of each item's rank among all."""
    others = [axis for axis in range(a.ndim) if axis not in axes]
    lanes = a.transpose(*others, *axes).reshape(*[a.shape[axis] for axis in others], -1)
    native = lanes.astype(lanes.dtype.newbyteorder("="))
    ranks = np.unique(native.ravel(), return_inverse=True)[1].reshape(lanes.shape)
    ranks = np.where(native != native, a.size, -ranks if mode == "largest" else ranks)
    order = ranks.argsort(-1, "stable")[..., :k]
    return [np.moveaxis(x, -1, axes[0]) for x in (np.take_along_axis(lanes, order, -1), order)]


def check(a, k, axes, mode):
    assert_same(tuple(ndsift.top_k(a, k, axis=axes, mode=mode)), tuple(reference(a, k, axes, mode)))


def awkward_items(rng, shape, dtype):
    """Many ties, and each dtype's extremes."""
    dtype = np.dtype(dtype)
    if dtype.kind in "fc":
        limits = np.finfo(dtype)
        pool = [0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan, -np.nan, limits.max, limits.min]
        pool = np.array([*pool, limits.smallest_subnormal, -limits.smallest_subnormal], dtype)
        items = rng.choice(pool, shape).astype(dtype)
        if dtype.kind == "c":
            items.imag = rng.choice(pool.real, shape)
        return items
    limits = np.iinfo(dtype if dtype.kind in "iu" else "i8")
    pool = np.array([limits.min, limits.min + 1, 0, 1, 2, limits.max - 1, limits.max], limits.dtype)
    return rng.choice(pool, shape).astype(dtype)


def spread_items(rng, shape, dtype):
    noise = rng.standard_normal(shape) * rng.choice([3, 100])
    if rng.random() < 0.3:
        noise = np.sort(noise, None).reshape(shape) * rng.choice([-1, 1])
    return noise.astype(dtype) if np.dtype(dtype).kind == "f" else noise.astype(int).astype(dtype)


def test_the_result_is_a_named_tuple_that_pickles():
    result = ndsift.top_k([[1, 5, 3], [4, 4, 9]], 2)
    assert result._fields == ("values", "indices")
    assert_same(result.values, np.array([[5, 3], [9, 4]]))
    assert_same(result.indices, np.array([[1, 2], [2, 0]]))
    assert_same(pickle.loads(pickle.dumps(result)).indices, result.indices)
    # Users store these, so the class must stay where a pickle looks for it.
    stored = b"cndsift._ops.top_k\nTopKResult\n(I1\nI2\ntR."
    assert pickle.loads(stored) == ndsift.TopKResult(values=1, indices=2)
    assert b"_ops" not in pickle.dumps(result)
    assert_same(ndsift.top_k([2, 1, 3], 2, mode="smallest", sorted=False).values, np.array([1, 2]))


@pytest.mark.parametrize("dtype", [*NUMBERS, *TIMES, "G"])
def test_every_dtype_has_the_order_of_a_stable_sort(rng, dtype):
    for n, mode in itertools.product([5, 50, 300, 2500], MODES):
        a = awkward_items(rng, (n,), dtype)
        order = np.array(stable_order(list(a), mode))
        for k in 1, 3, n // 3, n:
            assert_same(tuple(ndsift.top_k(a, k, mode=mode)), (a[order[:k]], order[:k]))


def test_random_shapes_axes_and_layouts(every_runtime, rng):
    for _ in range(120):
        ndim = rng.integers(1, 5)
        shape = random_shape(rng, ndim, 10 ** rng.uniform(1, 4.3))
        make = rng.choice([awkward_items, spread_items, spread_items])
        a = any_layout(rng, make(rng, shape, rng.choice(KERNEL_DTYPES)))
        axes = tuple(sorted(rng.permutation(ndim)[: rng.integers(1, ndim + 1)].tolist()))
        length = math.prod(shape[axis] for axis in axes)
        check(a, min(int((2 * length) ** rng.random()), length), axes, rng.choice(MODES))


@pytest.mark.parametrize("dtype", ["f4", "i8"])
def test_every_short_length(every_runtime, rng, dtype):
    for n in [*range(1, 70), 128, 129, 256, 257]:
        a = rng.choice([awkward_items, spread_items])(rng, (19, n), dtype)
        for k in {min(int(rng.integers(1, 10)), n), n}:
            check(a, k, (1,), MODES[n % 2])
        check(a.T.copy(), min(int(rng.integers(1, 10)), n), (0,), MODES[n % 2])


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8"])
def test_long_lanes_in_orders_that_defeat_a_heap(every_runtime, rng, dtype):
    n = 20_011
    rising = np.linspace(0, 250, n).astype(dtype)
    wide = np.exp(rng.uniform(-80, 80, n) if dtype != "u1" else rng.random(n)).astype(dtype)
    sawtooth = np.resize(rising[::150], n)
    for a in rising, rising[::-1], np.ones(n, dtype), wide, sawtooth:
        values, order = reference(a, n, (0,), "largest")
        for k in 1, 20, 700, n // 2, n - 1:
            assert_same(tuple(ndsift.top_k(a, k)), (values[:k], order[:k]))


@pytest.mark.parametrize("n", [30, 1000, 5003])
def test_complex128_ties_on_the_real_part_go_by_the_imaginary(rng, n):
    rising, noise = np.arange(n), rng.standard_normal(n)
    reals = np.zeros(n), rising // 7, rng.integers(3, size=n), noise.round(1)
    imags = np.zeros(n), rising, np.where(noise > 1, np.nan, noise)
    a = np.array([real + 1j * imag for real in reals for imag in imags])
    for mode in MODES:
        values, order = reference(a, n, (1,), mode)
        for k in 1, 4, 5, n // 8, n // 2, n:
            assert_same(tuple(ndsift.top_k(a, k, mode=mode)), (values[:, :k], order[:, :k]))


@pytest.mark.parametrize(("n", "k"), [(1024, 100), (4096, 100)])
def test_a_sample_that_misleads(every_runtime, rng, n, k):
    """The best items stand exactly where the kernel takes its 64 samples."""
    stride = n // 64
    places = [
        i * stride + ((i * i + i) * 0x9E3779B97F4A7C15 % 2**64 * stride >> 64) for i in range(64)
    ]
    a = rng.random((3, n), np.float32)
    a[1, places] += 1
    check(a, k, (1,), "largest")
    check(a.T.copy(), k, (0,), "largest")


@pytest.mark.slow
def test_positions_beyond_32_bits():
    a = np.zeros(2**31 + 5000, np.uint8)
    a[[7, 2**31 + 9, 2**31 + 4000]] = 3, 5, 3
    assert ndsift.top_k(a, 4).indices.tolist() == [2**31 + 9, 7, 2**31 + 4000, 0]


def test_bools_count_any_byte_as_true():
    flags = np.array([0, 1, 255, 0, 2] * 30, np.uint8).view(bool)
    assert ndsift.top_k(flags, 4).indices.tolist() == [1, 2, 4, 6]


def test_axes():
    a = np.arange(24.0).reshape(2, 3, 4) % 7
    for view in layouts(a):
        assert_same(tuple(ndsift.top_k(view, 5, axis=None)), tuple(ndsift.top_k(a.ravel(), 5)))
        values, indices = ndsift.top_k(view, 5, axis=(-1, 0))
        assert values.shape == (5, 3)
        first, last = ndsift.unravel_index(indices, (2, 4))
        assert_same(a[first, np.arange(3), last], values)
    check(np.broadcast_to(a[:1, :, :1], (40, 3, 90)), 7, (0, 2), "smallest")


@pytest.mark.parametrize("dtype", ["f4", "g", object])
def test_empty_results(dtype):
    for shape, k, expected in [((3, 4), 0, (3, 0)), ((0, 4), 2, (0, 2)), ((3, 0), 0, (3, 0))]:
        result = ndsift.top_k(np.zeros(shape, dtype), k)
        assert_same(tuple(result), (np.zeros(expected, dtype), np.zeros(expected, np.int64)))


@pytest.mark.parametrize(
    ("a", "k", "options", "error", "words"),
    [
        ([1, 2], -1, {}, ValueError, "k = -1 is negative"),
        ([1, 2], 3, {}, ValueError, "k = 3 is more than the 2 items"),
        ([1, 2], 2**70, {}, ValueError, "more than the 2 items"),
        ([[1, 2]], 3, {"axis": None}, ValueError, "more than the 2 items"),
        ([1, 2], 1.0, {}, TypeError, "k must be an integer"),
        ([1, 2], True, {}, TypeError, "k must be an integer"),
        ([1, 2], 1, {"mode": "max"}, ValueError, "'largest' or 'smallest'"),
        ([1, 2], 1, {"axis": 1}, np.exceptions.AxisError, "out of bounds"),
        ([1, 2], 1, {"axis": (0, -1)}, ValueError, "twice"),
        ([1, 2], 1, {"axis": ()}, ValueError, "needs an axis"),
        (5, 1, {}, ValueError, "needs an axis"),
        (np.array([1, "a"], object), 1, {}, TypeError, "not supported between"),
        (np.zeros(3, "i4,f4"), 2, {}, TypeError, "has no order"),
    ],
)
def test_refusals(a, k, options, error, words):
    with pytest.raises(error, match=words):
        ndsift.top_k(a, k, **options)


@pytest.mark.parametrize("dtype", ["U40", "S40", object, np.dtypes.StringDType()], ids=str)
def test_strings_and_objects(rng, dtype):
    words = rng.integers(90, size=(3, 200)).astype("U4")
    words = np.char.add("too long to be kept inline: ", words).astype(dtype)
    for mode, k in itertools.product(MODES, [1, 9, 150]):
        values, indices = ndsift.top_k(words.T, k, axis=0, mode=mode)
        assert values.dtype == words.dtype
        for row, best, found in zip(words.tolist(), values.T, indices.T, strict=True):
            assert found.tolist() == stable_order(row, mode)[:k]
            assert best.tolist() == [row[i] for i in found]


@pytest.mark.parametrize("mode", MODES)
def test_nan_among_objects_and_strings_comes_last(mode):
    for items, dtype in [
        ([np.nan, 2, 1.5, np.nan, 10**30, 2], object),
        ([np.nan, "b", "a", np.nan, "c", "b"], np.dtypes.StringDType(na_object=np.nan)),
    ]:
        for k in 1, 5, 6:
            found = ndsift.top_k(np.array(items, dtype), k, mode=mode).indices
            assert found.tolist() == stable_order(items, mode)[:k]


@pytest.mark.parametrize("dtype", ["c8", ">c16", "g", "G"])
def test_numbers_that_differ_only_past_a_double(rng, dtype):
    a = rng.integers(10**6, size=(40, 300)).astype(dtype)
    a[::2] = a[::2].real // 10**4 + 1
    a += (1j if a.dtype.kind == "c" else np.finfo("g").eps * 128) * rng.integers(3, size=a.shape)
    for k, mode in itertools.product([1, 2, 30, 200], MODES):
        check(a, k, (1,), mode)


@pytest.mark.parametrize("dtype", ["G", "g"])
def test_dtypes_without_a_kernel_go_piece_by_piece(rng, dtype):
    a = rng.integers(3000, size=(3, 250, 300)).astype(dtype)
    a[rng.random(a.shape) < 0.01] = np.nan
    for axes, k, mode in [
        ((0, 1, 2), 50, "largest"),
        ((1, 2), 9, "smallest"),
        ((0,), 2, "largest"),
    ]:
        check(a, k, axes, mode)


@pytest.mark.parametrize("dtype", [">f4", "c16"])
def test_the_input_is_not_copied(rng, dtype):
    a = rng.random((1500, 1500)).astype(dtype).T
    tracemalloc.start()
    ndsift.top_k(a, 10, axis=None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes // 8


def argsort(rows, mode, axis=1):
    return rows.argsort(axis, descending=mode == "largest")


def row_order(row, mode):
    """The order of a row, for each of its inner elements."""
    if row and isinstance(row[0], list):
        orders = [row_order(list(column), mode) for column in zip(*row, strict=True)]
        return [list(each) for each in zip(*orders, strict=True)]
    return stable_order(row, mode)


@pytest.mark.parametrize("inner", [(), (3,), (2, 9)], ids=str)
@pytest.mark.parametrize("depth", [1, 2])
def test_ragged_rows(every_runtime, rng, depth, inner):
    for dtype, mode in zip(["f4", ">f8", "u1", "c16"], MODES * 2, strict=True):
        levels = random_levels(rng, depth, 7, 80 if depth == 1 else 6)
        items = awkward_items(rng, (int(levels[-1].sum()), *inner), dtype)
        rows, k = stored_any_way(rng, levels, items), int(rng.choice([0, 1, 4, 40, 2**62]))
        orders = at_depth(depth, lambda row, mode=mode: row_order(row, mode), nested(levels, items))
        assert argsort(rows, mode, depth).to_list() == orders
        values, indices = ndsift.top_k(rows, k, axis=depth, mode=mode)
        assert indices.to_list() == at_depth(depth, lambda row, k=k: row[:k], orders)
        assert_same(values.flat_values, ndsift.take_along_axis(rows, indices, depth).flat_values)


@pytest.mark.parametrize("inner", [(), (2,)], ids=str)
def test_a_huge_row_among_tiny_ones(every_runtime, rng, inner):
    lengths = np.r_[rng.integers(9, size=40), 30_000, 0, 2048, 2049, rng.integers(9, size=40)]
    rows = Ragged.from_lengths(spread_items(rng, (lengths.sum(), *inner), "f4"), lengths)
    orders = [np.argsort(-row, 0, "stable") for row in rows]
    assert_same(argsort(rows, "largest").flat_values, np.concatenate(orders))
    found = ndsift.top_k(rows, 5, axis=1).indices
    assert_same(found.flat_values, np.concatenate([order[:5] for order in orders]))


def test_ragged_axes_and_other_dtypes():
    rows = ndsift.asragged([[3, 9], [], [7, 1, 9]])
    assert [x.tolist() for x in ndsift.top_k(rows, 3, axis=None)] == [[9, 9, 7], [1, 4, 2]]
    assert ndsift.top_k(rows, 2**70).values.to_list() == [[9, 3], [], [9, 7, 1]]
    assert ndsift.top_k(rows[:0], 2).indices.to_list() == []
    with pytest.raises(ValueError, match="more than the 5 items"):
        ndsift.top_k(rows, 6, axis=None)
    with pytest.raises(ValueError, match="innermost ragged axis"):
        ndsift.top_k(rows, 1, axis=0)
    for dtype in "U1", object:
        words = Ragged.from_lengths(np.array(list("bacab"), dtype), [2, 0, 3])
        assert ndsift.top_k(words, 2, mode="smallest").values.to_list() == [
            ["a", "b"],
            [],
            ["a", "b"],
        ]


def test_ragged_argsort_agrees_with_awkward(rng):
    ak = pytest.importorskip("awkward")
    lengths = rng.integers(20, size=300)
    rows = Ragged.from_lengths(rng.integers(9, size=lengths.sum()), lengths)
    theirs = rows.to_awkward()
    for mode in MODES:
        expected = ak.argsort(theirs, ascending=mode == "smallest", stable=True).to_list()
        assert argsort(rows, mode).to_list() == expected
    assert (
        ndsift.top_k(theirs, 2).values.to_list()
        == ak.sort(theirs, ascending=False)[:, :2].to_list()
    )


@pytest.mark.parametrize("axis", [0, -1, (0, 2), (2, 1), None], ids=str)
@pytest.mark.parametrize("dtype", ["f4", ">i2", "c16"])
def test_dask_gives_the_same_for_any_chunks(rng, axis, dtype):
    da = pytest.importorskip("dask.array")
    a = awkward_items(rng, (7, 5, 6), dtype)
    for chunks, k, mode in [
        ((2, 2, 1), 6, "largest"),
        (((3, 0, 4), 5, 4), 2, "smallest"),
        (4, 0, "largest"),
    ]:
        lazy = ndsift.top_k(da.from_array(a, chunks), k, axis=axis, mode=mode)
        for ours, expected in zip(lazy, ndsift.top_k(a, k, axis=axis, mode=mode), strict=True):
            assert (ours.shape, ours.dtype) == (expected.shape, expected.dtype)
            computed = ours.compute(scheduler="sync")
            assert_same(computed.astype(expected.dtype), expected)


def test_dask_with_unknown_chunks():
    da = pytest.importorskip("dask.array")
    x = da.arange(100, chunks=2) % 17
    kept = x[x > 5]
    assert_same(da.compute(*ndsift.top_k(kept, 8)), tuple(ndsift.top_k(kept.compute(), 8)))
    with pytest.raises(ValueError, match="k = 99 is more than"):
        ndsift.top_k(kept, 99).values.compute()
    with pytest.raises(ValueError, match="k = 101 is more than the 100"):
        ndsift.top_k(x, 101)


@pytest.mark.parametrize("name", ["float32", "bfloat16", "float8_e4m3fn", "int64"])
def test_tensors(rng, name):
    torch = pytest.importorskip("torch")
    numbers = torch.from_numpy(rng.permuted(np.tile(np.arange(-12, 13), (4, 1)), axis=1))
    values, indices = ndsift.top_k(numbers.to(getattr(torch, name)).T, 5, axis=0, mode="smallest")
    expected = torch.topk(numbers.T, 5, 0, largest=False)
    assert (values.dtype, indices.dtype) == (getattr(torch, name), torch.int64)
    assert torch.equal(values.float(), expected.values.float())
    assert torch.equal(indices, expected.indices)


def test_ordered_categories_rank_as_declared():
    pd = pytest.importorskip("pandas")
    sizes = pd.Categorical(["medium", "low", "high"], ["low", "medium", "high"], ordered=True)
    values, indices = ndsift.top_k(pd.Series(sizes), 2)
    assert (values.tolist(), indices.tolist()) == (["high", "medium"], [2, 0])


def test_polars_enums_rank_as_declared_in_lists_too():
    pl = pytest.importorskip("polars")
    sizes = pl.Enum(["low", "medium", "high"])
    flat = pl.Series(["medium", "low", "high"], dtype=sizes)
    assert ndsift.top_k(flat, 2, mode="smallest").values.tolist() == ["low", "medium"]
    lists = pl.Series([["medium", "low", "high"], [], ["low"]], dtype=pl.List(sizes))
    values, indices = ndsift.top_k(lists, 2)
    assert values.to_list() == [["high", "medium"], [], ["low"]]
    assert indices.to_list() == [[2, 0], [], [0]]
    assert ndsift.top_k(lists, 2, axis=None).values.tolist() == ["high", "medium"]
