"""What cannot fit is refused, even where the system would grant it. The limit here is pretended."""

import gc
import tracemalloc
from functools import partial

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support.calls import EVERY_CALL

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


def is_refused(name, call):
    """Also checks that NumPy never had more than fits."""
    tracemalloc.start()
    try:
        call()
        return False
    except MemoryError:
        return True
    except (TypeError, ValueError, IndexError):  # Not every call takes every dtype or length.
        return False
    finally:
        failed, peak = tracemalloc.get_traced_memory()  # NumPy never untracks a failed allocation
        tracemalloc.stop()
        assert peak - failed < 2 * ROOM, name


@pytest.mark.parametrize("dtype", ["f4", ">f8", "O", "U4", "m8[s]"])
def test_numpy_makes_nothing_too_large_of_a_broadcast_operand(dtype):
    def stretched(a):
        items = np.nan_to_num(a).astype("i8").astype(dtype) if a.dtype.kind == "f" else a
        return np.broadcast_to(items[:1], (2**21, *a.shape[1:])) if len(a) == 6 else items

    calls = {name: partial(call, stretched) for name, call in EVERY_CALL.items() if not call.writes}
    assert sum(map(is_refused, calls, calls.values())) > len(calls) / 2


def test_other_inputs_that_numpy_would_expand():
    rows = ndsift.Ragged(np.broadcast_to(None, 2**22), [0, 2**22])
    assert is_refused("join", lambda: np.concatenate([rows, rows]))
    assert is_refused("range", lambda: ndsift.permutation(range(2**22)))


def test_torch_makes_nothing_too_large():
    torch = pytest.importorskip("torch")
    x, small = torch.ones(1, requires_grad=True), torch.ones(1, dtype=torch.int8)
    with pytest.raises(MemoryError, match="too large for memory"):
        ndsift.take(x, torch.zeros((), dtype=torch.int64).expand(2**22))
    with pytest.raises(MemoryError, match="too large for memory"):
        ndsift.where(True, x, small.expand(2**22))
    picked = ndsift.take(x.expand(2**22), [0], mode="wrap")
    with pytest.raises(MemoryError, match="too large for memory"):
        picked.sum().backward()
