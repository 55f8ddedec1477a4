"""Arrays past 2**31 and 2**32 items. Run them with ``pytest -m slow``; they need 12 GB."""

import contextlib
import re
from pathlib import Path

import numpy as np
import pytest

import ndsift
from support import stream
from support.process import linux_only

pytestmark = [pytest.mark.slow, linux_only]
MARKS = [5, 2**31 + 8, 2**32 + 8]
N = 2**32 + 2**16


def resident(field):
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) << 10


@contextlib.contextmanager
def memory_limit(allowed):
    """Resident memory may rise by so much, and by a small buffer for each thread."""
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident("VmRSS")
    yield
    assert resident("VmHWM") - before <= allowed + (16 << 20) * ndsift.get_num_threads()


@pytest.fixture
def marked():
    """Zeros, which take no memory until they are written."""
    a = np.zeros(N, np.uint8)
    a[MARKS] = 1, 2, 3
    return a


def test_finding(marked):
    grid = marked.reshape(-1, 2**16)
    with memory_limit(N // 8):
        assert ndsift.flatnonzero(marked).tolist() == MARKS
        assert ndsift.argwhere(grid).tolist() == [list(divmod(at, 2**16)) for at in MARKS]
        assert ndsift.boolean_mask(marked, marked.view(bool)).tolist() == [1, 2, 3]
    with memory_limit(0):
        assert ndsift.flatnonzero(marked, limit=1).tolist() == MARKS[:1]
        assert ndsift.argmax(marked) == MARKS[2]
        assert ndsift.argmax(marked[: 2**32]) == MARKS[1]
        assert ndsift.argmax(grid, 0)[8] == 2**16
        assert ndsift.count_nonzero(np.broadcast_to(True, N)) == N


def test_a_huge_result(marked):
    with memory_limit(N + N // 8):
        kept = ndsift.boolean_mask(marked, np.broadcast_to(True, N))
    assert (len(kept), kept[MARKS].tolist()) == (N, [1, 2, 3])
    with memory_limit(0):
        ndsift.where(marked, kept, np.uint8(7), out=kept)
    assert kept[[*MARKS, -1]].tolist() == [1, 2, 3, 7]


def test_taking_and_scattering(marked):
    assert ndsift.take(marked, MARKS).tolist() == [1, 2, 3]
    assert ndsift.take_along_axis(marked, np.array(MARKS)).tolist() == [1, 2, 3]
    with memory_limit(N):
        result = ndsift.take(np.uint8([9, 8, 7, 6]), marked)
    assert result[[*MARKS, -1]].tolist() == [8, 7, 6, 9]
    with memory_limit(0):
        ndsift.scatter(MARKS, np.uint8([1, 2, 3]), N, out=result)
    assert ndsift.flatnonzero(result).tolist() == MARKS


def test_coordinates(marked):
    n = 2**31 + 16
    with memory_limit(4 * n):
        (row,) = ndsift.unravel_index(marked[:n], (4,), dtype=np.int32)
        assert row[[*MARKS[:2], -1]].tolist() == [1, 2, 0]
        ndsift.ravel_multi_index((marked[:n], 1), (4, 2), dtype=np.int32, out=row)
        assert row[[*MARKS[:2], -1]].tolist() == [3, 5, 1]
    with pytest.raises(ValueError, match=rf"indices\[{MARKS[1]}\] = 2"):
        ndsift.unravel_index(marked[:n], (2,), dtype=np.int32, out=row[None])


def test_shuffling(marked):
    marked[2**32 :] = 9
    with memory_limit(N + 2**26):  # the buckets' trays
        shuffled = ndsift.permutation(marked, seed=1)
    places = ndsift.flatnonzero(shuffled)
    assert np.bincount(shuffled[places]).tolist() == [0, 1, 1, 0, 0, 0, 0, 0, 0, 2**16]
    assert np.bincount(places * 16 // N).min() > 2**12 - 400

    rows, lanes = marked.reshape(-1, 256), shuffled.reshape(-1, 256)
    rows[-1] = np.arange(256)
    with memory_limit(0):
        ndsift.permuted(rows, 1, seed=1, out=lanes)
    words = stream.words(1, N, np.arange(N - 256, N), 0, 0).tolist()
    assert lanes[-1].tolist() == stream.shuffled_lane(1, N, N - 256, 256, words)


def test_ragged(marked):
    r = ndsift.Ragged(marked, [0, 9, 2**32 + 4, N])
    with memory_limit(N // 8):
        assert ndsift.argwhere(r).tolist() == [[0, 5], [1, 2**31 - 1], [2, 4]]
        assert ndsift.argmax(r, 1).tolist() == [5, 2**31 - 1, 4]
        assert r[r.with_flat_values(marked.view(bool))].to_list() == [[1], [2], [3]]
    with pytest.raises(OverflowError):
        ndsift.argwhere(r, dtype=np.int32)


def test_a_memory_mapped_file(tmp_path):
    path, rows = tmp_path / "sparse", 2**11 + 1
    a = np.memmap(path, np.uint8, "w+", shape=(rows, 2**20))
    a[:, 0], a[-1, 8] = np.arange(rows) % 200, 255
    with memory_limit(a.nbytes + a.nbytes // 8):  # the mapped pages count as resident
        assert ndsift.argmax(a) == 2**31 + 8
        assert ndsift.flatnonzero(a)[-1] == 2**31 + 8
        ndsift.shuffle(a[:, :4096], seed=1, allow_file=True)
    a.flush()
    stored = np.memmap(path, np.uint8, "r", shape=a.shape)
    assert np.array_equal(stored[:, 0], stream.permutation(rows, 1) % 200)
    path.unlink()
