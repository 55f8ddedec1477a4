"""No access out of bounds: at guard pages, under racing writers, and when memory runs out."""

import ctypes
import itertools
import mmap
import os
import time

import numpy as np
import pytest

import ndsift
from support.arrays import assert_same, random_items
from support.process import linux_only, run_python
from support.runtime import in_another_thread

uncapped_by_sanitizer = pytest.mark.skipif(
    "asan" in os.environ.get("LD_PRELOAD", ""), reason="AddressSanitizer owns the address space"
)


def guarded(a, at_end):
    """Copy an array so that it ends at, or starts after, a page that cannot be touched."""
    page = mmap.PAGESIZE
    room = -(-a.nbytes // page) * page
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * page), np.uint8)
    for start in 0, page + room:
        address = ctypes.c_void_p(memory.ctypes.data + start)
        assert ctypes.CDLL(None).mprotect(address, ctypes.c_size_t(page), 0) == 0
    copy = np.ndarray(a.shape, a.dtype, memory, page + (room - a.nbytes if at_end else 0))
    copy[...] = a
    return copy


def check_at_guard_pages(function, *arrays, takes_out=False):
    expected = function(*arrays)
    for at_end in True, False:
        fenced = [guarded(a, at_end) for a in arrays]
        options = {"out": guarded(np.zeros_like(expected), at_end)} if takes_out else {}
        assert_same(function(*fenced, **options), expected)


LENGTHS = [1, 7, 31, 33, 63, 64, 65, 127, 129, 200, 255, 257, 1023, 1025, 8191, 8257]


@linux_only
@pytest.mark.usefixtures("every_runtime")
@pytest.mark.parametrize("width", [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 40])
def test_moves_stay_inside_their_buffers(rng, width):
    for n in LENGTHS:
        a, picks = random_items(rng, (n,), f"S{width}"), rng.integers(n, size=n, dtype="i4")
        for share in 0.5, 1:
            check_at_guard_pages(ndsift.boolean_mask, a, rng.random(n) < share, takes_out=True)
        for function, *arrays in [
            (ndsift.take, a, picks),
            (ndsift.where, picks % 2 == 0, a, a[::-1]),
            (lambda a, out=None: ndsift.permuted(a, seed=1, out=out), a),
            (lambda i, a, out=None: ndsift.scatter(i, a, len(a), out=out), picks, a),
        ]:
            check_at_guard_pages(function, *arrays, takes_out=True)
        offsets = np.r_[0, np.sort(picks[::4]), n]
        for move in lambda r: r[::-1], lambda r: ndsift.permuted(r, 1, seed=1):
            check_at_guard_pages(lambda *s, f=move: f(ndsift.Ragged(*s)).values, a, offsets)


@linux_only
@pytest.mark.usefixtures("every_runtime")
@pytest.mark.parametrize("width", [1, 2, 3, 4, 8])
def test_byte_patterns_stay_inside_their_buffers(rng, width):
    for n, channels in itertools.product([33, 128, 255], [2, 3, 5, 16]):
        for function in [
            lambda a, out=None: ndsift.take(a, [-1, 0], 1, out),
            lambda a, out=None: ndsift.take(a.T, [-1, 0], 0, out),
            lambda a, out=None: ndsift.where(True, a[:, -1], a[:, 0], out=out),
        ]:
            a = random_items(rng, (n, channels), f"S{width}")
            check_at_guard_pages(function, a, takes_out=True)


@linux_only
@pytest.mark.usefixtures("every_runtime")
@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "f2", "i4", ">f4", "f4", "i8", "f8"])
def test_searches_stay_inside_their_buffers(rng, dtype):
    for n in LENGTHS:
        a = rng.integers(3, size=(3, n)).astype(dtype)
        offsets = np.r_[0, np.sort(rng.integers(n, size=n // 4)), n]
        check_at_guard_pages(ndsift.argwhere, a)
        check_at_guard_pages(ndsift.flatnonzero, a)
        check_at_guard_pages(lambda a: np.asarray(ndsift.compare(a, "<", 1)), a)
        for search in ndsift.argmin, ndsift.count_nonzero:
            for axis in None, 0, 1:
                for layout in a, a.T:
                    check_at_guard_pages(lambda a, f=search, axis=axis: f(a, axis), layout)
        for search in lambda r: ndsift.argmax(r, 1, empty=-1), lambda r: ndsift.count_nonzero(r, 1):
            check_at_guard_pages(lambda *s, f=search: f(ndsift.Ragged(*s)), a[0], offsets)


@linux_only
@pytest.mark.usefixtures("every_runtime")
@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_coordinates_stay_inside_their_buffers(rng, dtype):
    def unravel(flat, out=None):
        return np.array(ndsift.unravel_index(flat, (7, 9), dtype=dtype, out=out))

    def ravel(rows, columns, out=None):
        return ndsift.ravel_multi_index((rows, columns), (7, 9), dtype=dtype, out=out)

    for n in LENGTHS:
        flat = rng.integers(63, size=n, dtype=dtype)
        check_at_guard_pages(unravel, flat, takes_out=True)
        check_at_guard_pages(ravel, *unravel(flat), takes_out=True)
        check_at_guard_pages(ndsift.invert_permutation, rng.permutation(n).astype(dtype))


N = 50_000
VALUES = np.arange(1, N + 1)
MASKS = [np.ones(N, bool), np.zeros(N, bool), VALUES % 2 == 0]
INDICES = [VALUES - 1, np.r_[VALUES[:-1], 2**50], VALUES[::-1] - 1, np.r_[-(2**50), VALUES[:-1]]]


@pytest.mark.parametrize(
    ("versions", "call", "least"),
    [
        (MASKS, lambda mask: ndsift.boolean_mask(VALUES, mask), 1),
        (MASKS, lambda mask: ndsift.where(mask, VALUES, 1), 1),
        (MASKS, ndsift.argwhere, 0),
        (MASKS, lambda mask: ndsift.boolean_mask(VALUES, ndsift.compare(mask, "==", True)), 1),
        (MASKS, lambda mask: ndsift.argmax(mask.reshape(50, -1), 1), 0),
        (INDICES, lambda i: ndsift.take(VALUES, i), 1),
        (INDICES, lambda i: ndsift.take_along_axis(VALUES, i), 1),
        (INDICES, lambda i: ndsift.take_reduce(VALUES * 1.0, i.reshape(-1, 8), "mean"), 1),
        (INDICES, lambda i: ndsift.take_reduce(VALUES * 1.0, i, "mean"), 1),
        (INDICES, lambda i: ndsift.take_reduce(np.c_[VALUES, VALUES], i.reshape(-1, 8), "max"), 1),
        (INDICES, lambda i: ndsift.scatter(i, VALUES, N, fill_value=1), 1),
        (INDICES, lambda i: np.array(ndsift.unravel_index(i, (50, N // 50))), 0),
        (INDICES, lambda i: ndsift.ravel_multi_index((i,), (N,)), 0),
        (INDICES, ndsift.invert_permutation, 0),
    ],
)
def test_an_input_rewritten_during_the_call(versions, call, least):
    """Any result holds only values that some version of the input could give."""
    shared = versions[0].copy()

    def rewrite():
        for version in versions:
            shared[:] = version
        shared[:] = versions[0]
        time.sleep(1e-4)  # for this long the input is valid, so that some calls succeed

    results = refusals = 0
    with in_another_thread(rewrite):
        while results < 40:
            try:
                result = call(shared)
            except (IndexError, ValueError):
                refusals += 1
                assert versions is INDICES and refusals < 20_000
                continue
            assert least <= result.min(initial=N) and result.max(initial=0) <= N
            results += 1


UNDER_A_CAP = """
import resource, sys
import numpy as np, ndsift

def mapped():
    return int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()

def attempt(call, room):
    resource.setrlimit(resource.RLIMIT_AS, (mapped() + room, resource.RLIM_INFINITY))
    try:
        call()
        return "done"
    except MemoryError:
        return "refused"
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
"""


@linux_only
@uncapped_by_sanitizer
@pytest.mark.parametrize(
    "call",
    [
        "ndsift.shuffle(x)",
        "ndsift.shuffle(x.reshape(-1, 3))",
        "ndsift.permuted(x.reshape(2, -1), 1, out=x.reshape(2, -1))",
        "ndsift.permutation(x.reshape(-1, 3))",
        "ndsift.flatnonzero(np.broadcast_to(False, 2**27))",
        "~ndsift.compare(x, '>', 5)",
        "ndsift.permuted(ndsift.Ragged(x, [0, 5, len(x)]), 1)",
    ],
)
def test_running_out_of_memory(call):
    """The cap rises until the call fits, so that each of its allocations fails in turn."""
    script = f"""
x = np.arange(3 * 2**21)
{call}  # for what it imports
ndsift.release_memory()
original = x.copy()
plugs, before = [], mapped()
while mapped() == before:  # Imports leave holes in the heap, which could hold all the scratch.
    plugs.append(bytearray(2**12))
before = mapped()
for step in range(60):
    if attempt(lambda: {call}, int(1.2**step * 2**16)) == "done":
        break
    assert np.array_equal(x, original)
    assert mapped() - before < 2 << 20, "leaked"  # Python itself may map one more MiB
print(step)
"""
    # Freed blocks must go back to the system, or a leak could not be told from a spare block.
    done = run_python(UNDER_A_CAP + script, OMP_NUM_THREADS="1", MALLOC_MMAP_THRESHOLD_="65536")
    assert 5 < int(done.stdout) < 59


@linux_only
@uncapped_by_sanitizer
def test_an_in_place_shuffle_needs_little_memory(tmp_path):
    """A file needs four bytes for each position, so that a kill loses almost nothing."""
    script = """
ndsift.set_num_threads(2)
for shape, dtype in (2**24, "u1"), (2**22, "f8"), ((2**21, 3), "f8"):
    for x in np.empty(shape, dtype), np.memmap(sys.argv[1], dtype, "w+", shape=shape):
        x.flat = np.arange(251, dtype=dtype)
        expected = ndsift.permutation(x, seed=1)
        scratch = 4 * len(x) if type(x) is np.memmap else x.nbytes // 8
        ndsift.release_memory()
        print(attempt(lambda: ndsift.shuffle(x, seed=1, allow_file=True), scratch + (6 << 20)))
        assert np.array_equal(x, expected)
"""
    assert run_python(UNDER_A_CAP + script, tmp_path / "items").stdout == "done\n" * 6


@linux_only
@uncapped_by_sanitizer
def test_no_room_for_threads():
    script = """
x = np.ones(2**22)
ndsift.set_num_threads(64)
attempt(lambda: print(ndsift.count_nonzero(x)), 4 << 20)
"""
    assert run_python(UNDER_A_CAP + script).stdout == f"{2**22}\n"


@uncapped_by_sanitizer
@pytest.mark.parametrize(
    "call",
    [
        lambda: ndsift.permutation(2**46),
        lambda: ndsift.permuted(np.broadcast_to(0, 2**46)),
        lambda: ndsift.argwhere(np.broadcast_to(True, 2**60)),
        lambda: ndsift.scatter([0], [1], 2**50),
        lambda: ndsift.take(np.broadcast_to(0, (9, 2**45)), [0, 1], 0),
    ],
)
def test_a_request_that_cannot_fit_is_refused(call):
    with pytest.raises(MemoryError):
        call()
