import pickle

import numpy as np
import pytest

import ndsift
from support.arrays import assert_same, random_items
from support.calls import CALLS, X, expected, parts

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

UNSUPPORTED = [
    "take",
    "take wraps",
    "take_along_axis",
    "scatter",
    "invert_permutation",
    "tf.gather",
]
SUPPORTED = [name for name in CALLS if name not in UNSUPPORTED]


def chunked(rng, a, most=4):
    """Cut each axis at random, so that some chunks are empty."""
    cuts = [np.sort(rng.integers(n + 1, size=rng.integers(most))) for n in a.shape]
    return da.from_array(
        a, [tuple(np.diff([0, *at, n]).tolist()) for at, n in zip(cuts, a.shape, strict=True)]
    )


def computed(result, **options):
    assert all(isinstance(each, da.Array) for each in parts(result))
    values = tuple(map(np.asarray, dask.compute(*parts(result), **options)))
    for lazy, value in zip(parts(result), values, strict=True):
        assert lazy.dtype == value.dtype
        assert all(np.isnan(n) or n == m for n, m in zip(lazy.shape, value.shape, strict=True))
    return values


@pytest.mark.parametrize("name", SUPPORTED)
def test_results_do_not_depend_on_chunks(rng, name):
    ways = [lambda a: chunked(rng, a)] * 8 + [
        lambda a, n=n: da.from_array(a, n) for n in (1, 2, -1)
    ]
    for convert in ways:
        assert_same(computed(CALLS[name](convert), scheduler="sync"), expected(name))


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_other_functions_say_what_to_do(name):
    with pytest.raises(TypeError, match="does not take Dask arrays; compute them first"):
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
    ("n", "chunks"), [(0, 1), (5000, 70), (2**20 + 1, 1), (1_300_000, 5), (2**20 + 7, 50)]
)
def test_the_order_is_the_one_in_memory(rng, n, chunks):
    edges = np.r_[0, np.sort(rng.integers(n + 1, size=chunks - 1)), n]
    x = da.arange(n, chunks=(tuple(np.diff(edges).tolist()),))
    shuffled = ndsift.permutation(x, seed=42)
    assert shuffled.chunks == x.chunks
    assert_same(shuffled.compute(), ndsift.permutation(n, seed=42))


def test_lanes_longer_than_a_chunk():
    a = np.arange(2 * (2**20 + 1), dtype=np.int32).reshape(-1, 2)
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
    ):
        assert_same(move(da.from_array(a, 4)).compute().astype(dtype), move(a))


def test_a_fresh_seed_is_fixed_by_the_call():
    x = da.arange(100, chunks=30)
    first, second = ndsift.permutation(x), ndsift.permutation(x)
    assert first.compute().tolist() == first.compute().tolist() != second.compute().tolist()
    lazy, labels = ndsift.permute_together(x, np.arange(100))
    assert_same(lazy.compute(), labels)


def graph_of(rows, chunks):
    shuffled = ndsift.permutation(da.zeros((rows, 4), chunks=(rows // chunks, 4)), seed=1)
    assert shuffled.npartitions == chunks
    return dict(shuffled.dask)


def test_the_graph_follows_the_chunks_and_not_the_rows():
    small, large, huge = (graph_of(rows, 10) for rows in (20_000, 2 * 10**6, 2 * 10**11))
    assert len(small) <= len(large) == len(huge)
    assert len(pickle.dumps(huge)) < 1.2 * len(pickle.dumps(large))
    assert len(graph_of(10**6, 400)) < 400**2 / 8


def test_unknown_chunk_sizes():
    x = da.arange(20, chunks=6)
    kept = ndsift.boolean_mask(x, x % 3 > 0)
    again = ndsift.boolean_mask(kept, kept > 15)
    assert ndsift.where(again > 16, again, 0).compute().tolist() == [0, 17, 19]
    assert ndsift.count_nonzero(again).compute() == 3
    assert ndsift.unravel_index(again, (4, 5))[1].compute().tolist() == [1, 2, 4]
    for call in (
        ndsift.permutation,
        ndsift.permuted,
        ndsift.argmin,
        ndsift.flatnonzero,
        lambda x: ndsift.where_rows(x > 1, x, -x),
        lambda x: ndsift.permute_together(x, x),
    ):
        with pytest.raises(ValueError, match="compute_chunk_sizes"):
            call(kept)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        ndsift.where(kept > 0, kept, ndsift.boolean_mask(x, x % 6 == 0)).compute()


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


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_on_worker_processes():
    distributed = pytest.importorskip("distributed")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **options) as cluster, cluster.get_client():
        for name in SUPPORTED:
            assert_same(computed(CALLS[name](lambda a: da.from_array(a, 3))), expected(name))
        shuffled = ndsift.permutation(da.arange(3_000_000, chunks=400_000), seed=42)
        assert_same(shuffled.compute(), ndsift.permutation(3_000_000, seed=42))
