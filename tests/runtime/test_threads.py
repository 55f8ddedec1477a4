"""ndsift inside other people's processes: forks, pools, limits and other OpenMP users."""

import os
import pickle
import textwrap
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support.calls import CALLS
from support.process import linux_only, run_python
from support.runtime import runtime

pytestmark = linux_only
two_cpus = pytest.mark.skipif(ndsift.get_num_threads() < 2, reason="needs two CPUs")

# Each step runs on threads where it can, and checks its answer.
STEPS = '''
import os, resource, signal, sys, threading, time
signal.alarm(120)

def ours(_=None):
    import ndsift
    assert ndsift.permutation(3_000_000, seed=42)[:2].tolist() == [2255322, 2438738]
    return ndsift.get_num_threads()

def never_back_off():
    """On a busy machine a call may go without workers, except under a grain that a test has set."""
    import ndsift
    ndsift._core.set_grain(2**17)

def borrow_eagerly():
    import ndsift
    never_back_off(), ndsift._core.set_eager_borrowing(True)

def borrowed():
    import ndsift
    return ndsift._core.count_borrowed_loops()

def numba_sum():
    global total
    import numba
    if "total" not in globals():
        numba.config.THREADING_LAYER = "omp"
        @numba.njit(parallel=True)
        def total(n):
            result = 0
            for i in numba.prange(n):
                result += i
            return result
    assert total(1000) == 499500

def torch_sum():
    import torch
    assert torch.ones(2**22).sum() == 2**22

def sklearn_fit():
    import numpy, sklearn.cluster
    points = numpy.arange(4000.0).reshape(-1, 1) // 2000
    assert sklearn.cluster.KMeans(2, n_init=1).fit(points).inertia_ < 1e-6

def threads():
    return {int(name) for name in os.listdir("/proc/self/task")}

def our_workers():
    import ndsift
    others = threads()
    ours()
    return {thread for thread in threads() - others if state(thread)}

def state(thread):
    """None for a thread that has ended, though Linux may list it for a moment longer."""
    try:
        fields = open(f"/proc/self/task/{thread}/stat").read().rpartition(")")[2].split()
    except OSError:
        return None
    exiting = int(fields[6]) & 4
    return None if exiting else fields[0]

def until(condition):
    while not condition():
        time.sleep(0.001)

def call_for_ever():
    threading.Thread(target=lambda: [0 for _ in iter(ours, None)], daemon=True).start()

def fork():
    if os.fork():
        os._exit(os.waitstatus_to_exitcode(os.wait()[1]))
    signal.alarm(60)
'''


def run_steps(steps, **environment):
    for library in "torch", "numba", "sklearn", "threadpoolctl":
        if library in steps and not find_spec(library):
            pytest.skip(f"needs {library}")
    return run_python(STEPS + textwrap.dedent(steps), **environment).stdout


@pytest.mark.parametrize(
    "before", ["ours()", "torch_sum()", "ours(); fork()", "ours(); call_for_ever(); ours()"]
)
def test_a_forked_child_does_not_hang(before):
    steps = f"{before}; fork(); ours(); import ndsift; ndsift.show_config()"
    assert "threads: 1 (this process is a forked child" in run_steps(steps, OMP_NUM_THREADS="2")


def test_our_threads_do_not_hang_another_library_in_the_child():
    """A search for a team must leave none behind, nor take another thread's for the caller's."""
    steps = """
        import ndsift, sklearn.cluster, torch
        borrow_eagerly(); ours()
        has_team = threading.Event()
        other = lambda: (torch_sum(), has_team.set(), time.sleep(100))
        threading.Thread(target=other, daemon=True).start(), has_team.wait(), ours()
        fork(); sklearn_fit(); torch_sum()
        print(borrowed())
    """
    assert run_steps(steps, OMP_NUM_THREADS="2") == "0\n"


def test_the_workers_end_before_a_fork_and_return_after_it():
    """From 3.12, Python warns of a fork in a process with threads."""
    steps = """
        never_back_off()
        workers = our_workers()
        if not os.fork():
            os._exit(0)
        print(len(workers), any(map(state, workers)), len(our_workers()))
    """
    assert run_steps(steps, OMP_NUM_THREADS="3").split() == ["2", "False", "2"]


def test_the_interpreter_exits_during_a_call():
    steps = "ours(); call_for_ever(); call_for_ever(); print(ours())"
    assert run_steps(steps, OMP_NUM_THREADS="3") == "3\n"


def test_idle_workers_sleep_whatever_openmp_would_do():
    """Spinning would take a core from other processes, and from BLAS in this one."""
    steps = """
        workers = our_workers()
        until(lambda: all(state(worker) == "S" for worker in workers))
        print(len(workers))
    """
    assert run_steps(steps, OMP_NUM_THREADS="2", OMP_WAIT_POLICY="active") == "1\n"


def test_python_threads_share_one_set_of_workers():
    steps = """
        from concurrent.futures import ThreadPoolExecutor
        workers, others = our_workers(), threads()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(ours, range(8)))
            added = threads() - others - {each.native_id for each in threading.enumerate()}
        print(len(workers), len(added))
    """
    assert run_steps(steps, OMP_NUM_THREADS="3").split() == ["2", "0"]


def test_a_signal_that_the_program_waits_for_does_not_go_to_a_worker():
    steps = """
        ours()
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        os.kill(os.getpid(), signal.SIGTERM)
        ours()
        print(signal.sigwait([signal.SIGTERM]).name)
    """
    assert run_steps(steps, OMP_NUM_THREADS="3", OPENBLAS_NUM_THREADS="1") == "SIGTERM\n"


def run_as_script(steps, folder):
    script = folder / "job.py"
    script.write_text(f"{STEPS}if __name__ == '__main__':{textwrap.indent(steps, '    ')}")
    launch = f"import runpy; runpy.run_path({str(script)!r}, run_name='__main__')"
    return run_python(launch, OMP_NUM_THREADS="2").stdout.split()


@pytest.mark.parametrize(("method", "threads"), [("fork", 1), ("forkserver", 1), ("spawn", 2)])
def test_multiprocessing(tmp_path, method, threads):
    steps = f"""
        import multiprocessing
        ours()
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            print(*pool.map(ours, range(3)))
    """
    assert run_as_script(steps, tmp_path) == [str(threads)] * 3


def test_a_dataloader_worker():
    steps = """
        import torch
        borrow_eagerly(), torch_sum(), ours()
        workers = dict(num_workers=2, multiprocessing_context="fork")
        print(*torch.utils.data.DataLoader(range(3), collate_fn=ours, **workers))
    """
    assert run_steps(steps, OMP_NUM_THREADS="2").split() == ["1"] * 3


@pytest.mark.parametrize("first", ["ours()", "pass"])
def test_either_import_order(first):
    others = "torch_sum(); sklearn_fit()"
    steps = f"{first}; {others}; borrow_eagerly(); ours(); {others}; print(ours(), borrowed() > 0)"
    assert run_steps(steps, OMP_NUM_THREADS="2") == "2 True\n"


@two_cpus
@pytest.mark.parametrize(
    ("first", "theirs"),
    [("ours()", "torch_sum"), ("numba_sum()", "numba_sum")],
)
def test_a_spinning_team_does_the_work_and_stays_as_it_was(first, theirs):
    """The team spins for ever here, so that even a busy machine runs it sooner or later."""
    steps = f"""
        def others():
            names = {{each: open(f"/proc/self/task/{{each}}/comm").read() for each in threads()}}
            return {{each for each in names if "ndsift" not in names[each]}}
        {first}; {theirs}()
        team = others()
        while borrowed() < 10:
            {theirs}(), ours()
        print(others() == team)
        fork(); print(ours())
    """
    environment = {"OMP_NUM_THREADS": "2", "NUMBA_NUM_THREADS": "2", "OMP_WAIT_POLICY": "active"}
    assert run_steps(steps, **environment).split() == ["True", "1"]


def test_the_environment_sets_the_count():
    assert run_steps("print(ours())", OMP_NUM_THREADS="5") == "5\n"


@pytest.mark.parametrize(
    ("first", "count"), [("import torch", 1), ("import ctypes; ctypes.CDLL('libgomp.so.1')", 5)]
)
def test_the_environment_counts_though_openmp_was_loaded_before_it_was_set(first, count):
    steps = f"{first}; os.environ['OMP_NUM_THREADS'] = '{count}'; print(ours())"
    assert run_steps(steps) == f"{count}\n"


@pytest.mark.parametrize("size", ["16K", "1000000G"])
def test_a_stack_size_meant_for_other_code(size):
    steps = "borrow_eagerly(); print(len(our_workers()))"
    assert run_steps(steps, OMP_NUM_THREADS="4", OMP_STACKSIZE=size) == "3\n"


@pytest.mark.skipif(
    "asan" in os.environ.get("LD_PRELOAD", ""), reason="ASan cannot run under a cap"
)
@pytest.mark.parametrize("stack", [{}, {"OMP_STACKSIZE": "512M"}])
@pytest.mark.parametrize("before", ["pass", "call(8); call(2)"])
def test_a_cap_on_address_space_gives_fewer_threads(before, stack):
    steps = f"""
        import numpy, ndsift
        x = numpy.ones(2**25, bool)
        def call(count):
            ndsift.set_num_threads(count)
            assert ndsift.count_nonzero(x) == x.size
        others = threads()
        {before}
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (40 << 20), resource.RLIM_INFINITY))
        call(8), call(200)
        print(len(threads() - others))
    """
    assert 0 < int(run_steps(steps, **stack)) < 199


@pytest.mark.parametrize(("cap", "workers"), [(1, 0), (8, 3)])
def test_a_cap_on_threads_gives_fewer_and_leaves_some(cap, workers):
    if os.getuid() != 0:
        pytest.skip("needs root, to become a user who has no other processes")
    steps = f"""
        import ndsift
        ndsift.set_num_threads(1), ours(), ndsift.set_num_threads(16)
        os.setuid(2_000_000 + os.getpid())
        resource.setrlimit(resource.RLIMIT_NPROC, ({cap}, {cap}))
        print(len(our_workers()))
    """
    assert run_steps(steps, OPENBLAS_NUM_THREADS="1") == f"{workers}\n"


@pytest.mark.skipif(
    "asan" in os.environ.get("LD_PRELOAD", ""), reason="ASan cannot run under a cap"
)
def test_workers_that_start_with_no_memory_left_do_not_end_the_process():
    """glibc keeps the stacks of ended threads, so new ones start even though malloc then fails."""
    steps = """
        import mmap, numpy, ndsift
        x = numpy.ones(2**25, bool)
        never_back_off()
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (60 << 20), resource.RLIM_INFINITY))
        ndsift.count_nonzero(x)
        if not os.fork():  # This ends the workers at once, as three idle seconds would.
            os._exit(0)
        held = []
        for size in 2**20, 2**12:
            try:
                while True:
                    held.append(mmap.mmap(-1, size))
            except (OSError, MemoryError):
                pass
        for _ in range(20):
            try:
                assert ndsift.count_nonzero(x) == x.size
            except MemoryError:
                pass
        del held
        print(ndsift.count_nonzero(x) == x.size)
    """
    assert run_steps(steps, OMP_NUM_THREADS="4", OPENBLAS_NUM_THREADS="1") == "True\n"


def test_a_call_starts_only_the_workers_that_it_can_use():
    steps = """
        import numpy, ndsift
        ndsift.set_num_threads(192)
        others, x = threads(), numpy.ones(2**26, bool)
        def workers_after(size):
            ndsift.count_nonzero(x[:size])
            return {thread for thread in threads() - others if state(thread)}
        few = workers_after(2**22)
        while (more := workers_after(2**26)) == few:
            pass
        print(len(few), len(more), few < more)
    """
    few, more, kept = run_steps(steps).split()
    assert 1 <= int(few) <= 4 < int(more) < 191 and kept == "True"


@pytest.mark.parametrize("user", ["pass", "os.getuid() or os.setuid(65534)"])
@pytest.mark.parametrize(
    "lower", ["os.nice(19)", "os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))"]
)
def test_the_workers_have_the_priority_of_the_process(user, lower):
    """Without privileges a thread cannot raise its priority, so its workers must be replaced."""
    steps = f"""
        import ndsift
        never_back_off(), ndsift.set_num_threads(1), ours(), ndsift.set_num_threads(3)
        {user}
        others = threads()
        first = threading.Thread(target=lambda: ({lower}, ours()))
        first.start(), first.join(), ours()
        workers = {{thread for thread in threads() - others if state(thread)}} - {{first.native_id}}
        until(lambda: all(os.sched_getscheduler(each) == os.SCHED_BATCH for each in workers))
        print(*(os.getpriority(os.PRIO_PROCESS, each) - os.nice(0) for each in workers))
    """
    assert run_steps(steps).split() == ["0", "0"]


def test_the_thread_limit():
    assert run_steps("print(ours())", OMP_NUM_THREADS="8", OMP_THREAD_LIMIT="2") == "2\n"


def test_threadpoolctl():
    steps = """
        import ndsift, threadpoolctl
        with threadpoolctl.threadpool_limits(1):
            print(ours())
        print(ours())
    """
    assert run_steps(steps, OMP_NUM_THREADS="3").split() == ["1", "3"]


@two_cpus
@pytest.mark.parametrize("before", ["pass", "ours()"])
def test_affinity(before):
    steps = f"{before}; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); print(ours())"
    assert run_steps(steps) == "1\n"


@two_cpus
def test_binding_does_not_crowd_the_workers_into_the_callers_place():
    steps = """
        cpus, workers = os.sched_getaffinity(0), our_workers()
        until(lambda: all(os.sched_getaffinity(worker) == cpus for worker in workers))
        print(len(workers) > 0)
    """
    assert run_steps(steps, OMP_PROC_BIND="close", OMP_PLACES="threads") == "True\n"


@two_cpus
def test_binding_leaves_every_cpu_to_a_runtime_that_is_loaded_later():
    """That is torch's. A source build shares it, and a wheel has loaded a copy of its own."""
    steps = """
        import ctypes, importlib.util, pathlib
        cpus = len(os.sched_getaffinity(0))
        import ndsift
        folder = pathlib.Path(importlib.util.find_spec("torch").origin).parent
        for runtime in folder.glob("lib/libgomp.so.1"):
            ctypes.CDLL(runtime)
            print(ctypes.CDLL(runtime.name).omp_get_num_places() == cpus == ours())
    """
    shown = run_steps(steps, OMP_PROC_BIND="close", OMP_PLACES="threads")
    if not shown:
        pytest.skip("this torch has no libgomp.so.1")
    assert shown == "True\n"


@two_cpus
def test_a_cgroup_quota(tmp_path):
    """A private mount namespace shows the child a quota. tests/c/test_cgroup.c has more layouts."""
    for folder in tmp_path, tmp_path / "cpu", tmp_path / "memory":
        folder.mkdir(exist_ok=True)
        (folder / "cpu.max").write_text("100000 100000\n")
        (folder / "memory.max").write_text(f"{2**28}\n")
        (folder / "memory.swap.max").write_text("0\n")
    steps = f"""
        import ctypes
        libc, new_mounts, bind, private = ctypes.CDLL(None), 0x20000, 0x1000, 0x44000
        if (libc.unshare(new_mounts) or libc.mount(None, b"/", None, private, None)
                or libc.mount({bytes(tmp_path)!r}, b"/sys/fs/cgroup", None, bind, None)):
            sys.exit()
        import ndsift
        ndsift.show_config()
        try:
            ndsift.group_reduce([1], [0], "sum", 2**26)
        except MemoryError as error:
            print(error)
    """
    shown = run_steps(steps)
    if not shown:
        pytest.skip("needs the right to make a mount namespace")
    assert "threads: 1 (the cgroup CPU quota)" in shown and "has 0.250 GiB at most" in shown


def test_many_python_threads_at_once(rng):
    x = rng.random(2**20 + 9, np.float32)

    def work(seed):
        shuffled = ndsift.permutation(x, seed=seed % 3)
        kept = ndsift.boolean_mask(shuffled, shuffled > 0.5)
        return kept.tobytes(), ndsift.argmin(kept), ndsift.argwhere(kept > 0.99).tobytes()

    expected = [work(seed) for seed in range(3)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(24))) == expected * 8


@pytest.mark.parametrize(("theirs", "ours"), [(2, 2), (3, 5), (4, 2)])
def test_a_borrowed_team_gives_the_same_results(theirs, ours):
    """It has their floating-point mode, and may be smaller or larger than ours."""
    torch = pytest.importorskip("torch")

    def results():
        return [pickle.dumps(call(lambda a: a)) for call in CALLS.values()]

    def on_a_team_of_its_own():
        torch.get_num_threads(), torch.set_num_threads(theirs)
        torch.set_flush_denormal(True)
        torch.ones(2**20).sum()
        return results()

    expected, original = results(), torch.get_num_threads()
    before = _core.count_borrowed_loops()
    _core.set_eager_borrowing(True)
    try:
        with runtime(_core.simd_name(), ours, 16), ThreadPoolExecutor(1) as pool:
            assert pool.submit(on_a_team_of_its_own).result() == expected
    finally:
        _core.set_eager_borrowing(False)
        torch.set_num_threads(original)
    assert _core.count_borrowed_loops() - before > len(CALLS) / 2


def test_a_thread_with_a_small_stack():
    steps = """
        import threading, numpy as np, ndsift
        threading.stack_size(256 << 10)
        r = ndsift.asragged(np.ones((99, 99), ">f4"))
        calls = ours, lambda: ndsift.where(r, r, 0), lambda: ndsift.argmin(r, 1)
        threading.Thread(target=lambda: print(len([call() for call in calls]))).start()
    """
    assert run_steps(steps) == "3\n"
