"""Timing one case, checking its results, and measuring its memory."""

import ctypes
import os
import re
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import ndsift

from . import floor, peers
from .case import Call, Case

PAUSE = 0.02  # lets the last library's idle threads stop spinning
SHORTEST_SAMPLE = 0.02
# A spelling is not timed again once its best time is this slow, and this far behind another's.
HOPELESS_SECONDS, HOPELESS_RATIO = 0.1, 2.5
NEAR_FLOOR = 1.25
PER_THREAD_BYTES = 3 << 20  # a small buffer, and the rounding of resident memory to huge pages


@dataclass
class Result:
    case: Case
    seconds: float
    peer_seconds: dict[str, float]
    floor_seconds: float
    scratch: int | None
    scratch_limit: int

    @property
    def fastest_peer(self) -> str:
        return min(self.peer_seconds, key=self.peer_seconds.__getitem__)

    @property
    def ratio(self) -> float:
        return self.peer_seconds[self.fastest_peer] / self.seconds

    @property
    def verdict(self) -> str:
        if self.scratch is not None and self.scratch > self.scratch_limit:
            return "OVER MEMORY"
        if self.ratio >= self.case.target:
            return "met"
        return "at floor" if self.seconds <= NEAR_FLOOR * self.floor_seconds else "MISSED"


def reclaim(footprint: int) -> None:
    """Touch and free memory, so that the next call's page faults cost the usual.

    A virtual machine hands idle pages back to its host, and then a fault costs 40 times as much.
    The call that follows a slow one would pay for that. Linux keeps free pages for each CPU apart.
    """
    if sys.platform == "linux":
        cpus = os.sched_getaffinity(0)
        for cpu in cpus:
            os.sched_setaffinity(0, {cpu})
            np.ones(footprint // len(cpus), np.uint8)
        os.sched_setaffinity(0, cpus)
    np.ones(footprint, np.uint8)


def sample(call: Call, footprint: int) -> float:
    """Time a call with its result's allocation, but not its release. Quick calls are repeated."""
    reclaim(footprint)
    time.sleep(PAUSE)
    times: list[float] = []
    while sum(times) < SHORTEST_SAMPLE:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        del result
    return statistics.median(times)


def _nbytes(result: Any) -> int:
    if isinstance(result, ndsift.Ragged):
        result = result.values, result.offsets
    if isinstance(result, tuple):
        return sum(map(_nbytes, result))
    return int(getattr(result, "nbytes", 0))


def _resident(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) << 10


def scratch_of(call: Call, in_place: bool = False) -> int | None:
    """Return how far resident memory rises beyond a call's result. Needs Linux with glibc."""
    if sys.platform != "linux":
        return None
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _resident("VmRSS")
    result = call()
    return max(_resident("VmHWM") - before - (0 if in_place else _nbytes(result)), 0)


def scratch_allowance() -> int:
    return PER_THREAD_BYTES * ndsift.get_num_threads()


def measure(case: Case, rounds: int, progress: Callable[[str], None]) -> Result | None:
    """Return None if no peer for the case is installed."""
    work = case.prepare()
    ours = work.ours()
    rivals: list[tuple[str, Call, list[float]]] = []
    for module, spellings in work.peers.items():
        library = peers.load(module)
        for call in spellings(library) if library else ():
            progress(f"checking against {peers.NAMES[module]}")
            if not work.agrees(ours, call()):
                raise SystemExit(f"{case.name}: the results of ndsift and {module} differ")
            rivals.append((peers.NAMES[module], call, []))
    if not rivals:
        return None
    out_bytes = _nbytes(ours)
    del ours

    footprint = 2 * out_bytes + _nbytes(tuple(work.inputs))  # with room for temporaries
    floors = floor.calls(work.inputs, out_bytes, work.in_place)
    our_times: list[float] = []
    floor_times: list[float] = []
    for done in range(rounds):
        progress(f"round {done + 1} of {rounds}")
        our_times.append(sample(work.ours, footprint))
        floor_times += [sample(call, footprint) for call in floors]
        best = min(min(times, default=0) for _, _, times in rivals)
        for _, call, times in rivals:
            if min(times, default=0) <= max(HOPELESS_SECONDS, HOPELESS_RATIO * best):
                times.append(sample(call, footprint))

    peer_seconds: dict[str, float] = {}
    for name, _, times in rivals:
        peer_seconds[name] = min(statistics.median(times), peer_seconds.get(name, float("inf")))
    scratch = scratch_of(work.ours, work.in_place)
    limit = work.scratch_limit + scratch_allowance()
    return Result(
        case, statistics.median(our_times), peer_seconds, min(floor_times), scratch, limit
    )
