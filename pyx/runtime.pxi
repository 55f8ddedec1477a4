import os

from libc.stdint cimport int64_t

cimport headers as c

VERSION = f"{c.NDS_VERSION_MAJOR:d}.{c.NDS_VERSION_MINOR:d}.{c.NDS_VERSION_PATCH:d}"
MAX_DIMS = c.NDS_MAX_DIMS
MAX_THREADS = c.NDS_MAX_THREADS
MAX_LANE = c.NDS_MAX_LANE


def simd_name():
    return c.nds_simd_name().decode()


def simd_available():
    names = []
    while c.nds_simd_available(len(names)) != NULL:
        names.append(c.nds_simd_available(len(names)).decode())
    return names


def use_simd(str name not None):
    """For tests: switches the tier of this process."""
    if not c.nds_use_simd(name.encode()):
        raise ValueError(f"no tier named {name!r} can run here")


def set_grain(int64_t cost):
    """For tests: a low grain makes small inputs run on threads, and 0 restores it."""
    c.nds_set_grain(cost)


def set_eager_borrowing(bint eager):
    """For tests: borrows the caller's OpenMP team, if it has one, whether it is spinning or not."""
    c.nds_set_eager_borrowing(eager)


def count_borrowed_loops():
    return c.nds_count_borrowed_loops()


def start_model():
    """For bench.scaling: runs every loop on this thread, timed as if a team had shared it."""
    c.nds_start_model()


def stop_model():
    """Returns the nanoseconds that real teams would have saved."""
    return c.nds_stop_model()


def set_num_threads(int count):
    c.nds_set_num_threads(count)


def work_alone(bint alone):
    c.nds_work_alone(alone)


def get_num_threads():
    return c.nds_get_num_threads()


def thread_reason():
    return c.nds_thread_reason().decode()


def openmp_version():
    return c.nds_openmp_version()


if os.environ.get("NDSIFT_SIMD", "") not in ("", *simd_available()):
    raise ImportError(
        f"NDSIFT_SIMD={os.environ.get('NDSIFT_SIMD')} is not an instruction set that ndsift can "
        f"use on this CPU; unset it, or choose from: {', '.join(simd_available())}"
    )
