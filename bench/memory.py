"""Measuring resident memory, and putting it in a known state. The figures need Linux with glibc."""

import ctypes
import os
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np

import ndsift

from .case import Call

PER_THREAD_BYTES = 3 << 20  # a small buffer, and the rounding of resident memory to huge pages


def nbytes(result: Any) -> int:
    if isinstance(result, ndsift.Ragged):
        result = result.values, result.offsets
    if isinstance(result, tuple | list):
        return sum(map(nbytes, result))
    return int(getattr(result, "nbytes", 0))


def release() -> None:
    """Give back what ndsift and malloc keep for reuse, so that the next call must ask for it."""
    ndsift.release_memory()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)


def reclaim(footprint: int) -> None:
    """Touch and free memory, so that the next call's page faults cost the usual.

    A virtual machine hands idle pages back to its host, and then a fault costs 40 times as much.
    The call that follows a slow one would pay for that. Linux keeps free pages for each CPU apart.
    """
    if sys.platform == "linux":
        cpus = os.sched_getaffinity(0)
        for cpu in cpus:
            os.sched_setaffinity(0, {cpu})
            np.ones(min(footprint, 128 << 20), np.uint8)
        os.sched_setaffinity(0, cpus)
    np.ones(footprint, np.uint8)


def _resident(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) << 10


def peak_of(call: Call) -> tuple[int | None, Any]:
    """Return how far resident memory rises in a call, apart from loaded code, and its result."""
    if sys.platform != "linux":
        return None, call()
    release()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _resident("VmRSS") - _resident("RssFile")
    result = call()
    return max(_resident("VmHWM") - _resident("RssFile") - before, 0), result


def scratch_of(call: Call, in_place: bool = False) -> int | None:
    """Return how far resident memory rises beyond a call's result."""
    peak, result = peak_of(call)
    return None if peak is None else max(peak - (0 if in_place else nbytes(result)), 0)


def scratch_allowance() -> int:
    return PER_THREAD_BYTES * ndsift.get_num_threads()
