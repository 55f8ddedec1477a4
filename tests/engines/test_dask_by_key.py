"""bincount, group_reduce and unique on Dask arrays, against the same calls in memory."""

import math
from decimal import Decimal

import numpy as np
import pytest

import ndsift
from support.arrays import assert_same
from support.calls import parts

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

from support.chunked import chunked, computed, one_thread, unknown  # noqa: E402, F401

PICKS = ("min", "max", "argmin", "argmax", "first", "last", "count")
KEYS = da.from_array(np.array([2, 0, 2, 1, 0, 2]), 2)


def drawn(rng, shape, dtype):
    """Sums of these are exact in any order. They hold ties, both zeros, and NaN or NaT."""
    dtype = np.dtype(dtype)
    a = np.asarray(rng.integers(0 if dtype.kind in "bu" else -2, 3, shape))
    if dtype.kind in "mM":
        return np.where(rng.random(shape) < 0.03, -(2**63), a * 2**56 + 7).astype(dtype)
    if dtype.kind in "fc":
        a = a * rng.choice([1.0, -1.0, np.nan], shape, p=[0.48, 0.49, 0.03])
    return np.asarray(a).astype(dtype)


def assert_alike(lazy, expected, ops=None):
    for at, (ours, theirs) in enumerate(zip(computed(lazy), parts(expected), strict=True)):
        if ops and ops[at] in ("sum", "mean") and theirs.dtype.kind in "fc":
            np.testing.assert_allclose(
                ours, theirs, 2 * float(np.finfo(ours.dtype).eps), strict=True
            )
        elif theirs.dtype.hasobject:  # where NaN would equal nothing
            assert (ours.dtype, repr(ours.tolist())) == (object, repr(theirs.tolist()))
        else:
            assert_same(ours, theirs)


@pytest.mark.parametrize(
    "dtype", ["?", "i1", ">u8", "f2", "f4", ">f8", "c8", "g", "m8[s]", ">M8[ns]", "U2", "O"]
)
def test_group_reduce_is_as_in_memory(rng, dtype):
    kind = np.dtype(dtype).kind
    for turn in range(6):
        shape, further = [(40,), (7, 6), (3, 4, 3)][turn % 3], [(), (3,)][rng.integers(2)]
        shapes = [[n if rng.random() < 0.8 else 1 for n in shape] for _ in range(3)]
        values = drawn(rng, (*shapes[0], *further), dtype)
        keys = (
            rng.integers(-1, 5, shape),
            rng.integers(2, size=shapes[1][turn % 2 :] or 1).astype("u1"),
        )
        keys, groups = (keys, (6, 2)) if turn % 2 else (keys[:1], 6)
        sums = () if kind == "U" else ("mean",) if kind == "M" else ("sum", "mean")
        ops = (*sums, *PICKS) if turn < 3 or not sums else sums[turn % len(sums) :][:1]
        options = {"ignore": -1, "skipnan": bool(rng.integers(2))}
        if turn < 3 or not sums:
            options["empty"] = None if kind in "UmM" else 0
        if kind in "UmM":  # no one item suits both their results and positions
            ops = tuple(op for op in ops if op[:3] != "arg")
            options["empty"] = np.zeros((), dtype)[()]
        weights = None
        if kind in "biufc" and turn % 3:
            weights = rng.integers(1, 4, shapes[2]).astype(rng.choice(["i2", "f4"]))
        if kind in "iuf" and dtype != "g" and turn == 2:
            options["dtype"] = "f4"

        def call(
            to, values=values, keys=keys, weights=weights, rest=(ops, groups), options=options
        ):
            factors = None if weights is None else to(weights)
            lazy = tuple(map(to, keys))
            return ndsift.group_reduce(to(values), lazy, *rest, weights=factors, **options)

        assert_alike(call(lambda a: chunked(rng, a, 3)), call(np.asarray), ops)


def test_one_op_gives_one_array_and_operands_may_be_in_memory():
    values = np.arange(6.0)
    for given in (values, KEYS), (da.from_array(values, 4), KEYS.compute()), (1.5, KEYS):
        for op in "sum", "mean":
            expected = ndsift.group_reduce(*dask.compute(*given), op, 4, weights=2)
            assert_alike(ndsift.group_reduce(*given, op, 4, weights=2), expected, [op])


def test_float_sums_are_the_same_on_every_run(rng):
    values, keys = rng.normal(size=5000).astype("f4"), rng.integers(7, size=5000)
    lazy = ndsift.group_reduce(da.from_array(values, 130), da.from_array(keys, 130), "sum", 7)
    assert len({lazy.compute(scheduler=s).tobytes() for s in ["sync", "threads", "threads"]}) == 1
    exact = [math.fsum(values[keys == group]) for group in range(7)]
    assert_same(lazy.compute(), np.array(exact, "f4"))


def test_times_are_exact_across_chunks():
    year, keys = 365 * 86400 * 10**9, da.zeros(800, dtype="i1", chunks=400)
    durations = da.from_array(np.repeat([year, -year], 400).astype("m8[ns]"), 400)
    assert ndsift.group_reduce(durations, keys, "sum", 1).compute().tolist() == [0]
    assert ndsift.group_reduce(abs(durations), keys, "mean", 1).compute().tolist() == [year]
    with pytest.raises(OverflowError, match="coarser unit"):
        ndsift.group_reduce(abs(durations), keys, "sum", 1).compute()


def test_bincount_is_as_in_memory(rng):
    for turn in range(12):
        shape = [(50,), (6, 7), (3, 4, 5)][turn % 3]
        x, axis = rng.geometric(0.2, shape), int(rng.integers(len(shape)))
        weights = [None, rng.integers(9, size=shape), np.ones(shape[-1], "g")][rng.integers(3)]
        lazy = chunked(rng, x), None if weights is None else chunked(rng, weights)
        bins = int(rng.choice([0, 3, 99]))
        expected = ndsift.bincount(x, weights, bins, axis=axis)
        assert_alike(ndsift.bincount(*lazy, bins, axis=axis), expected)
    assert_alike(ndsift.bincount(KEYS[:0], minlength=2), np.zeros(2, np.int64))


@pytest.mark.parametrize("dtype", ["?", ">i2", "f4", "c16", "M8[s]", "U2", "O"])
def test_unique_is_as_in_memory(rng, dtype):
    for turn in range(8):
        a = drawn(rng, [(60,), (20, 2), (2, 9, 2)][turn % 3], dtype)
        a = a + 0 if dtype == "c16" else a  # NumPy's sort would keep either zero
        axis = None if turn < 5 or dtype == "O" else int(np.argmax(a.shape))
        counts, equal_nan, sort = (bool(each) for each in rng.integers(2, size=3))
        options = {"return_counts": counts, "axis": axis, "equal_nan": equal_nan, "sorted": sort}
        assert_alike(ndsift.unique(chunked(rng, a), **options), ndsift.unique(a, **options))


def test_chunks_of_unknown_size(rng):
    x = rng.integers(5, size=(60, 2))
    keep = (x > 0).all(1)
    kept = ndsift.boolean_mask(da.from_array(x, (7, 1)), da.from_array(keep, 7))
    for call in [
        lambda a: ndsift.group_reduce(-a, a, ("sum", *PICKS), 5, empty=9),
        lambda a: ndsift.group_reduce(a, a[:, 0], "argmax", 5, empty=9, ignore=2),
        lambda a: ndsift.bincount(a, a, axis=1),
        lambda a: ndsift.unique(a, return_counts=True, sorted=False),
        lambda a: ndsift.unique(a, axis=0),
    ]:
        assert_alike(call(kept), call(x[keep]))
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        ndsift.group_reduce(np.ones(6), unknown(KEYS), "sum", 3)
    with pytest.raises(ValueError, match="do not line up"):
        ndsift.bincount(unknown(KEYS), unknown(da.ones(5, chunks=2))).compute()


@pytest.mark.parametrize("forget", [lambda x: x, unknown])
def test_errors_are_those_in_memory(forget):
    keys = np.zeros((9, 8), np.int16)
    keys[5, 7], keys[6, 0], keys[8, 8 - 1] = -3, 4, -1
    column = np.array([[0]] * 4 + [[2]] * 5, "u1")
    for call in [
        lambda to: ndsift.group_reduce(1.0, to(keys), "sum", 4),
        lambda to: ndsift.group_reduce(1.0, to(keys), "max", 4, ignore=-3),
        lambda to: ndsift.group_reduce(1.0, (to(keys), to(column)), "count", (9, 2)),
        lambda to: ndsift.group_reduce(to(keys), to(column[:, 0]), "first", 3),
        lambda to: ndsift.bincount(to(keys), axis=0),
    ]:
        with pytest.raises(ValueError, match=r"\[") as expected:
            call(np.asarray)
        lazy = call(lambda a: forget(da.from_array(a, 4)))
        with pytest.raises(ValueError, match=r"\[") as found:
            lazy.compute()
        assert str(found.value) == str(expected.value)


CALLS = [
    lambda x: ndsift.group_reduce(x, x, ("mean", "last"), 3, empty=0)[0],
    lambda x: ndsift.bincount(x, x),
    lambda x: ndsift.unique(x, return_counts=True)[1],
]


@pytest.mark.parametrize("call", CALLS)
def test_tasks_grow_in_line_with_the_chunks_and_take_few_inputs(call):
    graph = dict(call(da.zeros(2000, dtype="i1", chunks=2)).dask)
    assert len(graph) < 2.4 * 1000
    assert max(len(getattr(task, "dependencies", ())) for task in graph.values()) == 4


@pytest.mark.parametrize("call", CALLS)
def test_masked_chunks_are_refused(call):
    hidden = KEYS.map_blocks(np.ma.masked_equal, 1, meta=KEYS._meta)
    for x in hidden, da.ma.masked_equal(KEYS, 1):
        with pytest.raises(TypeError, match="mask"):
            call(x).compute()


def test_the_advice_for_what_is_refused_works():
    values = da.arange(6.0, chunks=3)
    with pytest.raises(TypeError, match=r"without ngroups .*; pass ngroups, such as int\(keys.max"):
        ndsift.group_reduce(values, KEYS, "sum")
    assert ndsift.group_reduce(values, KEYS, "sum", int(KEYS.max()) + 1).compute().tolist() == [
        5,
        3,
        7,
    ]
    with pytest.raises(TypeError, match=r"return_index .*; use dask.array.unique"):
        ndsift.unique(KEYS, True, True)
    assert_same(
        dask.compute(*da.unique(KEYS, True, True)), ndsift.unique(KEYS.compute(), True, True)
    )
    with pytest.raises(TypeError, match=r"take_reduce .*; use take"):
        ndsift.take_reduce(values, [[0, 5], [1, 1]], "sum")
    assert ndsift.take(values, [[0, 5], [1, 1]], axis=0).sum(1).compute().tolist() == [5, 2]


@pytest.mark.parametrize("odd", [math.nan, math.inf])
def test_the_weight_of_a_skipped_value_goes_with_it(odd):
    values = np.array([1, np.nan, 3, 5, 7, 9])
    options = {"weights": np.array([1, 1, 1, 1, 1, math.nan]), "skipnan": True}
    options["weights"][1] = odd
    means = ndsift.group_reduce(values, KEYS, "mean", 3, **options).compute()
    np.testing.assert_array_equal(means, [7, 5, math.nan])


def test_objects_that_do_not_compare_with_zero():
    words = np.array(["b", "c", "a", "f", "e", "d"], object)
    ops = "min", "argmax", "sum"
    expected = ndsift.group_reduce(words, KEYS.compute(), ops, 4, empty=-1)
    assert_alike(ndsift.group_reduce(words, KEYS, ops, 4, empty=-1), expected)


@pytest.mark.parametrize("skipnan", [False, True])
def test_a_weighted_mean_of_decimals(skipnan):
    values, options = (
        np.array([*map(Decimal, "143587")]),
        {"weights": [1, 1, 2, 1, 1, 1], "skipnan": skipnan},
    )
    means = ndsift.group_reduce(values, KEYS, "mean", 3, **options).compute()
    assert list(map(repr, means)) == [repr(Decimal(each)) for each in ("6", "5", "3.5")]
