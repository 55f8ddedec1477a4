import functools
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import ndsift
from ndsift import _core, choice_along_axis
from support import sampling
from support.runtime import in_another_thread, runtime

both_ways = pytest.mark.parametrize("replace", [True, False])
KEY = 2**63 + 7


def positions_in(lengths):
    lengths = np.asarray(lengths)
    starts = np.repeat(np.cumsum(lengths) - lengths, lengths)
    return ndsift.Ragged.from_lengths(np.arange(lengths.sum()) - starts, lengths)


# ---- The definition


@functools.cache
def uniform_sample(lengths, k, replace):
    return sampling.choice_along_axis(lengths, k, replace, None, KEY)


@both_ways
def test_dense_lanes_follow_the_definition(every_runtime, replace):
    # The last four have many unfair attempts, or lie on each side of the switch to 64 bits.
    shapes = [(1100, 1, 1), (150, 9, 9), (70, 20, 16), (70, 20, 17), (3, 9000, 400)]
    shapes += [
        (1, 2**26 - 2**19, 1100),
        (2, 2**25, 40),
        (2, 2**25 + 1, 40),
        (1, 2**64 // 3 + 1, 99),
    ]
    for lanes, m, k in shapes:
        a = m if lanes == 1 else np.broadcast_to(np.arange(m, dtype="i4"), (lanes, m))
        drawn = choice_along_axis(a, k, replace=replace, seed=KEY).reshape(lanes, k)
        assert drawn.tolist() == uniform_sample((m,) * lanes, k, replace)


@both_ways
@pytest.mark.parametrize("k", [0, 1, 5, 40])
def test_rows_follow_the_definition(every_runtime, replace, k):
    lengths = (0, 0, *range(45), 5000, 0, 1, 0)
    drawn = choice_along_axis(positions_in(lengths), k, replace=replace, seed=KEY)
    assert drawn.to_list() == uniform_sample(lengths, k, replace)


@both_ways
@pytest.mark.parametrize("n", [10, 10**5, 10**12])
def test_one_lane_without_weights_is_choice(n, replace):
    k = min(n, 5000)
    drawn = choice_along_axis(n, k, replace=replace, seed=3)
    assert np.array_equal(drawn, ndsift.choice(n, k, replace, seed=3))


@functools.cache
def weighted_sample(name, k, replace):
    rng = np.random.default_rng(5)
    lengths = [0, 1, 2, 8, 9, 16, 17, 33, 63, 64, 65, 128, 200, 0, 3]
    if name == "three levels":
        rows = [rng.random(n, "f4") ** 4 for n in (4097, 5)]
    elif name == "sparse":
        rows = [rng.random(n) * (rng.random(n) < 0.1) for n in lengths]
    elif name == "extreme":
        rows = [np.full(130, 1.7e308), np.arange(70) * 5e-324, np.array([0, 1e308, 5e-324, 1])]
    else:  # any bits that make a finite weight
        bits = np.dtype(name.replace("f", "u"))
        top = int(np.array(np.inf, name).view(bits))
        rows = [rng.integers(top >> 5 * (n % 3), size=n, dtype=bits).view(name) for n in lengths]
    lengths = [len(row) for row in rows]
    p = ndsift.Ragged.from_lengths(np.concatenate(rows), lengths)
    return lengths, p, sampling.choice_along_axis(lengths, k, replace, rows, KEY)


@pytest.mark.parametrize(("k", "replace"), [(1, True), (140, True), (9, False)])
@pytest.mark.parametrize("name", ["f2", "f4", "f8", "sparse", "extreme", "three levels"])
def test_weighted_rows_follow_the_definition(every_runtime, name, k, replace):
    lengths, p, wanted = weighted_sample(name, k, replace)
    drawn = choice_along_axis(positions_in(lengths), k, replace=replace, p=p, seed=KEY)
    assert drawn.to_list() == wanted


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_draw_turns_on_the_last_bit_that_truncation_keeps(dtype):
    # The first two weights end less than one unit before the point. The third counts only if it is
    # a whole unit.
    hit = set()
    for key in range(40):
        share = Fraction(sampling.Stream(key, 4, 8).pair(0, 0), 2**64)
        if share < 0.5:
            units = math.floor(share / (1 - share) * 2**46)
            for nudge in (0, 0.75, 1):
                p = np.array([units >> 23 << 23, units % 2**23, nudge, 2**46], dtype)
                drawn = choice_along_axis(4, 1, p=p, seed=key).tolist()
                assert [drawn] == sampling.choice_along_axis([4], 1, True, [p], key)
                hit.add((nudge, *drawn))
    assert hit == {(0, 3), (0.75, 3), (1, 2)}


@functools.cache
def whole_order(spread):
    rng = np.random.default_rng(spread)
    p = rng.random(130) * 2.0 ** rng.integers(spread, size=130)
    return p, sampling.choice_along_axis([130], 130, False, [p], KEY)


@pytest.mark.parametrize("spread", [1, 60, 900])
def test_drawing_every_item_follows_the_definition(every_runtime, spread):
    p, wanted = whole_order(spread)
    assert [choice_along_axis(130, 130, replace=False, p=p, seed=KEY).tolist()] == wanted


def test_long_integers_round_to_the_nearest_float(rng):
    p = rng.integers(2**64, size=(50, 70), dtype="u8") >> rng.integers(14, size=(50, 1), dtype="u8")
    drawn = [choice_along_axis(70, 70, replace=False, p=w, seed=1) for w in (p, p.astype(float))]
    assert np.array_equal(*drawn)


def test_a_lane_of_four_levels():
    p = np.zeros(64**3 + 1, "f4")
    p[[0, 63, 64, 4096, 200_000, -2, -1]] = 1, 2, 3, 1e-30, 0.5, 1, 4
    assert [choice_along_axis(len(p), 30, p=p, seed=1).tolist()] == sampling.choice_along_axis(
        [len(p)], 30, True, [p], 1
    )
    drawn = choice_along_axis(len(p), 7, replace=False, p=p, seed=1)
    assert (sorted(drawn), drawn[-1]) == (np.flatnonzero(p).tolist(), 4096)


def test_the_definition_keeps_each_chance():
    # The light weights are each just under one unit, and so are lost whole.
    weights = sampling.exactly([1.0] + [2.0**-46 * 0.999] * 63) * 70
    kept = sum(sampling.sum_tree(weights)[0][0])
    assert 0 < 1 - kept / sum(weights) < Fraction(1, 2**40)


@both_ways
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_dense_lanes_are_rows_in_c_order(every_runtime, rng, axis, weighted, replace):
    a = rng.random((70, 5, 130))
    p = rng.random(a.shape, "f4") + 0.01 if weighted else None

    def as_rows(x):
        x = np.moveaxis(x, axis, -1)
        return ndsift.asragged(x.reshape(-1, x.shape[-1]))

    draw = functools.partial(choice_along_axis, k=4, replace=replace, seed=1)
    drawn = draw(a, axis=axis, p=p)
    assert drawn.flags.c_contiguous
    assert as_rows(drawn).to_list() == draw(as_rows(a), p=p if p is None else as_rows(p)).to_list()
    if weighted:
        positions = draw(a.shape[axis], axis=axis, p=p)
        assert positions.dtype == np.int64
        assert positions.flags.c_contiguous
        assert np.array_equal(np.take_along_axis(a, positions, axis), drawn)


@both_ways
@pytest.mark.parametrize(("shape", "k"), [((300, 12), 3), ((20, 700), 3), ((20, 700), 60)])
def test_weights_count_by_value_alone(every_runtime, rng, shape, k, replace):
    counts = rng.integers(0, 100, shape)
    draw = lambda p: choice_along_axis(shape[1], k, replace=replace, p=p, seed=3)  # noqa: E731
    wanted = draw(counts.astype(float))
    for dtype in ["i1", ">i2", "u4", ">u8", "f2", ">f2", "f4", ">f4", ">f8", np.longdouble, object]:
        assert np.array_equal(draw(counts.astype(dtype)), wanted), dtype
    floats = counts.astype("f4")
    unaligned = np.frombuffer(b"." + floats.tobytes(), "f4", offset=1).reshape(shape)
    views = [np.asfortranarray(floats), np.repeat(floats, 3, 1)[:, ::3], unaligned]
    views += [floats[::-1, ::-1].copy()[::-1, ::-1], np.asfortranarray(counts)]
    subnormal = [np.ldexp(counts.astype(t), power) for t, power in [("f2", -24), ("f4", -149)]]
    signed_zeros = [np.where(counts, counts, -0.0).astype(t) for t in ("f2", "f4", "f8")]
    for p in [*views, *subnormal, *signed_zeros, counts * 5e-324, counts * 2.0**1017]:
        assert np.array_equal(draw(p), wanted)
    assert np.array_equal(draw(counts > 5), draw((counts > 5) * 0.125))
    assert np.array_equal(draw(np.broadcast_to(floats[0], shape)), draw(floats[[0] * shape[0]]))


@pytest.mark.parametrize("threads", [2, 7, 64])
def test_threads_do_not_change_a_sample(rng, threads):
    lengths = rng.integers(0, 90, 400)
    lengths[[0, 150, 151]] = 300_000, 20_000, 1
    rows = positions_in(lengths)
    weights = ndsift.Ragged.from_lengths(rng.random(lengths.sum(), "f4") ** 9, lengths)
    calls = [(rows, k, {"p": p}) for p in (None, weights) for k in (1, 100)]
    calls += [(10**9, 30_000, {}), (20_000, 2000, {"p": rng.random(20_000)})]
    calls += [(50, 20, {"p": rng.random(50)}), (900, 3, {"p": rng.random((900, 70)), "axis": 0})]

    def draw_all():
        for (a, k, options), replace in itertools.product(calls, (True, False)):
            drawn = choice_along_axis(a, k, replace=replace, seed=5, **options)
            yield getattr(drawn, "flat_values", drawn)

    with runtime(_core.simd_name(), 1, 0):
        wanted = list(draw_all())
    for grain in (100, 5000):
        with runtime(_core.simd_name(), threads, grain):
            assert all(map(np.array_equal, draw_all(), wanted))


# ---- Statistics


def assert_distributed(outcomes, chances):
    """Chi-squared. Either bound fails by chance less than once in e**15 (Laurent and Massart)."""
    chances = np.ravel(chances)
    counts = np.bincount(np.ravel(outcomes), minlength=len(chances))
    assert not counts[chances == 0].any()
    expected = chances[chances > 0] / chances.sum() * counts.sum()
    statistic, freedom = ((counts[chances > 0] - expected) ** 2 / expected).sum(), len(expected) - 1
    margin = 2 * math.sqrt(15 * freedom)
    assert freedom - margin <= statistic <= freedom + margin + 30


def chances_of_orders(weights, k, replace):
    chances = np.zeros((len(weights),) * k)
    for order in (itertools.product if replace else itertools.permutations)(
        range(len(weights)), **{"repeat" if replace else "r": k}
    ):
        left, chances[order] = sum(weights), 1
        for item in order:
            chances[order] *= weights[item] / left
            left -= 0 if replace else weights[item]
    return chances


WEIGHTS = [3, 1, 0, 2.5, 0.7]


def draw_of_five(lanes, k, replace, weighted, seed, length=5):
    """The five weights are spread over a lane of `length`, among zeros."""
    places = np.linspace(0, length - 1, 5).astype(int)
    names, p = np.zeros(length, "i1"), np.zeros(length, "f4")
    names[places], p[places] = range(5), WEIGHTS
    a, p = (np.broadcast_to(each, (lanes, length)) for each in (names, p))
    return choice_along_axis(a, k, replace=replace, p=p if weighted else None, seed=seed)


@both_ways
@pytest.mark.parametrize(("weighted", "length"), [(False, 5), (True, 5), (True, 150), (True, 4100)])
def test_statistics_within_a_lane(replace, weighted, length):
    drawn = draw_of_five(min(200_000, 2**25 // length), 3, replace, weighted, 1, length)
    chances = chances_of_orders(WEIGHTS if weighted else [1] * 5, 3, replace)
    assert_distributed(np.ravel_multi_index(drawn.T, chances.shape), chances)


@both_ways
@pytest.mark.parametrize("weighted", [False, True])
def test_statistics_between_lanes_and_between_seeds(replace, weighted):
    chances = chances_of_orders(WEIGHTS if weighted else [1] * 5, 2, replace)

    def samples(lanes, seed):
        return np.ravel_multi_index(draw_of_five(lanes, 2, replace, weighted, seed).T, (5, 5))

    def assert_independent(x, y):
        assert_distributed(25 * x + y, np.outer(chances, chances))

    x = samples(2**18, 7)
    for gap in (1, 2, 512, 2**17):
        assert_independent(*x.reshape(-1, 2, gap).transpose(1, 0, 2))
    for seed in (8, 7 + 2**32, 7 + 2**63):
        assert_independent(x, samples(2**18, seed))
    assert_independent(x, samples(2**18 + 1, 7)[:-1])
    assert_distributed([samples(2, seed)[1] for seed in range(3000)], chances)


def test_statistics_of_a_long_lane(rng):
    p = (rng.random(5000) + 0.05) * np.repeat(2.0 ** rng.integers(-3, 3, 100), 50)
    assert_distributed(choice_along_axis(5000, 2_000_000, p=p, seed=1), p)


# ---- Behaviour


def test_the_smallest_weights_come_last_and_zero_never(rng):
    exponents = rng.integers(-5, 6, (3, 5000)) * 60
    p = np.where(exponents == -300, 5e-324, 10.0**exponents)
    p[:, ::7] = 0
    k = np.count_nonzero(p[0])
    order = choice_along_axis(5000, k, replace=False, p=p, seed=1)
    assert np.array_equal(np.take_along_axis(p, order, 1), -np.sort(-p)[:, :k])
    assert all(len(set(row)) == k for row in order.tolist())


@both_ways
def test_the_cost_follows_k(replace):
    a = np.broadcast_to(np.arange(3, dtype="i1")[:, None], (3, 2**60))
    assert choice_along_axis(a, 2, replace=replace).tolist() == [[0, 0], [1, 1], [2, 2]]


@both_ways
@pytest.mark.parametrize("dtype", ["u1", ">f4", "c16", "U3", "M8[s]", object, "T"])
def test_items_of_any_dtype(rng, dtype, replace):
    numbers = rng.integers(100, size=(6, 9))
    draw = functools.partial(choice_along_axis, k=4, replace=replace, seed=2)
    drawn = draw(numbers.astype(dtype), axis=0)
    assert drawn.dtype == np.dtype(dtype) or drawn.dtype.kind == "T"
    assert np.array_equal(drawn, draw(numbers, axis=0).astype(dtype))
    rows = [ndsift.Ragged(each.ravel(), [0, 2, 2, 54]) for each in (numbers.astype(dtype), numbers)]
    assert np.array_equal(draw(rows[0]).flat_values, draw(rows[1]).flat_values.astype(dtype))


def test_short_rows_give_what_they_have():
    rows = ndsift.asragged([[1, 2, 3], [], [4], [5, 6]])
    p = [[1, 0, 2], [], [0], [1, 1]]
    for k in (3, 2**70):
        drawn = choice_along_axis(rows, k, replace=False)
        assert list(map(sorted, drawn.to_list())) == rows.to_list()
        drawn = choice_along_axis(rows, k, replace=False, p=ndsift.asragged(p))
        assert list(map(sorted, drawn.to_list())) == [[1, 3], [], [], [5, 6]]
    assert list(map(len, choice_along_axis(rows, 3).to_list())) == [3, 0, 3, 3]
    assert list(map(len, choice_along_axis(rows, 3, p=ndsift.asragged(p)).to_list())) == [
        3,
        0,
        0,
        3,
    ]


@both_ways
def test_nested_and_sliced_rows_and_rows_of_vectors(replace):
    draw = functools.partial(choice_along_axis, k=2, replace=replace, seed=4)
    rows = ndsift.Ragged(np.arange(12), np.array([1, 3, 6, 6, 11], "i4"))
    p = ndsift.Ragged(np.arange(1.0, 11), [0, 2, 5, 5, 10])
    wanted = draw(ndsift.asragged(rows.to_list()), p=p).to_list()
    assert draw(rows, p=p).to_list() == wanted
    nested = [ndsift.asragged([x[:1], x[1:]]) for x in (rows.to_list(), p.to_list())]
    assert draw(nested[0], p=nested[1]).to_list() == [wanted[:1], wanted[1:]]
    vectors = ndsift.Ragged(np.arange(12)[:, None] * [1, -1], [1, 3, 6, 6, 11])
    assert draw(vectors, axis=1, p=p).to_list() == [[[x, -x] for x in row] for row in wanted]
    even = np.arange(1, 7).reshape(2, 3)
    assert draw(ndsift.asragged(even), p=even).to_list() == draw(even, p=even).tolist()


@both_ways
def test_empty_samples(replace):
    draw = functools.partial(choice_along_axis, replace=replace)
    assert draw(np.ones((3, 0)), 0).shape == draw(0, 0, p=np.ones((3, 0))).shape == (3, 0)
    assert draw(np.ones((0, 3)), 2).shape == draw(3, 2, p=np.ones((0, 3))).shape == (0, 2)
    assert draw(np.ones((2, 3)), 0, 0, p=np.ones((2, 3))).shape == (0, 3)
    assert draw(ndsift.Ragged([], [0]), 2).to_list() == []


def test_tensors():
    torch = pytest.importorskip("torch")
    a, p = torch.arange(300.0).reshape(3, 100), torch.arange(300.0).reshape(3, 100) % 7
    wanted = torch.from_numpy(choice_along_axis(100, 20, p=p.numpy(), seed=1))
    for weights in (p, p.bfloat16(), p.clone().requires_grad_()):
        assert torch.equal(choice_along_axis(100, 20, p=weights, seed=1), wanted)
        drawn = choice_along_axis(a.bfloat16(), 20, p=weights, seed=1)
        assert torch.equal(drawn, a.bfloat16().gather(1, wanted))
    with pytest.raises(ValueError, match=r"p\[0, 1\] = -1.0 is negative"):
        choice_along_axis(a, 1, p=-p.bfloat16())
    with pytest.raises(TypeError, match=r"torch\.multinomial"):
        choice_along_axis(a.clone().requires_grad_(), 1)
    samples = []
    for seed in (1, 1, 2):
        torch.manual_seed(seed)
        samples.append(choice_along_axis(100, 5, p=p).tolist())
    assert samples[0] == samples[1] != samples[2]


def test_subnormal_weights_survive_flush_to_zero():
    torch = pytest.importorskip("torch")
    p = [[1e-45, 0, 3e-45, 1e-40], [0, 1e-45]]
    p = ndsift.Ragged.from_lengths(np.concatenate(p, dtype="f4"), [4, 2])
    wanted = sampling.choice_along_axis([4, 2], 3, False, p.to_list(), 1)
    torch.set_flush_denormal(True)
    try:
        drawn = choice_along_axis(positions_in([4, 2]), 3, replace=False, p=p, seed=1)
    finally:
        torch.set_flush_denormal(False)
    assert drawn.to_list() == wanted


def test_weights_that_another_thread_rewrites_give_positions_in_range(rng):
    states = [rng.random((40, 300), "f4") * scale for scale in (1, 1e30, 1e-30)]
    states[1][:, 100:] = 0
    p, turns = states[0].copy(), itertools.cycle(states)
    with in_another_thread(lambda: np.copyto(p, next(turns))):
        samples = [choice_along_axis(300, 5, replace=i % 2, p=p) for i in range(100)]
    assert 0 <= np.min(samples) <= np.max(samples) < 300


# ---- Errors


@both_ways
@pytest.mark.parametrize("dtype", ["f2", ">f4", "f4", "f8", np.longdouble])
def test_a_bad_weight_is_named(every_runtime, replace, dtype):
    draw = functools.partial(choice_along_axis, replace=replace)
    for bad, flaw in [(-1, "negative"), (np.nan, "NaN"), (np.inf, "infinite"), (-6e-8, "negative")]:
        p = np.ones((30, 200), dtype)
        p[[17, 29], [131, 199]] = bad
        for axis, k in itertools.product((0, 1), (0, 1, 20)):
            with pytest.raises(ValueError, match=rf"p\[17, 131\] = \S+ is {flaw}"):
                draw(p, k, axis, p=p)
        rows = ndsift.Ragged(p.ravel(), [0, 5, 3500, 6000])
        with pytest.raises(ValueError, match=rf"p\[2, 31\] = \S+ is {flaw}"):
            draw(rows, 2, p=rows)


@pytest.mark.parametrize("n", [5, 500])
def test_a_lane_with_too_few_weights_is_named(every_runtime, n):
    p = np.ones((4, n, 50))
    p[2:, 2:, 7] = 0
    with pytest.raises(ValueError, match=r"k = 3 .* 2 positive weights in p\[2, :, 7\]"):
        choice_along_axis(n, 3, 1, replace=False, p=p)
    p[3, :, 7] = 0
    with pytest.raises(ValueError, match=r"p\[3, :, 7\] are all zero"):
        choice_along_axis(n, 3, 1, p=p)


ROWS = ndsift.asragged([[1, 2], [3]])


@pytest.mark.parametrize(
    ("arguments", "options", "error", "words"),
    [
        ((3, -1), {}, ValueError, "k = -1"),
        ((3, 1.0), {}, TypeError, "k"),
        ((-3, 1), {}, ValueError, "a = -3"),
        ((2.5, 1), {}, ValueError, "an integer or an array"),
        ((3, 1, 1), {}, np.exceptions.AxisError, "axis 1"),
        ((np.ones((2, 0)), 1), {}, ValueError, "empty"),
        ((np.ones((2, 3)), 4), {"replace": False}, ValueError, "4 items from 3"),
        ((np.ones((4, 3)), 2**46), {}, ValueError, r"2\*\*47"),
        ((ROWS, 2**62), {}, ValueError, r"2\*\*47"),
        ((np.ones((2, 3)), 1), {"p": [1, 2, 3]}, ValueError, r"shape \(3,\).*\(2, 3\)"),
        ((2, 1), {"p": np.ones((2, 3))}, ValueError, r"shape \(2, 3\).*\(2, 2\)"),
        ((2**50, 1), {"p": np.broadcast_to(1, 2**50)}, ValueError, r"2\*\*47"),
        ((2, 1), {"p": [[1, -2]]}, ValueError, r"p\[0, 1\] = -2 is negative"),
        ((2, 1), {"p": [[1j, 1]]}, TypeError, "real numbers"),
        ((2, 1), {"p": [[None, 1]]}, TypeError, "real numbers"),
        ((2, 1), {"p": [[1, 10**400]]}, ValueError, "range of float64"),
        ((ROWS, 1, 0), {}, ValueError, "innermost ragged axis"),
        ((ROWS, 1), {"p": ndsift.asragged([[1], [2, 3]])}, ValueError, "row 0 has length 2"),
        ((ROWS, 1), {"p": [1, 2, 3]}, ValueError, "one weight for each item"),
        ((2, 1), {"p": ROWS}, TypeError, "ragged"),
        (([1, 2], 1), {"p": ROWS}, TypeError, "ragged"),
    ],
)
def test_refusals(arguments, options, error, words):
    with pytest.raises(error, match=words):
        choice_along_axis(*arguments, **options)


@pytest.mark.parametrize("dtype", ["f8", "O"])
@pytest.mark.parametrize("shape", [(2**44,), (2, 2**43)])
def test_broadcast_weights_beyond_all_memory_are_refused(every_runtime, shape, dtype):
    with pytest.raises(MemoryError):
        ndsift.choice_along_axis(shape[-1], 1, p=np.broadcast_to(np.ones(1, dtype), shape))
