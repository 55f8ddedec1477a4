import platform
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import ndsift
from ndsift import _core
from support.process import linux_only, run_python
from support.runtime import runtime


def test_thread_count_can_be_set_and_restored():
    default = ndsift.get_num_threads()
    ndsift.set_num_threads(5)
    assert ndsift.get_num_threads() == 5
    ndsift.set_num_threads(None)
    assert ndsift.get_num_threads() == default


@pytest.mark.parametrize(("n", "error"), [(0, ValueError), (10**6, ValueError), (2.0, TypeError)])
def test_bad_thread_count(n, error):
    with pytest.raises(error, match=str(n)):
        ndsift.set_num_threads(n)


@linux_only
def test_a_linux_build_has_openmp():
    assert _core.openmp_version() > 0


@linux_only
def test_only_large_calls_start_threads():
    script = """
        import os, ndsift
        ndsift.set_num_threads(4)
        before = len(os.listdir("/proc/self/task"))
        for n in (1000, 2**21):
            ndsift.permutation(n)
            print(len(os.listdir("/proc/self/task")) - before)
    """
    assert run_python(script).stdout.split() == ["0", "3"]


def test_the_model_of_more_cores_changes_no_result():
    expected = ndsift.permutation(2**21, seed=1)
    with runtime(_core.simd_name(), 64, 0):
        _core.start_model()
        try:
            modelled = ndsift.permutation(2**21, seed=1)
        finally:
            saved = _core.stop_model()
    assert saved != 0 and np.array_equal(modelled, expected)


def test_the_scaling_benchmark_marks_what_is_modelled():
    script = f"""
        import runpy, sys
        sys.path.insert(0, {str(Path(__file__).parents[2])!r})
        runpy.run_module("bench.scaling", run_name="__main__")
    """
    shown = run_python(script, "^argmin$", "--rounds=1", OMP_NUM_THREADS="2").stdout.splitlines()
    assert "| 2 cores, real | 16 cores, modelled | 64 cores, modelled |" in shown[0]
    assert shown[2].startswith("| argmin |") and shown[2].count("x |") == 4


@linux_only
def test_the_best_tier_is_the_default():
    flags = Path("/proc/cpuinfo").read_text().split()
    tiers = [("avx512_vbmi2", "avx512"), ("avx2", "avx2")]
    best = next((tier for flag, tier in tiers if flag in flags), "portable")
    best = "neon" if platform.machine() == "aarch64" else best  # an emulator shows the host's flags
    shown = run_python("import ndsift; ndsift.show_config()").stdout
    assert f"instruction set: {best}" in shown


@pytest.mark.parametrize("tier", ["portable", "avx2", "avx512", "neon", "sse9"])
def test_forcing_a_tier(tier):
    done = run_python("import ndsift; ndsift.show_config()", check=False, NDSIFT_SIMD=tier)
    if tier in _core.simd_available():
        assert f"instruction set: {tier}" in done.stdout
    else:
        assert f"ImportError: NDSIFT_SIMD={tier} is not" in done.stderr


def test_import_loads_only_numpy_and_sets_no_variable():
    script = """
        import os, sys, numpy
        modules, variables = set(sys.modules), dict(os.environ)
        import ndsift
        assert variables == os.environ
        packages = {name.split(".")[0] for name in set(sys.modules) - modules}
        print(*packages - sys.stdlib_module_names)
    """
    loaded = [name for name in run_python(script).stdout.split() if "cython" not in name]
    assert set(loaded) - {"numpy"} == {"ndsift"}


def test_the_gil_is_released():
    """With switching all but off, the other thread can run only while a call lets go of the GIL."""
    x = np.arange(2**18)
    mask = x % 2 == 0
    calls = [
        lambda: ndsift.unravel_index(x, (2**9, 2**9)),
        lambda: ndsift.count_nonzero(x),
        lambda: ndsift.boolean_mask(x, mask),
        lambda: ndsift.take(x, x),
        lambda: ndsift.permutation(x, seed=1),
    ]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        for call in calls:
            go, ran = threading.Event(), []
            other = threading.Thread(target=lambda go=go, ran=ran: ran.append(go.wait()))
            other.start()
            go.set()
            for _ in range(2000):
                if not ran:
                    call()
            overlapped = bool(ran)
            other.join()
            assert overlapped
    finally:
        sys.setswitchinterval(interval)
