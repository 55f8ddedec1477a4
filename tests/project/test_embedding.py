"""The examples that embed ndsift, built against the installed product."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ndsift
from support.process import linux_only, run_python

ROOT = Path(__file__).parents[2]
HEADER = Path(ndsift.get_include(), "ndsift.h").read_text()
PUBLIC = set(re.findall(r"\nNDS_API [^;(]*?(nds_\w+)\(", HEADER))
# The library compiles in half the time of a release build, and a quarter of that with no flags.
QUICK_BUILD = "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_C_FLAGS=-O1"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(source, folder, *settings):
    if not shutil.which("cmake"):
        pytest.skip("needs CMake")
    run("cmake", "-S", source, "-B", folder, *settings)
    run("cmake", "--build", folder, "--parallel", "2")


def assert_shuffles_as_python_does(program):
    order = ndsift.permutation(10, seed=42).tolist()
    assert run(program).splitlines() == [
        f"order: {' '.join(map(str, order))}",
        f"the highest score is now in row {order.index(5)}",
    ]


def test_cython_sees_the_whole_header():
    (version,) = re.findall(r"NDS_ABI_VERSION (\d+)", HEADER)
    from ndsift import capi

    assert set(capi.__pyx_capi__) == {*PUBLIC, f"built_for_ndsift_abi_version_{version}"}


def test_numba():
    pytest.importorskip("numba")
    compiled, plain = run(sys.executable, ROOT / "examples/numba_epochs.py").splitlines()
    firsts = [int(ndsift.permutation(100_000, seed=epoch)[0]) for epoch in range(4)]
    assert compiled.endswith(str(firsts))
    assert plain.endswith(str(firsts))


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize("shared", [False, True])
def test_find_package(tmp_path, shared):
    prefix = tmp_path / "prefix"
    settings = f"-DBUILD_SHARED_LIBS={shared}", "-DCMAKE_DISABLE_FIND_PACKAGE_Python=ON"
    build(ROOT, tmp_path / "library", *settings, *(QUICK_BUILD if shared else ()))
    run("cmake", "--install", tmp_path / "library", "--prefix", prefix)
    build(ROOT / "examples/c_program", tmp_path / "program", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert_shuffles_as_python_does(tmp_path / "program/split")

    (library,) = prefix.glob("*/libndsift.so" if shared else "*/libndsift.a")
    listing = run("nm", "--defined-only", "-D" if shared else "-g", library)
    symbols = set(re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE))
    assert symbols == PUBLIC if shared else symbols > PUBLIC
    assert [name for name in symbols if not name.startswith("nds_")] == []


@pytest.mark.slow
@linux_only
def test_add_subdirectory_from_cxx(tmp_path):
    shutil.copy(ROOT / "examples/c_program/split.c", tmp_path / "split.cpp")
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.24)
        project(split LANGUAGES CXX)
        add_subdirectory("{ROOT}" ndsift)
        add_executable(split split.cpp)
        target_compile_options(split PRIVATE -Wall -Wextra -Wpedantic -Werror)
        target_link_libraries(split PRIVATE ndsift::ndsift)
    """)
    build(tmp_path, tmp_path / "build", *QUICK_BUILD)
    assert_shuffles_as_python_does(tmp_path / "build/split")


def build_extension(folder, **environment):
    for module in "Cython", "setuptools":
        pytest.importorskip(module)
    shutil.copytree(ROOT / "examples/cython_extension", folder, dirs_exist_ok=True)
    run(sys.executable, "setup.py", "build_ext", "-i", cwd=folder, env=os.environ | environment)


@pytest.mark.slow
def test_cython_extension(tmp_path):
    build_extension(tmp_path)
    script = """
        import epochs, ndsift, numpy as np
        rows = np.tile(np.arange(2**20 + 1.0), (2, 1))
        epochs.shuffle_epochs(rows, 41)
        ndsift.set_num_threads(3)
        print(epochs.thread_count(), (rows[1] == ndsift.permutation(2**20 + 1, seed=42)).all())
    """
    assert run_python(script, PYTHONPATH=str(tmp_path)).stdout.split() == ["3", "True"]


@pytest.mark.slow
def test_an_extension_built_for_another_version(tmp_path):
    """Cython looks for declarations beside the source first, so those stand for another release."""
    (tmp_path / "ndsift").mkdir()
    (tmp_path / "ndsift/__init__.pxd").touch()
    for file in Path(ndsift.__file__).parent.glob("capi*.pxd"):
        (tmp_path / "ndsift" / file.name).write_text(
            file.read_text().replace("version_", "version_9")
        )
    build_extension(tmp_path)
    shutil.rmtree(tmp_path / "ndsift")
    error = run_python("import epochs", check=False, PYTHONPATH=str(tmp_path)).stderr
    assert re.search("ImportError: ndsift.capi .* built_for_ndsift_abi_version_9", error)
