"""Positions and counts that need more than 32 bits. It takes a GPU with 40 GB."""

import math

import pytest

import ndsift

N = 2**31 + 2**20 + 5
SPOTS = [5, 2**31 - 1, 2**31, N - 1]


@pytest.fixture
def x(real_torch):
    torch = real_torch.module
    torch.cuda.empty_cache()
    if torch.cuda.mem_get_info()[0] < 40e9:
        pytest.skip("needs 40 GB on the GPU")
    x = torch.zeros(N, dtype=torch.uint8, device="cuda")
    for value, spot in enumerate(SPOTS, 1):
        x[spot] = value
    yield x
    torch.cuda.empty_cache()


def test_searches(x):
    assert ndsift.count_nonzero(x).item() == 4
    assert ndsift.argmax(x).item() == N - 1
    assert ndsift.top_k(x, 4).indices.tolist() == SPOTS[::-1]
    assert ndsift.flatnonzero(x).tolist() == SPOTS
    assert ndsift.flatnonzero(x, limit=3).tolist() == SPOTS[:3]
    assert ndsift.boolean_mask(x, x != 0).tolist() == [1, 2, 3, 4]
    rows = x[5:].view(-1, 2**20)
    assert ndsift.argwhere(rows).tolist() == [list(divmod(spot - 5, 2**20)) for spot in SPOTS]


def test_moves(x):
    table, rows = x.new_tensor(range(10, 15)), x[5:].view(-1, 2**20)
    assert ndsift.take(x, [*SPOTS, -1]).tolist() == [1, 2, 3, 4, 4]
    assert ndsift.where(x != 0, x, 0).equal(x)
    assert ndsift.scatter(SPOTS, x.new_tensor([1, 2, 3, 4]), N).equal(x)
    assert ndsift.take(table, x).equal(x + 10)
    assert ndsift.take_along_axis(table, x, 0).equal(x + 10)
    order = ndsift.permutation(len(rows), seed=1).tolist()
    assert ndsift.permutation(rows, seed=1).equal(rows[order])
    with pytest.raises(IndexError, match=rf"indices\[{2**31}\] = 3"):
        ndsift.take(table[:3], x)
    ndsift.put_masked(x, x != 0, table[:4])
    assert x[SPOTS].tolist() == [10, 11, 12, 13]


def test_more_hits_than_32_bits_count(x):
    found = ndsift.flatnonzero(x == 0)
    assert found.shape == (N - 4,)
    assert found[2**31 - 4 : 2**31].tolist() == [2**31 - 3, 2**31 - 2, 2**31 + 1, 2**31 + 2]
    assert found[-1].item() == N - 2
    assert (found[1:] > found[:-1]).all()


def test_by_key(x):
    assert ndsift.bincount(x).tolist() == [N - 4, 1, 1, 1, 1]
    assert ndsift.group_reduce(x, x, "argmax").tolist() == [0, *SPOTS]
    with pytest.raises(ValueError, match=rf"keys\[{2**31}\] = 3"):
        ndsift.group_reduce(x, x, "sum", 3)


def test_a_broadcast_array(x):
    column = x[: 2**17 + 1, None].clone().zero_()
    column[-1] = 1
    wide = column.expand(-1, 2**15)
    assert ndsift.count_nonzero((1 - column).expand_as(wide)).item() == 2**32
    assert ndsift.argmax(wide).item() == 2**32
    assert ndsift.flatnonzero(wide)[0].item() == 2**32
    ops = "count", "sum", "argmin", "first", "last"
    found = ndsift.group_reduce((column + 0.5).expand_as(wide), wide, ops)
    wanted = [[2**32, 2**15], [2**31, 1.5 * 2**15], [0, 2**32], [0.5, 1.5], [0.5, 1.5]]
    assert [each.tolist() for each in found] == wanted


def test_more_items_than_an_unsigned_32_bits_count(x):
    twice = x.repeat(2)
    twice[-1] = 5
    assert ndsift.top_k(twice, 3).indices.tolist() == [2 * N - 1, N - 1, 2**31]
    assert ndsift.flatnonzero(twice[1:])[-1].item() == 2 * N - 2
    assert ndsift.boolean_mask(twice, twice != 1)[-1].item() == 5
    assert ndsift.argmax(twice.view(2, N).T).item() == 2 * N - 1


@pytest.mark.parametrize("shape", [(N,), (5, 2**29 + 1), (N // 1023, 1023)])
def test_shuffles(x, shape):
    items = x.repeat(2)[: math.prod(shape)].view(shape).random_()
    wanted = ndsift.permuted(items.cpu(), -1, seed=3)
    assert ndsift.permuted(items, -1, seed=3).equal(wanted.cuda())
