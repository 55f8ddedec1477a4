"""ndsift inside other people's processes: forks, pools, limits and other OpenMP users."""

import textwrap
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest

import ndsift
from support.process import linux_only, run_python

pytestmark = linux_only
two_cpus = pytest.mark.skipif(ndsift.get_num_threads() < 2, reason="needs two CPUs")

# Each step runs on threads where it can, and checks its answer.
STEPS = """
import os, signal, sys
signal.alarm(120)

def ours(_=None):
    import ndsift
    assert ndsift.permutation(3_000_000, seed=42)[:2].tolist() == [2255322, 2438738]
    return ndsift.get_num_threads()

def torch_sum():
    import torch
    assert torch.ones(2**22).sum() == 2**22

def sklearn_fit():
    import numpy, sklearn.cluster
    points = numpy.arange(4000.0).reshape(-1, 1) // 2000
    assert sklearn.cluster.KMeans(2, n_init=1).fit(points).inertia_ < 1e-6

def fork():
    if os.fork():
        os._exit(os.waitstatus_to_exitcode(os.wait()[1]))
    signal.alarm(60)
"""


def run_steps(steps, **environment):
    for library in "torch", "sklearn", "threadpoolctl":
        if library in steps and not find_spec(library):
            pytest.skip(f"needs {library}")
    return run_python(STEPS + textwrap.dedent(steps), **environment).stdout


@pytest.mark.parametrize(
    "before", ["ours()", "torch_sum()", "import ndsift; torch_sum()", "ours(); fork()"]
)
def test_a_forked_child_does_not_hang(before):
    steps = f"{before}; fork(); ours(); import ndsift; ndsift.show_config()"
    assert "threads: 1 (this process is a forked child" in run_steps(steps, OMP_NUM_THREADS="2")


def test_our_threads_do_not_hang_another_library_in_the_child():
    steps = "import torch; ours(); fork(); torch_sum(); print('done')"
    assert run_steps(steps, OMP_NUM_THREADS="2") == "done\n"


def test_the_parent_keeps_its_threads_after_a_fork():
    steps = """
        ours()
        if not os.fork():
            os._exit(0)
        before = len(os.listdir("/proc/self/task"))
        print(ours(), len(os.listdir("/proc/self/task")) - before)
    """
    assert run_steps(steps, OMP_NUM_THREADS="3").split() == ["3", "2"]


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
        torch_sum(), ours()
        print(*torch.utils.data.DataLoader(range(3), num_workers=2, collate_fn=ours))
    """
    assert run_steps(steps, OMP_NUM_THREADS="2").split() == ["1"] * 3


@pytest.mark.parametrize("other", ["torch_sum()", "sklearn_fit()"])
@pytest.mark.parametrize("first", ["ours()", "pass"])
def test_either_import_order(first, other):
    steps = f"{first}; {other}; ours(); {other}; print(ours())"
    assert run_steps(steps, OMP_NUM_THREADS="2") == "2\n"


def test_the_environment_sets_the_count():
    assert run_steps("print(ours())", OMP_NUM_THREADS="5") == "5\n"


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
def test_a_cgroup_quota(tmp_path):
    """A private mount namespace shows the child a quota. tests/c/test_cgroup.c has more layouts."""
    (tmp_path / "cpu").mkdir()
    for folder in tmp_path, tmp_path / "cpu":
        (folder / "cpu.max").write_text("100000 100000\n")
    steps = f"""
        import ctypes
        libc, new_mounts, bind, private = ctypes.CDLL(None), 0x20000, 0x1000, 0x44000
        if (libc.unshare(new_mounts) or libc.mount(None, b"/", None, private, None)
                or libc.mount({bytes(tmp_path)!r}, b"/sys/fs/cgroup", None, bind, None)):
            sys.exit()
        import ndsift
        ndsift.show_config()
    """
    shown = run_steps(steps)
    if not shown:
        pytest.skip("needs the right to make a mount namespace")
    assert "threads: 1 (the cgroup CPU quota)" in shown


def test_many_python_threads_at_once(rng):
    x = rng.random(2**20 + 9, np.float32)

    def work(seed):
        shuffled = ndsift.permutation(x, seed=seed % 3)
        kept = ndsift.boolean_mask(shuffled, shuffled > 0.5)
        return kept.tobytes(), ndsift.argmin(kept), ndsift.argwhere(kept > 0.99).tobytes()

    expected = [work(seed) for seed in range(3)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(24))) == expected * 8


def test_a_thread_with_a_small_stack():
    steps = """
        import threading, numpy as np, ndsift
        threading.stack_size(256 << 10)
        r = ndsift.asragged(np.ones((99, 99), ">f4"))
        calls = ours, lambda: ndsift.where(r, r, 0), lambda: ndsift.argmin(r, 1)
        threading.Thread(target=lambda: print(len([call() for call in calls]))).start()
    """
    assert run_steps(steps) == "3\n"
