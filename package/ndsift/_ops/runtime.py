"""Threads, memory and build information."""

import os
import platform

import numpy as np

from .. import _core
from .._checks import options

__all__ = [
    "__version__",
    "get_include",
    "get_num_threads",
    "release_memory",
    "set_num_threads",
    "show_config",
]

__version__ = _core.VERSION


def set_num_threads(n: int | None) -> None:
    """Set how many threads ndsift uses in this process. Results never depend on it.

    Parameters
    ----------
    n
        From 1 to 1024. None restores the default, which follows ``OMP_NUM_THREADS``,
        threadpoolctl, CPU affinity and the container's CPU quota.

    Examples
    --------
    >>> ndsift.set_num_threads(1)
    >>> ndsift.get_num_threads()
    1
    >>> ndsift.set_num_threads(None)
    """
    count = 0 if n is None else options.integer(n, "n")
    if n is not None and not 1 <= count <= _core.MAX_THREADS:
        raise ValueError(f"n = {count} is not a thread count from 1 to {_core.MAX_THREADS}")
    _core.set_num_threads(count)


def get_num_threads() -> int:
    """Return how many threads a large call would use now. Small calls use the caller's alone.

    Examples
    --------
    >>> ndsift.get_num_threads() >= 1
    True
    """
    return _core.get_num_threads()


def release_memory() -> None:
    """Give back to the system the memory of freed results, which is kept for reuse.

    Results that are alive are not affected. ``NDSIFT_POOL_MB`` sets how much may be kept.

    Examples
    --------
    >>> ndsift.release_memory()
    """
    _core.release_memory()


def show_config() -> None:
    """Print the version, the instruction set, the thread count and the memory kept for reuse.

    Examples
    --------
    >>> ndsift.show_config()  # doctest: +ELLIPSIS
    ndsift ...
    instruction set: ...
    OpenMP: ...
    threads: ...
    memory kept for reuse: ... MiB of at most ... MiB
    """
    kept, limit = _core.pool_figures()
    print(
        f"ndsift {__version__}, NumPy {np.__version__}, Python {platform.python_version()}, "
        f"{platform.system()} {platform.machine()}\n"
        f"instruction set: {_core.simd_name()} (available: {', '.join(_core.simd_available())})\n"
        f"OpenMP: {_core.openmp_version() or 'not in this build'}\n"
        f"threads: {_core.get_num_threads()} ({_core.thread_reason()})\n"
        f"memory kept for reuse: {kept / 2**20:.1f} MiB of at most {limit / 2**20:.0f} MiB"
    )


def get_include() -> str:
    """Return the folder of ``ndsift.h``, which a module needs to ``cimport ndsift.capi``.

    Examples
    --------
    >>> import os
    >>> os.listdir(ndsift.get_include())
    ['ndsift.h']
    """
    return os.path.join(os.path.dirname(_core.__file__), "include")
