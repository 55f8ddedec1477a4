"""Counts, sums and extremes by key on a GPU."""

import math
from fractions import Fraction

import numpy as np
import pytest

import ndsift
from support.agreement import agree, on_drawn_cases
from support.arrays import assert_same

OPS = "sum", "mean", "min", "max", "argmin", "argmax", "count", "first", "last"
# Tables with many copies in shared memory, with one, and in device memory.
GROUPS = [1, 3, 40, 1500, 14_000]


def draw_keys(d, shape, groups):
    low, extra = d.one_of([(0, 0)] * 6 + [(-1, 0), (0, 1)])
    keys = d.indices(shape, low, groups + extra)
    kind = d.one_of(["random", "random", "sorted", "bool"] if groups > 1 else ["random"])
    return (
        np.sort(keys, None).reshape(shape)
        if kind == "sorted"
        else keys > 1
        if kind == "bool"
        else keys
    )


@on_drawn_cases
def test_group_reduce(gpu, d):
    """Small whole numbers add up exactly, so that even sums of floats have the CPU's bits."""
    shape, further = d.shape(size=1500), d.one_of([(), (), (), (3,), (2, 1), (0,)])
    groups = d.one_of([(d.one_of(GROUPS),)] * 3 + [(5, 30), (2, 3, 2)])
    keys = tuple(draw_keys(d, shape[d.one_of([0, 0, k > 0]) :], n) for k, n in enumerate(groups))
    values = d.numbers((*[d.one_of([n, n, n, 1]) for n in shape], *further))
    ops = tuple({d.one_of(OPS): None for _ in range(d.one_of([1, 1, 3]))})
    options = {"skipnan": d.one_of([False, True]), "ignore": d.one_of([None, -1, 0, 2**64 - 1])}
    if d.one_of([True, True, False]):
        options["empty"] = d.one_of([0, 1])
    if {"sum", "mean"} & set(ops):
        options["dtype"] = d.one_of([None, None, None, "f8", "f4", "c16"])
        weights = d.rng.integers(1, 5, shape[d.one_of([0, 1]) :]).astype(d.one_of(["f4", "i1"]))
        options["weights"] = d.one_of([None, None, 0.5, d.layout(weights)])
    keys, groups = keys if len(keys) > 1 else keys[0], d.one_of([groups, groups, None])
    agree(gpu, ndsift.group_reduce, values, keys, ops, groups, **options)


@on_drawn_cases
def test_bincount(gpu, d):
    shape, bins = d.shape(size=2500), d.one_of(GROUPS[:3])
    weights = d.one_of([None, d.numbers(shape[d.one_of([0, 0, 1]) :])])
    keys = draw_keys(d, shape, bins)
    agree(gpu, ndsift.bincount, keys, weights, d.one_of([0, 2, bins]), axis=d.axis(keys))


@on_drawn_cases
def test_scatter_reduces(gpu, d):
    batch, cells = d.shape(0, 6), d.one_of(GROUPS[:4])
    picks = d.indices(batch + d.shape(0, 300), d.one_of([0, 0, 0, -1]), cells)
    values = d.numbers(picks.shape[d.one_of([0, 1]) :])
    options = {"fill_value": d.one_of([0, 1]), "reduce": d.one_of(["sum", "min", "max"])}
    agree(gpu, ndsift.scatter, picks, values, (*batch, cells), batch_dims=len(batch), **options)


@pytest.mark.parametrize("groups", GROUPS)
@pytest.mark.parametrize("dtype", ["f4", "f8", "i2"])
def test_every_op_over_several_tiles_for_each_block(cupy, groups, dtype):
    rng = np.random.default_rng(groups)
    keys = rng.integers(groups, size=17_001)
    keys[3000:6000].sort()
    values = rng.integers(-999, 999, keys.size).astype(dtype)
    assert agree(cupy, ndsift.group_reduce, values, keys, OPS, groups, empty=-1) is None


@pytest.mark.parametrize("dtype", ["u1", "f4", "c8", "c16"])
def test_the_last_write_wins_wherever_a_place_is_first_repeated(cupy, dtype):
    rng = np.random.default_rng(0)
    for repeats in 2000, 0, 1:
        places = rng.permutation(9000)[:7000]
        places[rng.integers(7000, size=repeats)] = places[:repeats]
        values = rng.integers(1, 200, 7000).astype(dtype)
        assert agree(cupy, ndsift.scatter, places, values, 9000, fill_value=1) is None
        places[0] = 9000
        assert "indices[0]" in str(agree(cupy, ndsift.scatter, places, values, 9000))
        places[[0, -1]] = places[[-1, 0]]
        assert "indices[6999]" in str(agree(cupy, ndsift.scatter, places, values, 9000))


def test_special_floats(cupy):
    specials = np.array([0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, 1, -1])
    lanes = np.stack(np.meshgrid(specials, specials, specials), -1).reshape(-1, 3)
    pairs = np.stack([lanes, lanes[::-1, ::-1]], -1).view("c16")[..., 0]
    keys = np.arange(len(lanes))[:, None]
    for values in lanes, lanes.astype("f4"), lanes.astype("f2"), pairs:
        for skipnan in False, True:
            options = {"skipnan": skipnan, "empty": 7}
            assert agree(cupy, ndsift.group_reduce, values, keys, OPS, **options) is None
        places = np.repeat(keys, 3)
        for reduce in "sum", "min", "max":
            assert agree(cupy, ndsift.scatter, places, values.ravel(), 600, reduce=reduce) is None


def assert_rounded_once(gpu, values, keys, groups, **options):
    """Each sum is within a unit in the last place of the exact one, in any order of the values."""
    sums = gpu.get(ndsift.group_reduce(gpu.put(values), gpu.put(keys), "sum", groups, **options))
    for group, found in enumerate(sums):
        exact = sum(map(Fraction, values[keys == group].tolist()))
        assert abs(Fraction(float(found)) - exact) <= Fraction(float(np.spacing(abs(found)))), group
    backwards = gpu.put(values[::-1]), gpu.put(keys[::-1])
    assert_same(gpu.get(ndsift.group_reduce(*backwards, "sum", groups, **options)), sums)
    return sums


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_sums_of_values_and_groups_of_any_magnitude(cupy, dtype):
    rng, limits = np.random.default_rng(0), np.finfo(dtype)
    keys = rng.integers(30, size=1500)
    low, high = limits.minexp - limits.nmant, limits.maxexp - 10
    by_value, by_group = rng.integers(low, high, keys.size), rng.integers(low, high, 30)[keys]
    for exponents in 0, by_value, by_group:
        values = np.ldexp(rng.standard_normal(keys.size), exponents).astype(dtype)
        assert_rounded_once(cupy, values, keys, 30)
        assert_rounded_once(cupy, values, keys, 30, dtype="f8")
        # All but the smallest values cancel.
        large = abs(values) > np.quantile(abs(values), 0.1)
        assert_rounded_once(cupy, np.r_[values, -values[large]], np.r_[keys, keys[large]], 30)


def test_what_is_left_when_huge_values_cancel(cupy):
    values = np.array([1e308, -1e308, 1e150, -1e150, 1, -1, 5e-324, 1e-300, 0.1, 1e308])
    keys = np.array([0] * 7 + [1, 2, 3])
    assert assert_rounded_once(cupy, values, keys, 4).tolist() == [5e-324, 1e-300, 0.1, 1e308]
    weights = np.array([1e30, -1e30, 2.0, 2.0])
    mean = ndsift.group_reduce(
        cupy.put([1.0, 1, 3, 5]), cupy.put([0] * 4), "mean", weights=cupy.put(weights)
    )
    assert cupy.get(mean).tolist() == [4]
    both = ndsift.group_reduce(cupy.put([1e30j + 1, -1e30j, 1e-20j]), cupy.put([0] * 3), "sum")
    assert cupy.get(both).tolist() == [1 + 1e-20j]


def test_weighted_sums_are_as_accurate_as_the_cpus(cupy):
    rng = np.random.default_rng(0)
    values, weights = rng.standard_normal((2, 3000)).astype("f4")
    keys = rng.integers(7, size=3000)
    sums = ndsift.group_reduce(
        *map(cupy.put, [values, keys]), "sum", weights=cupy.put(weights), dtype="f8"
    )
    products = values.astype("f8") * weights
    exact = [math.fsum(products[keys == group]) for group in range(7)]
    np.testing.assert_array_max_ulp(cupy.get(sums), np.array(exact), 1)


def test_integer_sums_wrap_as_the_cpus(cupy):
    values, keys = (
        np.array([2**63 - 1, 5, -(2**63), -7, 2**32 - 1, 1] * 99),
        np.arange(594) // 2 % 3,
    )
    for each in values, values.astype("u8"):
        assert agree(cupy, ndsift.group_reduce, each, keys, ("sum", "min", "argmax")) is None


KEYS = np.array([0, 2, 2, 5])
BAD_CALLS = [
    (ndsift.bincount, KEYS - 1),
    (ndsift.bincount, KEYS - 1, None, 9),
    (ndsift.bincount, KEYS, KEYS * 1j),
    (ndsift.group_reduce, KEYS, KEYS, "sum", 5),
    (ndsift.group_reduce, KEYS, KEYS, "sum", 0),
    (ndsift.group_reduce, KEYS, (KEYS, 2 - KEYS), "sum"),
    (ndsift.group_reduce, KEYS, KEYS << 40, "sum"),
    (ndsift.group_reduce, KEYS, np.array([1, 2, 3, 2**64 - 1], "u8"), "count"),
    (ndsift.group_reduce, KEYS, KEYS, ("sum", "first")),
    (ndsift.group_reduce, KEYS, KEYS / 2, "sum"),
]


@pytest.mark.parametrize("call", BAD_CALLS, ids=lambda call: call[0].__name__)
def test_an_error_is_the_cpus(gpu, call):
    assert agree(gpu, *call) is not None


def test_limits(gpu):
    keys = gpu.put(KEYS)
    with pytest.raises(ValueError, match=r"at most 7 arrays of keys.*ravel_multi_index"):
        ndsift.group_reduce(keys, (keys,) * 8, "sum")
    with pytest.raises(MemoryError, match="too large"):
        ndsift.bincount(gpu.put(KEYS << 60))


def test_torchs_own_floats(torch):
    cpu, keys = torch.module.arange(300.0) % 13, torch.module.arange(300) % 7
    for values, ops in (cpu.bfloat16(), OPS), (cpu.to(torch.module.float8_e4m3fn), ("last",)):
        on_gpu = ndsift.group_reduce(values.to(torch.device), keys.to(torch.device), ops)
        wanted = ndsift.group_reduce(values.float().cpu().numpy(), keys.numpy(), ops)
        for found, array in zip(on_gpu, wanted, strict=True):
            assert found.tolist() == torch.module.tensor(array).to(found.dtype).tolist()
    with pytest.raises(TypeError, match="cast them to a wider kind"):
        ndsift.group_reduce(values.to(torch.device), keys.to(torch.device), "sum")


def test_one_repeat_among_many_places_is_noticed(cupy, rng):
    places = rng.permutation(70_001)
    values = np.arange(places.size)
    assert agree(cupy, ndsift.scatter, places, values, places.size) is None
    assert agree(cupy, ndsift.invert_permutation, places) is None
    places[-1] = places[0]
    assert agree(cupy, ndsift.scatter, places, values, places.size, fill_value=-1) is None
    assert agree(cupy, ndsift.invert_permutation, places) is not None
