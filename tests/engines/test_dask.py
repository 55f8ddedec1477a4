import itertools
import math
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support.arrays import assert_same, random_items
from support.calls import CALLS, X, expected, parts
from support.engines import taken_by

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

from support.chunked import chunked, computed, one_thread, unknown  # noqa: E402, F401

SUPPORTED = taken_by("dask")
UNSUPPORTED = [name for name in CALLS if name not in SUPPORTED]


def uneven(rng, n, chunks):
    """Return sizes of which some are 0."""
    cuts = rng.integers(n + 1, size=chunks - 1)
    cuts[::5] = cuts[:1]
    return tuple(np.diff(np.r_[0, np.sort(cuts), n]).tolist())


def tasks_of(size):
    """Keep tasks from joining small chunks past so many bytes."""
    return dask.config.set({"array.chunk-size": size})


@pytest.mark.parametrize("name", SUPPORTED)
def test_results_do_not_depend_on_chunks(rng, name):
    ways = [lambda a: chunked(rng, a)] * 4 + [lambda a, n=n: da.from_array(a, n) for n in (2, -1)]
    for convert in ways:
        assert_same(computed(CALLS[name](convert)), expected(name))
    with tasks_of(16):
        assert_same(computed(CALLS[name](ways[0])), expected(name))


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_other_functions_say_what_to_do(name):
    with pytest.raises(TypeError, match=r"Dask array.*; \w"):
        CALLS[name](da.from_array)


def test_nothing_is_computed_early():
    def fail(chunk):
        raise AssertionError("computed")

    for name in SUPPORTED:
        result = CALLS[name](lambda a: da.from_array(a, 3).map_blocks(fail, meta=a[:0]))
    with pytest.raises(AssertionError, match="computed"):
        computed(result)


def test_masks_keep_c_order():
    x = da.arange(8).reshape(2, 4).rechunk((2, 2))
    assert ndsift.boolean_mask(x, x % 2 == 0).compute().tolist() == [0, 2, 4, 6]


def test_the_first_tie_wins_in_any_chunk():
    x = da.from_array(np.array([[5, 5, 5, 0], [0, 5, 5, 5]]), (2, 2))
    assert ndsift.argmin(x).compute() == 3
    assert ndsift.argmax(da.zeros(100, chunks=1)).compute() == 0


@pytest.mark.parametrize("dtype", ["f2", "M8[s]", "c8"])
def test_chunks_with_nothing_to_choose(rng, dtype):
    a = rng.integers(3, size=(30, 6)).astype(dtype)
    a[rng.random(a.shape) < 0.7] = "NaT" if dtype[0] == "M" else np.nan
    x = chunked(rng, a, 6)
    for search in ndsift.argmin, ndsift.argmax_coords:
        options = {"axis": 1, "skipnan": True, "empty": -5}
        assert_same(computed(search(x, **options)), parts(search(a, **options)))
    with pytest.raises(ValueError, match="is empty"):
        ndsift.argmin(x, 1, skipnan=True).compute()


@pytest.mark.parametrize(
    ("n", "chunks", "task_bytes"),
    [
        (0, 1, 8),
        (5000, 70, "8MiB"),
        (5000, 70, 8),
        (2**20, 9, 8),
        (2**20 + 1, 1, 8),
        (1_300_000, 5, 8),
        (2**20 + 7, 50, "8MiB"),
        (2**21 + 1, 90, 8),
    ],
)
def test_the_order_is_the_one_in_memory(rng, n, chunks, task_bytes):
    x = da.arange(n, chunks=(uneven(rng, n, chunks),))
    with tasks_of(task_bytes):
        shuffled = ndsift.permutation(x, seed=42)
    assert shuffled.chunks == x.chunks
    pieces = dask.compute(*shuffled.to_delayed(optimize_graph=False))
    assert tuple(map(len, pieces)) == x.chunks[0]
    assert_same(np.concatenate(pieces), ndsift.permutation(n, seed=42))


@pytest.mark.parametrize("size", [25_000, 70_000], ids=["within a bucket", "of buckets"])
def test_columns_of_chunks_get_one_order(size):
    a = np.arange(2 * (2**20 + 1), dtype=np.int32).reshape(2, -1)
    with tasks_of(8):
        shuffled = ndsift.permutation(da.from_array(a, (1, size), name=False), 1, seed=3)
    assert_same(shuffled.compute(), ndsift.permutation(a, 1, seed=3))


def test_lanes_longer_than_a_chunk():
    a = np.arange(2 * (2**20 + 1), dtype=np.int32).reshape(-1, 2)
    with tasks_of(8):
        result = ndsift.permuted(da.from_array(a, (200_000, 2)), 0, seed=42)
    assert max(result.chunks[0]) * max(result.chunks[1]) <= 400_000
    assert_same(result.compute(), ndsift.permuted(a, 0, seed=42))


@pytest.mark.parametrize("dtype", [object, "S3", "S100", ">f4", np.dtypes.StringDType()], ids=str)
def test_any_dtype(rng, dtype):
    a = random_items(rng, (9, 8), dtype)
    for move in (
        lambda x: ndsift.permutation(x, seed=1),
        lambda x: ndsift.permuted(x, 1, seed=1),
        lambda x: ndsift.boolean_mask(x, np.eye(9, 8, dtype=bool)),
        lambda x: ndsift.take(x, [[8, 0], [3, 8]], 0),
        lambda x: ndsift.take_along_axis(x, [[7, -1, 0]], 1, fill_value=a[2, 2]),
    ):
        with tasks_of(8):
            assert_same(move(da.from_array(a, 4)).compute().astype(dtype), move(a))


def test_a_fresh_seed_is_fixed_by_the_call():
    x = da.arange(100, chunks=30)
    first, second = ndsift.permutation(x), ndsift.permutation(x)
    assert first.compute().tolist() == first.compute().tolist() != second.compute().tolist()
    lazy, labels = ndsift.permute_together(x, np.arange(100))
    assert_same(lazy.compute(), labels)


def shuffle_graph(sizes, width=1):
    x = da.zeros((sum(sizes), width), chunks=(tuple(sizes), width))
    return dict(ndsift.permutation(x, seed=1).dask)


def test_the_graph_does_not_grow_with_the_slices():
    large, huge = (shuffle_graph([size] * 8, 4) for size in (2**22, 2**36))
    assert len(large) == len(huge)
    assert len(pickle.dumps(huge)) < 1.2 * len(pickle.dumps(large))


@pytest.mark.parametrize(
    ("pattern", "width"),
    [([50_000], 1), ([2**21], 1), ([100], 2**14), ([20_000], 2**10), ([0, 9, 2**21, 10**5], 1)],
    ids=["small", "large", "one bucket", "wide", "uneven"],
)
def test_tasks_grow_in_line_with_the_chunks(pattern, width):
    def cost(chunks):
        graph = shuffle_graph(pattern * (chunks // len(pattern)), width)
        return sum(1 + len(getattr(task, "dependencies", ())) for task in graph.values())

    assert cost(400) < 20 * cost(40)


@pytest.mark.parametrize(("n", "task_bytes"), [(2**16, 8), (2**20 + 1, 8), (2**20 + 1, "512KiB")])
@pytest.mark.parametrize("chunks", [6, 60])
def test_work_and_memory_do_not_grow_with_the_chunks(monkeypatch, n, task_bytes, chunks):
    work, held = dict.fromkeys(["labels", "bucket_order", "shuffle", "take"], 0), []

    def counted(name, kernel):
        def call(*arguments):
            work[name] += arguments[-1].size
            return kernel(*arguments)

        return call

    def bytes_in(value):
        nested = isinstance(value, list | tuple)
        return sum(map(bytes_in, value)) if nested else getattr(value, "nbytes", 0)

    for name in work:
        monkeypatch.setattr(_core, name, counted(name, getattr(_core, name)))
    size = n // chunks
    x = da.arange(n, chunks=((size, 0) * chunks + (n % chunks,),))
    with tasks_of(task_bytes):
        shuffled = ndsift.permutation(x, seed=5)
    with dask.callbacks.Callback(posttask=lambda _, result, *rest: held.append(bytes_in(result))):
        shuffled.sum().compute(optimize_graph=False)
    assert work["bucket_order"] + work["shuffle"] == n
    assert work["labels"] <= 2 * n
    assert n <= work["take"] <= 14 * n
    assert sum(held) <= 32 * x.nbytes
    if n > 2**20 and task_bytes != 8:
        assert max(held) <= 3 * 8 * max(size, 2**16)


def outcome(call, *arguments, **options):
    try:
        result = call(*arguments, **options)
        return computed(result)[0] if isinstance(result, da.Array) else np.asarray(result)
    except (IndexError, ValueError, OverflowError) as error:
        return type(error), str(error)


def draw_indices(rng, shape, bound):
    """At most one is out of bounds, since any chunk may be the first to raise."""
    dtype = rng.choice(["i8", "i1", "u8", ">i4"])
    indices = rng.integers(0 if dtype == "u8" else -bound, max(bound, 1), shape).astype(dtype)
    if indices.size and rng.random() < 0.25:
        indices.flat[rng.integers(indices.size)] = bound + rng.integers(2)
    return indices


def draw_shape(rng, ndim):
    return tuple(rng.choice([0, 1, 2, 3, 4], ndim, p=[0.04, 0.2, 0.2, 0.28, 0.28]).tolist())


def assert_like_memory(rng, call, a, indices, bound, **options):
    """Return whether the call gives a result."""
    wanted = outcome(call, a, indices, **options)
    for x, picks in (chunked(rng, a), indices), (chunked(rng, a), chunked(rng, indices, 3)):
        with tasks_of(rng.choice(["16B", "1MiB"])):
            found = outcome(call, x, picks, **options)
        if isinstance(wanted, tuple):
            assert isinstance(found, tuple)
            assert found == wanted if bound else found[0] is wanted[0]
        else:
            assert_same(found, wanted)
    return not isinstance(wanted, tuple)


ROUNDS = 70


def test_take_is_as_in_memory(rng):
    results = 0
    for _ in range(ROUNDS):
        a = rng.random(draw_shape(rng, rng.integers(4)), np.float32)
        axis = None if not a.ndim or rng.random() < 0.3 else int(rng.integers(-a.ndim, a.ndim))
        bound = a.size if axis is None else a.shape[axis]
        indices = draw_indices(rng, draw_shape(rng, rng.integers(3)), bound)
        mode = str(rng.choice(["raise", "raise", "wrap", "clip"]))
        results += assert_like_memory(rng, ndsift.take, a, indices, bound, axis=axis, mode=mode)
    assert ROUNDS / 2 < results < ROUNDS


def test_take_along_axis_is_as_in_memory(rng):
    results = 0
    for _ in range(ROUNDS):
        a = rng.random(draw_shape(rng, rng.integers(4)), np.float32)
        axes = tuple(np.flatnonzero(rng.random(a.ndim) < 0.5).tolist())
        axis = None if rng.random() < 0.15 else axes[0] if len(axes) == 1 else axes
        bound = a.size if axis is None else math.prod(a.shape[k] for k in axes)
        shape = draw_shape(rng, rng.integers(3) if axis is None else a.ndim)
        if axis is not None:
            free = [k in axes or 1 in (n, shape[k]) for k, n in enumerate(a.shape)]
            shape = tuple(np.where(free, shape, a.shape).astype(int))
        options = {"axis": axis, "fill_value": -7 if rng.random() < 0.5 else None}
        indices = draw_indices(rng, shape, bound)
        results += assert_like_memory(rng, ndsift.take_along_axis, a, indices, bound, **options)
    assert ROUNDS / 2 < results < ROUNDS


def test_indices_in_memory_are_checked_at_once():
    x = da.arange(10, chunks=3)
    with pytest.raises(IndexError, match=rf"indices\[1\] = {2**70} is out of bounds"):
        ndsift.take(x, [0, 2**70])
    assert ndsift.take(x, [2**70], mode="wrap").compute().tolist() == [2**70 % 10]
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        ndsift.take(unknown(x), [2**70], mode="wrap")


@pytest.mark.parametrize("chunks", [3, 10])
def test_operands_in_memory_may_be_refilled_after_the_call(chunks):
    x, indices, fill = da.arange(10, 20, chunks=chunks), np.array([4, -1, 2]), np.array(7)
    mask = np.arange(10) < 2
    results = [
        ndsift.take(x, indices),
        ndsift.take_along_axis(x, indices, 0, fill_value=fill),
        ndsift.boolean_mask(x, mask),
        ndsift.where(mask, x, fill)[:3],
    ]
    indices[:], fill[()], mask[:] = 5, 0, False
    expected = [[14, 19, 12], [14, 7, 12], [10, 11], [10, 11, 7]]
    assert [each.tolist() for each in dask.compute(*results)] == expected


def test_many_chunks_pick_from_many(rng):
    a, indices = rng.random((400, 2)), rng.integers(-40, 400, (420, 1))
    x, picks = da.from_array(a, (6, 2)), da.from_array(indices, 6)
    assert_same(ndsift.take(x, picks, 0).compute(), a.take(indices, 0))
    found = ndsift.take_along_axis(x, picks, 0, fill_value=9).compute()
    assert_same(found, np.where(indices < 0, 9, a[indices[:, 0]]))
    few, many = (da.arange(n, chunks=1) for n in (70, 350))
    assert len(ndsift.take(many, many).dask) < 8 * len(ndsift.take(few, few).dask)


def test_wide_slices_do_not_make_huge_chunks():
    x = da.zeros((1000, 2**20), chunks=(10, -1))
    for indices in np.arange(500), da.arange(500):
        assert math.prod(ndsift.take(x, indices, 0).chunksize) * 8 <= 128 << 20


def test_a_few_slices_read_only_their_own_chunks(monkeypatch):
    zarr = pytest.importorskip("zarr")
    a, read = np.arange(4000).reshape(1000, 4), []
    store = zarr.array(a, chunks=(10, 4))
    getitem = zarr.Array.__getitem__
    monkeypatch.setattr(zarr.Array, "__getitem__", lambda *at: read.append(at[1]) or getitem(*at))
    x, picks = da.from_zarr(store), np.array([997, 3, 512, -999])
    for result, wanted in [
        (ndsift.take(x, picks, 0), a[picks]),
        (ndsift.take(x, picks * 4), a[picks, 0]),
        (ndsift.take_along_axis(x, picks[:, None], 0), a[picks]),
    ]:
        read.clear()
        assert_same(result.compute(), wanted)
        assert sorted(at[0].start for at in read) == [0, 510, 990]


def peak(a, axis):
    return ndsift.take_along_axis(a, ndsift.argmax(a, axis, keepdims=True), axis)


@pytest.mark.parametrize(
    "call",
    [
        ndsift.argmax,
        lambda a: ndsift.argmin(a, 0, skipnan=True),
        lambda a: ndsift.argmax_coords(a, (0, 2)),
        ndsift.nonzero,
        lambda a: ndsift.flatnonzero(a > 2, limit=30, dtype=np.int32),
        lambda a: ndsift.boolean_mask(a, a > 0),
        lambda a: ndsift.where_rows(a[:, 0, 0] > 0, a, -a),
        lambda a: ndsift.take(a, [[-1, 2]], 0),
        lambda a: ndsift.take(a, [3, 1], 2),
        lambda a: ndsift.take(a, ndsift.argmin(a)),
        lambda a: ndsift.take(X[0], ndsift.argmin(a, 1), 0),
        lambda a: ndsift.permutation(a, 1, seed=1),
        *(lambda a, axis=axis: peak(a, axis) for axis in (0, 1, (0, 2), None)),
    ],
)
def test_results_do_not_need_the_sizes_of_chunks(rng, call):
    for _ in range(3):
        assert_same(
            computed(call(unknown(chunked(rng, X)))), tuple(map(np.asarray, parts(call(X))))
        )


def test_searches_with_several_unknown_axes(rng):
    for axes, call in itertools.product([(1,), (0, 2)], [ndsift.argmin, lambda a: peak(a, (1, 2))]):
        assert_same(computed(call(unknown(chunked(rng, X), axes)))[0], np.asarray(call(X)))


def test_unknown_chunk_sizes():
    x = da.arange(20, chunks=6)
    kept = ndsift.boolean_mask(x, x % 3 > 0)
    again = ndsift.boolean_mask(kept, kept > 15)
    assert ndsift.where(again > 16, again, 0).compute().tolist() == [0, 17, 19]
    assert ndsift.argmax(kept).compute() == 12
    assert ndsift.count_nonzero(again).compute() == 3
    assert ndsift.unravel_index(again, (4, 5))[1].compute().tolist() == [1, 2, 4]
    for call in (
        ndsift.permutation,
        ndsift.permuted,
        lambda x: ndsift.where_rows(x > 1, np.ones(13), 0),
        lambda x: ndsift.take_along_axis(x[:, None], np.zeros((13, 1), int), 1),
        lambda x: ndsift.permute_together(x, x),
    ):
        with pytest.raises(ValueError, match="compute_chunk_sizes"):
            call(kept)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        ndsift.where(kept > 0, kept, ndsift.boolean_mask(x, x % 6 == 0)).compute()
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        ndsift.take_along_axis(kept[:, None], 0 * again[:, None], 1).compute()
    with pytest.raises(IndexError, match="out of bounds for the flattened array with size 13"):
        ndsift.take(kept, [13]).compute()


def test_chunks_that_a_mask_emptied():
    x = da.arange(4, chunks=2)
    one, none = (ndsift.boolean_mask(x > 0, x > n).compute_chunk_sizes() for n in (2, 9))
    assert_same(ndsift.where_rows(one, np.ones((1, 5)), 0).compute(), np.ones((1, 5)))
    assert_same(ndsift.boolean_mask(np.zeros(0), none).compute(), np.zeros(0))
    thrice = da.from_array(np.zeros(0), ((0, 0, 0),))
    assert_same(ndsift.where(none, thrice, np.zeros(0)).compute(), np.zeros(0))


@pytest.mark.parametrize("dtype", ["O", "T", ">m8[ms]"])
def test_rare_dtypes_beside_a_dask_array(dtype):
    a, flags = np.arange(3).astype(dtype), da.arange(3, chunks=2) > 0
    assert computed(ndsift.boolean_mask(a, flags))[0].tolist() == a[1:].tolist()
    other = "" if dtype == "T" else 0
    chosen = ndsift.where(flags, a, other)
    assert computed(chosen)[0].tolist() == np.where([0, 1, 1], a, other).tolist()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (ndsift.shuffle, TypeError, "use x = permutation"),
        (lambda x: ndsift.permuted(x, out=x), TypeError, "dask.array.store"),
        (lambda x: ndsift.argmin(da.ma.masked_less(x, 0)), TypeError, "masked array"),
        (lambda x: ndsift.boolean_mask(x, [True]), ValueError, "mask has shape"),
        (lambda x: ndsift.unravel_index(x, (2, 2)), TypeError, "must be integers"),
        (lambda x: ndsift.where(x, x[:2], 0), ValueError, "do not broadcast"),
        (lambda x: ndsift.unravel_index(da.arange(9), (8,))[0].compute(), ValueError, "= 8 is out"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call(da.from_array(X, 3))


def test_a_single_number_is_no_multi_index():
    errors = [
        outcome(ndsift.ravel_multi_index, to(np.array(3)), (4,)) for to in (np.copy, da.asarray)
    ]
    assert errors[0] == errors[1]
    assert errors[0][0] is ValueError


def test_query_planning_is_refused_by_name():
    script = "import dask.array as da, ndsift; ndsift.argmax(da.ones(4, chunks=2))"
    settings = {**os.environ, "DASK_ARRAY__QUERY_PLANNING": "True"}
    run = subprocess.run(
        [sys.executable, "-c", script], env=settings, capture_output=True, text=True
    )
    if "ImportError" in run.stderr and "ndsift" not in run.stderr:
        pytest.skip("this Dask cannot import dask.array with query planning")
    assert "TypeError: Dask arrays are not supported with the setting array.query-" in run.stderr


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_on_worker_processes():
    distributed = pytest.importorskip("distributed")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        dask.config.set(scheduler=client)  # until the fixture restores it
        for name in SUPPORTED:
            assert_same(computed(CALLS[name](lambda a: da.from_array(a, 3))), expected(name))
        shuffled = ndsift.permutation(da.arange(3_000_000, chunks=400_000), seed=42)
        assert_same(shuffled.compute(), ndsift.permutation(3_000_000, seed=42))
        keys = np.arange(300_000) * 7919 % 1000
        for call in [
            lambda k: ndsift.group_reduce(k % 13, k, ("sum", "argmax", "last"), 1000),
            lambda k: ndsift.bincount(k, k),
            lambda k: ndsift.unique(k, return_counts=True, sorted=False),
        ]:
            assert_same(computed(call(da.from_array(keys, 25_000))), parts(call(keys)))
        with pytest.raises(ValueError, match=r"keys\[150000\] = 150000 is not below"):
            ndsift.group_reduce(1, da.arange(200_000, chunks=40_000), "sum", 150_000).compute()
        figures = client.run(lambda: sys.modules["ndsift"]._core.pool_figures())
        assert list(figures.values()) == [(0, 0)] * 2


def test_operands_in_memory_that_differ_give_different_tasks():
    a, i = np.arange(16).reshape(4, 4), np.array([[0, 1, 2, 3]] * 4)
    words = np.array([["a-b", "c"], ["a", "b-c"]], object)
    for call, first, second in [
        (ndsift.take, i, i.T),
        (lambda a, i: ndsift.take_along_axis(a, i, 1), i, i.T),
        (lambda a, i: ndsift.boolean_mask(a, i), i > 1, (i > 1).T),
        (lambda a, i: ndsift.where(a > 3, i, 0), i, i.T),
        (lambda a, w: ndsift.where(a[0, :2] >= 0, w, w), *words),
    ]:
        lazy = [call(da.from_array(a, 2), each) for each in (first, second)]
        assert_same(dask.compute(*lazy), (call(a, first), call(a, second)))
        assert call(da.from_array(a, 2), first).name == lazy[0].name


def test_top_k_of_a_single_number():
    best = ndsift.top_k(da.from_array(np.array(3.0)), 1, axis=None)
    assert_same(dask.compute(*best), (np.array([3.0]), np.array([0])))
