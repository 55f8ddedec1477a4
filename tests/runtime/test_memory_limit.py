"""What cannot fit is refused, even where the system would grant it. The limit here is pretended."""

import gc

import numpy as np
import pytest

import ndsift
from ndsift import _core

MIB = 2**20
ROOM = 8 * MIB


@pytest.fixture(autouse=True)
def little_memory():
    gc.collect()
    _core.set_memory_left(ROOM)
    yield
    _core.set_memory_left(0)


def test_a_result_is_refused():
    with pytest.raises(MemoryError, match=r"1\.000 GiB is too large for memory.* 0\.008 GiB"):
        ndsift.group_reduce([1], [0], "sum", 2**27)
    assert ndsift.group_reduce([1], [0], "sum", 2**18).sum() == 1


def test_results_count_for_as_long_as_they_live():
    first = ndsift.repeat(np.uint8(7), 5 * MIB)
    with pytest.raises(MemoryError):
        ndsift.repeat(np.uint8(7), 5 * MIB)
    with pytest.raises(MemoryError):
        first.resize(9 * MIB, refcheck=False)
    first.resize(MIB, refcheck=False)
    assert ndsift.repeat(np.uint8(7), 5 * MIB)[-1] == first[-1] == 7


def test_scratch_is_refused():
    with pytest.raises(MemoryError, match="working memory"):
        ndsift.flatnonzero(np.broadcast_to(False, 16 * ROOM))
