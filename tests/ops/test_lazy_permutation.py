"""tests/c/test_sample_statistics.c tests the distributions."""

import copy
import functools
import itertools
import pickle
import random

import numpy as np
import pytest

import ndsift
from ndsift import LazyPermutation
from support import sampling

SIZES = [1, 2, 7, 4096, 4097, 8192, 8193, 10**9, 2**32, 2**32 + 1, 2**62, 2**62 + 1, 2**63 - 1]


@functools.cache
def expected(n):
    positions = range(n)[:: -max(n // 300, 1)]
    return list(positions), sampling.lazy_items(n, positions, 2**63 + 7)


def test_the_order_follows_the_definition(every_runtime):
    for n in SIZES:
        order, (positions, items) = LazyPermutation(n, seed=2**63 + 7), expected(n)
        assert order[positions].tolist() == list(order[:: -max(n // 300, 1)]) == items
        assert order.index(items).tolist() == positions
        assert (order[-1], order.index(items[0])) == (items[0], n - 1)


@pytest.mark.parametrize("n", [0, 1, 1000, 4097, 2**16, 100_003])
def test_every_item_comes_once(every_runtime, n):
    order = LazyPermutation(n, seed=1)
    items = np.asarray(order)
    assert items.dtype == np.int64
    assert np.array_equal(np.sort(items), np.arange(n))
    assert np.array_equal(order.index(items), np.arange(n))


@pytest.mark.parametrize("n", [30, 9000])
def test_slices_act_like_those_of_a_list(n):
    rng = random.Random(n)
    whole = LazyPermutation(n, seed=3)
    bounds = [None, None, None, 0, 1, 5, -2, n // 2, -n // 3, n, 10**30, -(10**30)]
    for _ in range(150):
        part, items = whole, list(whole)
        for _ in range(rng.randint(1, 3)):
            cut = slice(*rng.choices(bounds, k=2), rng.choice([None, 1, 2, 7, -1, -3, 10**30]))
            part, items = part[cut], items[cut]
        assert type(part) is LazyPermutation
        assert (len(part), bool(part)) == (len(items), bool(items))
        assert list(part) == np.asarray(part).tolist() == list(reversed(part))[::-1] == items
        assert part.index(items).tolist() == list(range(len(items)))
        assert part[np.arange(-len(items), 0)].tolist() == items
        assert part == eval(repr(part)) == pickle.loads(pickle.dumps(part)) == copy.copy(part)
        for value in (-1, 0, n // 2, n - 1, n, 10**30, 3.0, 3.5, np.int8(4), "3", None, np.nan):
            assert (value in part) == (value in items) == part.count(value)


def test_a_huge_order_is_never_built():
    share = LazyPermutation(2**63 - 1, seed=1)[3::8][10**17 :]
    assert len(share) == len(range(2**63 - 1)[3::8][10**17 :])
    first = list(itertools.islice(share, 5))
    assert [type(item) for item in [*first, share[0], share.index(first[1])]] == [int] * 7
    assert first == share[np.arange(5)].tolist()
    assert next(reversed(share)) == share[-1]
    assert first[4] in share
    assert first[4] not in share[5:]
    assert share != LazyPermutation(2**63 - 1, seed=2)[3::8][10**17 :]
    assert len({share, share[:], share[::-1][::-1]}) == 1
    assert len(pickle.dumps(share)) < 200


def test_equality_goes_by_the_items():
    orders = {LazyPermutation(3, seed=seed) for seed in range(100)}
    assert sorted(map(tuple, orders)) == list(itertools.permutations(range(3)))
    assert LazyPermutation(0) == LazyPermutation(9)[4:4] != []


def test_seeds():
    order = LazyPermutation(10**6)
    assert list(order[:9]) == list(order[:9]) != list(LazyPermutation(10**6)[:9])
    key = int(np.random.SeedSequence((42, 1)).generate_state(1, np.uint64)[0])
    assert LazyPermutation(10**6, seed=(42, 1)) == LazyPermutation(10**6, seed=key)


def test_the_stored_pickle():
    stored = (
        b"\x80\x02cndsift\nLazyPermutation\nq\x00)\x81q\x01"
        b"(J\x00\xca\x9a;K*K\x02J\xff\xff\xff\xffK\x03tq\x02b."
    )
    part = LazyPermutation(10**9, seed=42)[2::-1]
    assert pickle.dumps(part, 2) == stored
    assert list(pickle.loads(stored)) == [339674935, 752113119, 366137239]
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        assert pickle.loads(pickle.dumps(part, protocol)) == part


@pytest.mark.parametrize("start", [iter, reversed])
@pytest.mark.parametrize("done", [0, 4, 4095, 4096, 4097, 9000, 9001])
def test_a_pickled_or_copied_iterator_resumes(start, done):
    order = LazyPermutation(27_000, seed=1)[::3]
    items, iterator = list(start(list(order))), start(order)
    assert list(itertools.islice(iterator, done)) == items[:done]
    clones = [pickle.loads(pickle.dumps(iterator, protocol)) for protocol in (0, 2, 5)]
    clones += [copy.copy(iterator), copy.deepcopy(iterator)]
    for clone in [*clones, iterator]:
        assert list(itertools.islice(clone, 2)) == items[done : done + 2]
        assert list(pickle.loads(pickle.dumps(clone))) == list(clone) == items[done + 2 :]


def test_the_stored_pickle_of_an_iterator():
    stored = (
        b"\x80\x02c__builtin__\niter\nq\x00cndsift\nLazyPermutation\nq\x01)\x81q\x02"
        b"(J\x00\xca\x9a;K*K\x01J\xff\xff\xff\xffK\x02tq\x03b\x85q\x04Rq\x05."
    )
    iterator = reversed(LazyPermutation(10**9, seed=42)[:3])
    next(iterator)
    assert pickle.dumps(iterator, 2) == stored
    assert list(pickle.loads(stored)) == [752113119, 366137239]


@pytest.mark.parametrize("dtype", ["u1", ">i2", "i4", "u8"])
def test_index_arrays_keep_their_shape(rng, dtype):
    order = LazyPermutation(5000, seed=1)
    positions = rng.integers(200, size=(30, 50)).astype(dtype).T[::-1]
    assert np.array_equal(order[positions], np.asarray(order)[positions])
    assert np.array_equal(order.index(positions), np.argsort(order)[positions])
    assert order[[]].shape == (0,)
    assert order[np.array(3, dtype)] == order[3]


HUGE = [LazyPermutation(10**12, seed=1), LazyPermutation(2**63 - 1, seed=1)[::-3]]
HUGE += [range(10**12), range(2**64 - 1, 0, -3), range(-(10**30), 10**30, 10**15)]


@pytest.mark.parametrize("a", HUGE, ids=repr)
def test_picking_from_a_huge_sequence_builds_only_the_picks(a):
    picks, items = [1, -1, 2], [a[1], a[-1], a[2]]
    assert ndsift.take(a, picks).tolist() == ndsift.take_along_axis(a, picks).tolist() == items
    assert ndsift.take(a, [picks], 0).tolist() == [items]
    assert ndsift.take(a, 2) == a[2]
    assert ndsift.take(a, [len(a) + 2], mode="wrap").tolist() == [a[2]]
    assert ndsift.take(a, [len(a) + 2], mode="clip").tolist() == [a[-1]]
    assert ndsift.take_along_axis(a, picks, fill_value=7).tolist() == [a[1], 7, a[2]]
    out = np.zeros_like(ndsift.take(a, picks))
    assert ndsift.take(a, picks, out=out) is out
    assert out.tolist() == items
    rows = ndsift.asragged([picks, [], [0]])
    for taken in (
        ndsift.take(a, rows),
        ndsift.take(a, rows, 0),
        ndsift.take_along_axis(a, rows, None),
    ):
        assert taken.to_list() == [items, [], [a[0]]]
    drawn = [a[i] for i in ndsift.choice(len(a), 3, seed=1).tolist()]
    assert ndsift.choice(a, 3, seed=1).tolist() == drawn
    assert ndsift.choice_along_axis(a, 3, seed=1).tolist() == drawn
    with pytest.raises(IndexError, match=f"size {len(a)}"):
        ndsift.take(a, [len(a)])


def test_tensor_indices_pick_from_a_huge_sequence():
    torch = pytest.importorskip("torch")
    for a in HUGE[:3]:
        assert torch.equal(ndsift.take(a, torch.tensor([1, -1])), torch.tensor([a[1], a[-1]]))


def test_conversion_to_a_dtype():
    order = LazyPermutation(300, seed=1)
    assert np.asarray(order, np.int16).tolist() == list(order)
    with pytest.raises(OverflowError, match="uint8"):
        np.asarray(order, np.uint8)
    with pytest.raises(ValueError, match="copy"):
        np.asarray(order, copy=False)


def test_it_goes_wherever_indices_do():
    order, x = LazyPermutation(6, seed=1), np.arange(10, 16)
    ragged = ndsift.asragged([[i] * i for i in range(6)])
    uses = [
        lambda i: x[i],
        lambda i: ndsift.take(x, i),
        lambda i: ndsift.take(x, i[:0]),
        lambda i: ndsift.take(x, [i, i]),
        lambda i: ndsift.take(ragged, i, axis=0).flat_values,
        lambda i: ragged[i].flat_values,
        lambda i: ndsift.take_along_axis(x, i, 0),
        lambda i: ndsift.scatter(i, x, 6),
        lambda i: ndsift.invert_permutation(i),
        lambda i: ndsift.unravel_index(i, (2, 3))[1],
        lambda i: ndsift.ravel_multi_index((i, i), (6, 6)),
        lambda i: ndsift.tf.gather(x, i),
        lambda i: order[i],
        lambda i: order.index(i),
    ]
    for use in uses:
        assert use(order).tolist() == use(np.asarray(order)).tolist()


def test_with_torch():
    torch = pytest.importorskip("torch")
    order, x = LazyPermutation(50, seed=1)[1::2], torch.arange(50)
    loader = torch.utils.data.DataLoader(x, batch_size=10, sampler=order)
    assert len(loader) == 3
    assert torch.cat(list(loader)).tolist() == list(order)
    assert ndsift.take(x, order).tolist() == x[order].tolist() == list(order)
    assert torch.equal(order[torch.tensor([2])], torch.tensor([order[2]]))
    assert torch.equal(order.index(x[order]), torch.arange(25))


@pytest.mark.parametrize("n", [20, 10**6])
def test_refusals(n):
    whole = LazyPermutation(n, seed=1)
    part = whole[4:14:2]
    for position in (5, -6, 2**64):
        with pytest.raises(IndexError, match=f"{position} is out of bounds"):
            part[position]
        with pytest.raises(IndexError, match=rf"\[1\] = {position} is out of bounds"):
            part[[0, position]]
    for value in (whole[2], whole[5], whole[14], -1, n, 2**64):
        with pytest.raises(ValueError, match=f"{value} is not in"):
            part.index(value)
        with pytest.raises(ValueError, match=rf"\[1\] = {value} is not in"):
            part.index([part[0], value, -5])
    for position in (1.0, True, [True], None, (0, 1), "1"):
        with pytest.raises(TypeError, match="integer"):
            part[position]
    with pytest.raises(IndexError):
        part[:0][[0]]


def test_a_bad_length_is_refused():
    for n in (-1, 2**63):
        with pytest.raises(ValueError, match=f"n = {n}"):
            LazyPermutation(n)
    with pytest.raises(TypeError, match="n must be an integer"):
        LazyPermutation(2.0)
