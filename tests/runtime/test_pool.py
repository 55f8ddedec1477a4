"""Reuse of the memory of freed results."""

import os
import pickle
import platform
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support.arrays import assert_same, random_items
from support.process import linux_only, run_python

MIB = 2**20
sanitized = "asan" in os.environ.get("LD_PRELOAD", "")


def kept():
    return _core.pool_figures()[0]


def result(size, value=1):
    return ndsift.where(np.broadcast_to(True, size), np.uint8(value), np.uint8(0))


@pytest.fixture(autouse=True)
def _empty_pool():
    if _core.pool_figures()[1] < 64 * MIB:
        pytest.skip("this process keeps too little memory")
    ndsift.release_memory()


def test_near_sizes_share_a_block_and_small_ones_do_not():
    address = result(8 * MIB).ctypes.data
    assert kept() >= 8 * MIB
    for size in 8 * MIB + 99_999, 7 * MIB:
        assert result(size).ctypes.data == address
    assert result(2 * MIB).ctypes.data != address
    ndsift.release_memory()
    assert kept() == 0


def test_a_view_keeps_its_result_alive():
    view = result(MIB, 7)[5:]
    assert kept() == 0
    ndsift.release_memory()
    result(MIB, 9)
    assert (view == 7).all()


def test_results_are_ordinary_arrays():
    a = result(MIB, 7)
    assert a.flags.owndata and a.base is None
    assert_same(pickle.loads(pickle.dumps(a)), a)
    for size in MIB + 9, 5 * MIB, MIB // 2, 10, MIB:
        result(size, 9)
        sevens = min(np.count_nonzero(a), size)
        a.resize(size, refcheck=False)
        assert (a[:sevens] == 7).all() and not a[sevens:].any()


def test_tracemalloc_sees_results():
    tracemalloc.start()
    try:
        result(4 * MIB)
        now, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert now < MIB and peak >= 4 * MIB


def test_a_tensor_keeps_its_result_alive():
    tensor = pytest.importorskip("torch").from_numpy(result(MIB, 7))
    result(MIB, 9)
    assert (tensor == 7).all()


def test_numpy_allocates_as_before():
    a = result(MIB)
    with pytest.raises((MemoryError, ValueError)):
        result(2**62)
    np.ones(MIB), a + a, a.copy()
    assert kept() == 0


PADDED = np.dtype([("a", "u1"), ("b", "f8")], align=True)


@pytest.mark.parametrize("dtype", ["f4", "U2", "g", object, PADDED], ids=str)
def test_no_old_data_shows(rng, dtype):
    n = 80_000
    a, picks = np.zeros(n, dtype), rng.integers(n, size=n)
    flags, rows = picks % 9 > 0, ndsift.Ragged(a, np.arange(0, n + 1, 4))
    for call in [
        lambda: ndsift.boolean_mask(a, flags),
        lambda: ndsift.where(flags, a, a[0]),
        lambda: ndsift.take(a, picks),
        lambda: ndsift.take_along_axis(a, picks - flags * n, fill_value=0),
        lambda: ndsift.scatter(picks[:9], a[:9], n),
        lambda: ndsift.permutation(a),
        lambda: rows.to_dense(),
        lambda: rows[::-1].values,
    ]:
        ndsift.release_memory()
        dirty = [result(a.nbytes, 0xA5) for _ in range(3)]
        addresses = [each.ctypes.data for each in dirty]
        del dirty
        made = call()
        assert made.ctypes.data in addresses
        assert b"\xa5" * 6 not in made.tobytes()


def test_threads_never_share_a_block(rng):
    a = random_items(rng, (200_000,), "u4")

    def work(seed):
        flags = np.random.default_rng(seed).random(len(a)) < 0.5
        expected = a[flags]
        for turn in range(20):
            made = ndsift.boolean_mask(a, flags)
            if turn % 7 == 0:
                ndsift.release_memory()
            assert_same(made, expected)

    with ThreadPoolExecutor(4) as executor:
        list(executor.map(work, range(8)))


PREAMBLE = """
import os, resource, threading
import numpy as np, ndsift
MIB = 2**20
def result(size, value=1):
    return ndsift.where(np.broadcast_to(True, size), np.uint8(value), np.uint8(0))
def kept():
    return ndsift._core.pool_figures()[0]
def figure(file, name):
    return 1024 * int(open(f"/proc/self/{file}").read().split(name + ":")[1].split()[0])
"""


@pytest.mark.parametrize("limit", [0, 20])
def test_the_environment_sets_the_limit(limit):
    script = """
import numpy as np, ndsift
results = [ndsift.take(np.zeros((1, 2**17)), [0] * 3, 0) for _ in range(12)]
del results
ndsift.show_config()
"""
    words = run_python(script, NDSIFT_POOL_MB=str(limit)).stdout.splitlines()[-1].split()
    assert limit / 2 <= float(words[4]) <= limit == int(words[-2])


@pytest.mark.parametrize(
    ("step", "environment"), [("_core.close_pool()", {}), ("", {"MALLOC_TRIM_THRESHOLD_": "65536"})]
)
def test_nothing_is_kept_where_the_resident_size_is_watched(step, environment):
    script = f"""
import ndsift
from ndsift import _core
alive = ndsift.permutation(2**17)
ndsift.permutation(2**18)
{step}
del alive
assert _core.pool_figures()[0] == 0
"""
    run_python(script, **environment)


def test_a_limit_that_is_no_number_is_refused():
    done = run_python("import ndsift", check=False, NDSIFT_POOL_MB="1G")
    assert "ImportError: NDSIFT_POOL_MB=1G is not a whole number" in done.stderr


@linux_only
def test_the_system_can_take_kept_pages():
    script = """
results = [result(size * MIB) for size in (40, 3, 3, 3, 5, 5, 9, 9)]
del results
assert figure("smaps_rollup", "LazyFree") >= (77 - 16 - 2) * MIB
before = figure("status", "VmSize")
ndsift.release_memory()
assert figure("status", "VmSize") <= before - 77 * MIB
"""
    run_python(PREAMBLE + script, NDSIFT_POOL_MB="512")


@linux_only
@pytest.mark.skipif(sanitized, reason="AddressSanitizer owns the address space")
@pytest.mark.parametrize(
    "set_cap",
    [
        "ndsift.release_memory(); resource.setrlimit(resource.RLIMIT_AS, (figures[0], -1))",
        # Without a release, the next large result notices the cap.
        "resource.prlimit(0, resource.RLIMIT_DATA, (figures[1], -1)); result(MIB)",
    ],
)
def test_kept_blocks_make_way_for_a_cap(set_cap):
    script = f"""
ndsift.set_num_threads(1)
figures = [figure("status", name) + 80 * MIB for name in ("VmSize", "VmData")]
small = result(3 * MIB)
result(60 * MIB)
assert kept() >= 60 * MIB
{set_cap}
del small
assert kept() == 0
for _ in range(2):
    np.empty(60 * MIB, np.uint8)
    result(60 * MIB)
    assert kept() == 0
"""
    run_python(PREAMBLE + script, NDSIFT_POOL_MB="512")


def test_import_sets_no_audit_hook():
    """A hook would slow every audited call, such as id(), for the life of the process."""
    script = """
import sys, numpy
events = []
sys.addaudithook(lambda event, arguments: events.append(event))
import ndsift
assert "import" in events and "sys.addaudithook" not in events
"""
    run_python(script)


@linux_only
@pytest.mark.parametrize("pool", ["0", "512"])
def test_numpys_setting_for_huge_pages_is_honoured(pool):
    if not os.path.exists("/sys/kernel/mm/transparent_hugepage"):
        pytest.skip("needs a kernel with huge pages")
    # Only the results' mappings count, since Python 3.15 asks for huge pages for its own.
    script = r"""
import re
alive = result(3 * MIB), result(20 * MIB)
mappings = re.findall(r"(?ms)^(\w+)-(\w+) .*?^VmFlags:(.*?)$", open("/proc/self/smaps").read())
print(any(int(start, 16) <= a.ctypes.data + MIB < int(end, 16)
          for a in alive for start, end, flags in mappings if " hg" in flags))
"""
    for setting, advised in ("0", "False\n"), ("1", "True\n"):
        done = run_python(PREAMBLE + script, NUMPY_MADVISE_HUGEPAGE=setting, NDSIFT_POOL_MB=pool)
        assert done.stdout == advised


@linux_only
@pytest.mark.parametrize("sizes", ["2,", "1, 3", "5, 9"])
def test_many_live_results_share_mappings(sizes):
    """Linux allows a process about 65,000 mappings, and each thread needs two."""
    script = f"""
before = len(open("/proc/self/maps").readlines())
alive = [ndsift._core.pooled(np.empty, size * MIB, "u1") for size in ({sizes}) * 500]
assert len(open("/proc/self/maps").readlines()) - before < 100
"""
    run_python(PREAMBLE + script, NDSIFT_POOL_MB="512")


@linux_only
@pytest.mark.parametrize(("limit", "reused"), [({}, False), ({"NDSIFT_POOL_MB": "512"}, True)])
def test_a_system_that_cannot_reclaim_kept_pages(limit, reused):
    """A seccomp filter makes madvise fail in the child, as MADV_FREE does under gVisor."""
    madvise = {"x86_64": 28, "aarch64": 233}[platform.machine()]
    script = f"""
import ctypes, errno, struct
load_call_number, jump_if_equal, give, fail, allow = 0x20, 0x15, 0x06, 0x50000, 0x7FFF0000
rules = ctypes.create_string_buffer(struct.pack(
    "HBBI" * 4, load_call_number, 0, 0, 0, jump_if_equal, 0, 1, {madvise},
    give, 0, 0, fail | errno.EINVAL, give, 0, 0, allow))
prctl, no_new_privileges, set_seccomp = ctypes.CDLL(None).prctl, 38, 22
if not (prctl(no_new_privileges, 1, 0, 0, 0)
        or prctl(set_seccomp, 2, struct.pack("HP", 4, ctypes.addressof(rules)))):
    result(MIB), result(20 * MIB)
    print(kept() > MIB, kept() > 20 * MIB)
"""
    shown = run_python(PREAMBLE + script, **limit).stdout
    if not shown:
        pytest.skip("needs seccomp")
    assert shown == f"True {reused}\n"


@linux_only
@pytest.mark.skipif(sanitized, reason="its own allocator can hang in a forked child")
def test_forks_while_another_thread_allocates():
    script = """
alive, stop = result(MIB, 7), threading.Event()
def churn():
    while not stop.is_set():
        ndsift.Mask(np.broadcast_to(True, 2**22))
        ndsift.release_memory()
thread = threading.Thread(target=churn)
thread.start()
for _ in range(20):
    result(MIB)
    if not (child := os.fork()):
        fine = kept() == 0 and (alive == 7).all()
        alive[:] = 8
        del alive
        os._exit(not (fine and (result(MIB, 9) == 9).all()))
    assert os.waitpid(child, 0)[1] == 0
stop.set()
assert (alive == 7).all()
"""
    run_python(PREAMBLE + script)


@pytest.mark.skipif(not sanitized, reason="needs AddressSanitizer")
@pytest.mark.parametrize("access", ["address + MIB", "address - 1", "(a := 0) + address"])
def test_the_sanitizer_sees_into_the_pool(access):
    script = f"""
import ctypes
result(MIB + 9999)
a = result(MIB)
address = a.ctypes.data
ctypes.memset({access}, 0, 1)
"""
    assert "use-after-poison" in run_python(PREAMBLE + script, check=False).stderr
