"""tests/c/test_sample_statistics.c tests the distributions."""

import functools
import math
from fractions import Fraction

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support import sampling
from support.runtime import runtime

both_ways = pytest.mark.parametrize("replace", [True, False])
# Each side of the switch to 64 bits, of the listed population, and the most often unfair bounds.
POPULATIONS = [
    1,
    2,
    1100,
    17_615,
    17_616,
    10**5,
    2**26 - 2**19,
    2**26,
    2**26 + 1,
    10**18,
    2**64 // 3 + 1,
]


@functools.cache
def expected(n, size, replace, weights=None):
    return sampling.choice(n, size, replace, weights, 2**63 + 7)


@both_ways
def test_uniform_draws_follow_the_definition(every_runtime, replace):
    for n in [*POPULATIONS, 2**63 - 1]:
        size = min(n, 1100)
        assert ndsift.choice(n, size, replace, seed=2**63 + 7).tolist() == expected(
            n, size, replace
        )


@functools.cache
def weight_lists():
    rng = np.random.default_rng(5)
    lists = [
        rng.random(1100),
        rng.random(300) ** 30 * (rng.random(300) < 0.3),
        10.0 ** rng.uniform(-323, 308, 120),
        [0, 5e-324, 0, 1e-323, 2e-308],
        [1.7e308] * 9,
        [0] * 40 + [3] + [0] * 40,
    ]
    return [tuple(map(float, each)) for each in lists]


@both_ways
def test_weighted_draws_follow_the_definition(every_runtime, replace):
    for weights in weight_lists():
        n, size = len(weights), 1100 if replace else np.count_nonzero(weights)
        drawn = ndsift.choice(n, size, replace, weights, seed=2**63 + 7)
        assert drawn.tolist() == expected(n, size, replace, weights)


@both_ways
@pytest.mark.parametrize("weighted", [False, True])
def test_a_sample_starts_every_larger_one(rng, replace, weighted):
    n = 300_000
    p = rng.random(n) if weighted else None
    whole = ndsift.choice(n, n, replace, p, seed=1)
    for size in (1, 1025, n // 17, n // 15):
        assert np.array_equal(
            ndsift.choice(n, size, replace, p, shuffle=False, seed=1), whole[:size]
        )
    assert replace or np.array_equal(np.sort(whole), np.arange(n))


@pytest.mark.parametrize("threads", [2, 7, 64])
def test_threads_do_not_change_a_sample(rng, threads):
    p = rng.random(50_000) ** 20 * (rng.random(50_000) < 0.5)
    calls = [(n, 30_000, False) for n in (30_000, 30_001, 200_000, 500_000, 10**9, 2**63 - 1)]
    calls += [(3, 2, False), (900, 33, False), (len(p), 30_000, True, p), (len(p), 99, True, p)]
    with runtime(_core.simd_name(), 1, 0):
        wanted = [ndsift.choice(*call, seed=5) for call in calls]
    for grain in (16, 3000):
        with runtime(_core.simd_name(), threads, grain):
            for call, sample in zip(calls, wanted, strict=True):
                assert np.array_equal(ndsift.choice(*call, seed=5), sample)


def around(fraction, bits):
    """The multiples of 2**-bits on either side."""
    below = math.floor(fraction * 2**bits)
    return below / 2**bits, (below + 1) / 2**bits


@pytest.mark.parametrize("bits", [20, 50])
@pytest.mark.parametrize("key", range(3))
def test_a_fractional_weight_has_its_exact_chance(key, bits):
    # Item 2's interval holds only the point that the first attempt names. The scale is 1.
    stream = sampling.Stream(key, 5, 2)
    attempt, point = next(stream.fair_draws(0, 2**55, 64))
    after = 2**55 - point - 1
    for accepted, scaled in enumerate(around(stream.fraction(0, attempt), bits)):
        p = [point & -256, point & 255, scaled, after & -256, after & 255]
        drawn = ndsift.choice(5, p=p, seed=key)
        assert [drawn] == sampling.weighted(p, 1, key)
        assert (drawn == 2) == accepted


def test_a_fractional_weight_counts_without_replacement():
    # The scale is 1, each of the 32 intervals has length 2**51, and a weight has two bits to spare.
    tried = 0
    for key in range(30):
        stream = sampling.Stream(key, 32, 4)
        attempt, point = next(stream.fair_draws(0, 2**56, 64))
        item, r = divmod(point, 2**51)
        for accepted, part in enumerate(
            around(stream.fraction(0, attempt), 2) if r > 2**50 else ()
        ):
            p = [r + part] * 32
            drawn = ndsift.choice(32, 1, False, p, seed=key).tolist()
            assert drawn == sampling.weighted_distinct(p, 1, key)
            assert drawn == [item] or not accepted
            tried += drawn != [item]
    assert tried > 5


@both_ways
def test_weights_count_by_value_alone(every_runtime, rng, replace):
    counts = rng.integers(0, 100, 3000)
    draw = functools.partial(ndsift.choice, len(counts), 1500, replace, seed=3)
    wanted = draw(counts.astype(float))
    for dtype in ["i1", "u1", ">i2", "u4", ">u8", "f2", ">f2", "f4", ">f8", np.longdouble, object]:
        assert np.array_equal(draw(counts.astype(dtype)), wanted), dtype
    unaligned = np.frombuffer(b"." + counts.tobytes(), counts.dtype, offset=1)
    subnormal = [np.ldexp(counts.astype(t), power) for t, power in [("f2", -24), ("f4", -149)]]
    views = [counts[::-1].copy()[::-1], np.repeat(counts, 3)[::3], unaligned]
    signed_zeros = np.where(counts, counts, -0.0)
    for p in [*views, *subnormal, signed_zeros, counts * 5e-324, counts * 2.0**1000]:
        assert np.array_equal(draw(p), wanted)
    flags = (counts % 7 * 2).astype("u1").view(bool)
    assert np.array_equal(draw(flags), draw(np.minimum(counts % 7, 1)))
    assert np.array_equal(draw(np.broadcast_to(0.3, 3000)), draw([0.3] * 3000))


@pytest.mark.parametrize("weight", [2**54 + 1, 2**54 + 2, 2**54 + 3, 2**55 - 1, 2**64 - 1])
def test_a_long_integer_rounds_to_the_nearest_float(weight):
    # Rounding the other way would change the weight's band, or the scale.
    p = [weight, 2**54, 2**53 + 2**52, 2**55, 2**63]
    for key in range(20):
        drawn = ndsift.choice(5, 5, False, np.array(p, "u8"), seed=key)
        assert drawn.tolist() == sampling.weighted_distinct(p, 5, key)


def test_more_categories_than_a_float32_can_count():
    p = np.zeros(2**24 + 2, np.uint8)
    p[[5, -1]] = 1
    assert set(ndsift.choice(len(p), 50, p=p, seed=1).tolist()) == {5, len(p) - 1}


def test_python_numbers_as_weights():
    p = [Fraction(1, 3), 10**30, 0, 1e30]
    assert ndsift.choice(4, 30, p=p, seed=1).tolist() == sampling.weighted(p, 30, 1)


def test_very_uneven_weights_come_heaviest_first(rng):
    exponents = rng.integers(-5, 6, 200_000) * 60
    order = ndsift.choice(len(exponents), len(exponents), False, 10.0**exponents, seed=1)
    assert np.array_equal(exponents[order], np.sort(exponents)[::-1])
    assert len(np.unique(order)) == len(order)


@both_ways
@pytest.mark.parametrize("dtype", ["u1", ">f4", "c16", "U3", "M8[s]", object, "T"])
def test_slices_are_those_of_the_drawn_indices(every_runtime, rng, replace, dtype):
    base = rng.integers(100, size=(3, 1300, 4)).astype(dtype)
    cases = [(base[0, :, 0], 0, (40, 30)), (base, 1, 1100), (base.T, -2, (3, 5)), (base, 2, 3)]
    for a, axis, size in cases:
        for p in (None, rng.random(a.shape[axis])):
            drawn = ndsift.choice(a, size, replace, p, axis, seed=9)
            indices = ndsift.choice(a.shape[axis], size, replace, p, seed=9)
            assert drawn.dtype == a.dtype
            assert np.array_equal(drawn, a.take(indices, axis))


@both_ways
@pytest.mark.parametrize("size", [None, (), 0, 2, (2, 1), [1, 0], np.int8(2), np.array([1, 2])])
@pytest.mark.parametrize(
    "a",
    [5, np.uint8(5), np.array(5), [1.5, 2, 3], ["a", "bc"], [None, {}], range(9, 0, -2), np.eye(3)],
)
def test_types_and_shapes_are_numpys(rng, a, size, replace):
    ours, theirs = ndsift.choice(a, size, replace, seed=1), rng.choice(a, size, replace)
    assert np.shape(ours) == np.shape(theirs)
    if size is not None or np.asarray(a).dtype != object:
        assert type(ours) is type(theirs)
        assert np.asarray(ours).dtype == np.asarray(theirs).dtype


@both_ways
def test_a_huge_population_is_never_built(replace):
    n = 2**59
    indices = ndsift.choice(n, 100, replace, seed=1)
    draw = functools.partial(ndsift.choice, size=100, replace=replace, seed=1)
    assert np.array_equal(draw(range(7, 7 - 3 * n, -3)), 7 - 3 * indices)
    order = ndsift.LazyPermutation(n, seed=2)
    assert np.array_equal(draw(order), order[indices])
    assert draw(np.broadcast_to(np.int8(3), n)).tolist() == [3] * 100


@pytest.mark.parametrize(
    ("a", "dtype"),
    [
        (range(2**63 - 10**12, 2**63), "i8"),
        (range(-(2**63), 2**63, 3), "i8"),
        (range(5, 6, 2**70), "i8"),
        (range(2**64 - 1, 0, -3), "u8"),
        (range(-1, 2**63 + 9, 5), "O"),
        (range(10**30, 10**30 + 10**12), "O"),
    ],
)
def test_a_range_is_not_built_wherever_it_lies(a, dtype):
    drawn = ndsift.choice(a, 50, seed=1)
    assert drawn.dtype == dtype
    assert drawn.tolist() == [a[i] for i in ndsift.choice(len(a), 50, seed=1).tolist()]
    assert ndsift.choice(a, seed=1) == drawn[0]


def test_a_range_that_is_too_long_is_refused():
    with pytest.raises(ValueError, match=rf"len\(a\) = {2**63} is outside"):
        ndsift.choice(range(2**63))


@both_ways
def test_an_empty_sample_of_nothing(replace):
    assert ndsift.choice(0, 0, replace).shape == (0,)
    assert ndsift.choice(range(0), 0, replace).shape == (0,)
    assert ndsift.choice(np.ones((0, 3)), (2, 0), replace).shape == (2, 0, 3)
    assert ndsift.choice(np.ones((4, 0)), 3, replace).shape == (3, 0)


@both_ways
def test_ragged_rows(replace):
    rows = [[1, 2], [], [3], [4, 5, 6], [7]]
    ragged = ndsift.asragged(rows)
    for p in (None, [1, 2, 3, 4, 0]):
        picked = [rows[i] for i in ndsift.choice(5, 4, replace, p, seed=2)]
        draw = functools.partial(ndsift.choice, ragged, replace=replace, p=p, seed=2)
        assert draw(4).to_list() == picked
        assert draw((2, 2)).to_list() == [picked[:2], picked[2:]]
        assert draw().tolist() == picked[0]
    with pytest.raises(ValueError, match="along axis 0, not 1"):
        ndsift.choice(ragged, 2, replace, axis=1)


def test_tensors():
    torch = pytest.importorskip("torch")
    a, p = torch.arange(12.0).reshape(6, 2), torch.tensor([1, 0, 2, 3, 0.5, 8])
    indices = ndsift.choice(6, 20, p=p.numpy(), seed=1)
    for weights in (p, p.bfloat16(), p.clone().requires_grad_()):
        assert torch.equal(ndsift.choice(6, 20, p=weights, seed=1), torch.from_numpy(indices))
        assert torch.equal(
            ndsift.choice(a.bfloat16(), 20, p=weights, seed=1), a.bfloat16()[indices]
        )
    with pytest.raises(ValueError, match=r"p\[0\] = -1.0 is negative"):
        ndsift.choice(a, p=-p.bfloat16())
    assert torch.equal(ndsift.choice(a[:, 0], p=p, seed=1), a[indices[0], 0])

    ndsift.choice(a.requires_grad_(), (4, 5), p=p, seed=1).sum().backward()
    assert a.grad[:, 0].tolist() == np.bincount(indices, minlength=6).tolist()


def test_torch_seeds_a_sample_of_tensors():
    torch = pytest.importorskip("torch")
    samples = []
    for seed in (1, 1, 2):
        torch.manual_seed(seed)
        by_weight = ndsift.choice(99, 20, p=torch.ones(99))
        samples.append([by_weight.tolist(), ndsift.choice(torch.arange(99), 20).tolist()])
    assert samples[0] == samples[1] != samples[2]


def test_subnormal_weights_survive_flush_to_zero():
    torch = pytest.importorskip("torch")
    p = np.array([1e-45, 0, 3e-45, 1e-40], "f4")
    wanted = sampling.weighted_distinct(p.tolist(), 3, 1)
    torch.set_flush_denormal(True)
    try:
        assert ndsift.choice(4, 3, False, p, seed=1).tolist() == wanted
    finally:
        torch.set_flush_denormal(False)


def test_labelled_weights_must_line_up():
    pd = pytest.importorskip("pandas")
    a, p = pd.Series([10, 20, 30]), pd.Series([1, 0, 0])
    assert ndsift.choice(a, p=p) == 10
    with pytest.raises(ValueError, match="label"):
        ndsift.choice(a, p=p[::-1])


def test_a_large_array_on_disk_is_refused(tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "x.h5", "w") as file, pytest.raises(TypeError, match="Dask"):
        ndsift.choice(file.create_dataset("x", (10**6, 100), "f4"), 2)


def test_dask_arrays_are_refused():
    da = pytest.importorskip("dask.array")
    for a, p in [(da.ones(3), None), (3, da.ones(3))]:
        with pytest.raises(TypeError, match="Dask"):
            ndsift.choice(a, 2, p=p)


@both_ways
@pytest.mark.parametrize("dtype", ["f2", ">f4", "f8", np.longdouble])
def test_the_first_bad_weight_is_named(every_runtime, replace, dtype):
    for bad, flaw in [(-1, "negative"), (np.nan, "NaN"), (np.inf, "infinite"), (-6e-8, "negative")]:
        p = np.ones(5000, dtype)
        p[[2345, 4999]] = bad
        with pytest.raises(ValueError, match=rf"p\[2345\] = \S+ is {flaw}"):
            ndsift.choice(5000, 0, replace, p)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((-1, 0), ValueError, "a = -1"),
        ((2**63, 1), ValueError, r"2\*\*63 - 1"),
        ((0,), ValueError, "empty"),
        (([], 1), ValueError, "empty"),
        ((2.5,), ValueError, "an integer or an array"),
        ((True,), TypeError, "integer"),
        ((3, 4, False), ValueError, "4 items from 3 without replacement"),
        ((3, -1), ValueError, "size"),
        ((3, 1.0), TypeError, "size"),
        ((np.ones((3, 0)), 2**48), ValueError, r"2\*\*47"),
        (([1, 2], 1, True, None, 1), np.exceptions.AxisError, "axis 1"),
        ((3, 1, True, [1, 2]), ValueError, "one weight for each of 3"),
        ((2, 1, True, [[1, 2]]), ValueError, "one weight for each of 2"),
        ((2**50, 1, True, np.broadcast_to(1, 2**50)), ValueError, r"2\*\*47"),
        ((2, 1, True, [1, -2]), ValueError, r"p\[1\] = -2 is negative"),
        ((2, 1, True, [0, -0.0]), ValueError, "all zero"),
        ((2, 0, False, [0, 0]), ValueError, "all zero"),
        ((3, 3, False, [1, 0, 1]), ValueError, "than the 2 positive weights"),
        ((2, 1, True, [1j, 1]), TypeError, "real numbers"),
        ((2, 1, True, ["1", "2"]), TypeError, "real numbers"),
        ((2, 1, True, [None, 1]), TypeError, "real numbers"),
        ((2, 1, True, [1, 10**400]), ValueError, "range of float64"),
        ((2, 1, True, [1, Fraction(1, 10**400)]), ValueError, "range of float64"),
    ],
)
def test_refusals(arguments, error, words):
    with pytest.raises(error, match=words):
        ndsift.choice(*arguments)
