"""Positions past 2**32. These need a GPU with 60 GB, since the emulator would take hours."""

import numpy as np
import pytest

import ndsift

SIZE = 2**32 + 2**20 + 3
PLACES = [5, 2**31 + 1, 2**32 + 2, SIZE - 1]


@pytest.fixture
def sparse(torch):
    cuda = torch.module.cuda
    if torch.device == "cpu" or cuda.mem_get_info()[1] < 60 << 30:
        pytest.skip("needs a GPU with 60 GB")
    a = torch.module.zeros(SIZE, dtype=torch.module.int8, device="cuda")
    for value, place in enumerate(PLACES, 1):
        a[place] = value
    yield a
    del a
    cuda.empty_cache()


def test_hits_and_searches(sparse):
    assert ndsift.flatnonzero(sparse).tolist() == PLACES
    assert ndsift.flatnonzero(sparse[1:], limit=3).tolist() == [at - 1 for at in PLACES[:3]]
    rows = sparse[: SIZE - 3].view(-1, 1024)
    assert ndsift.argwhere(rows).tolist() == [list(divmod(at, 1024)) for at in PLACES[:3]]
    assert ndsift.argmax(rows.T) == 2 * len(rows) + 2**22
    assert ndsift.count_nonzero(sparse == 0) == SIZE - 4
    assert ndsift.argmax(sparse) == SIZE - 1
    assert ndsift.top_k(sparse, 5).indices.tolist() == [*PLACES[::-1], 0]
    assert ndsift.top_k(sparse[: 2**32 - 1], 2).indices.tolist() == PLACES[1::-1]


def test_moves_by_a_mask(sparse):
    mask = sparse != 1
    kept = ndsift.boolean_mask(sparse, mask)
    assert kept[5:].equal(sparse[6:])
    ndsift.put_masked(sparse, mask, -kept)
    assert ndsift.where(sparse < 0, sparse, 9)[PLACES].tolist() == [9, -2, -3, -4]


@pytest.mark.parametrize("shape", [(2, 2**30 + 1), (2**31 + 5,), (2**22 + 1, 1023)])
def test_shuffles(torch, sparse, shape):
    a = sparse[: np.prod(shape)].view(shape).random_()
    wanted = ndsift.permuted(a.cpu(), -1, seed=3)
    assert ndsift.permuted(a, -1, seed=3).equal(wanted.cuda())
