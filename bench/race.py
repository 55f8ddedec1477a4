"""Timing ndsift beside every spelling of every peer, once their results are seen to agree."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import memory, peers
from .case import Call, Case, Work

PAUSE = 0.02  # lets the last library's idle threads stop spinning
SHORTEST_SAMPLE = 0.04
ENOUGH_SECONDS, FEWEST_SAMPLES = 1.5, 3  # a slow spelling gets fewer samples
SLOW_SECONDS = 0.3
HOPELESS_RATIO, HOPELESS_RATIO_IF_SLOW = 2.5, 1.5  # long calls are less noisy


@dataclass
class Spelling:
    module: str
    number: int  # among those of its library
    call: Call
    untimed_seconds: float  # of the call that was checked
    samples: list[float]

    @property
    def quickest(self) -> float:
        return min([self.untimed_seconds, *self.samples])

    def is_worth_timing(self, best: float) -> bool:
        """One that is far behind is dropped: at once if it is slow, or else after two samples."""
        if len(self.samples) >= FEWEST_SAMPLES and sum(self.samples) > ENOUGH_SECONDS:
            return False
        own = self.quickest
        if own <= (HOPELESS_RATIO if own < SLOW_SECONDS else HOPELESS_RATIO_IF_SLOW) * best:
            return True
        if not self.samples:  # a first call may have paid for setting up
            return own < 4 * SLOW_SECONDS
        return own < SLOW_SECONDS and len(self.samples) < 2


@dataclass
class Race:
    name: str
    seconds: float
    peer_module: str
    peer_spelling: int
    peer_seconds: float
    result_bytes: int
    footprint: int
    loop_seconds: float | None

    @property
    def peer(self) -> str:
        return peers.NAMES[self.peer_module]

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds

    @property
    def loop_ratio(self) -> float | None:
        return self.loop_seconds and self.loop_seconds / self.seconds


def timed(call: Call) -> tuple[float, Any]:
    """Time a call with its result's allocation, but not its release."""
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def _sample(call: Call, footprint: int, expected: float) -> float:
    """Time a call as in a loop. Some allocators give back what they keep within a second, so an
    untimed call comes first, unless it is so slow that fresh pages hardly count."""
    time.sleep(PAUSE)
    if expected < SLOW_SECONDS:
        call()
    else:
        memory.reclaim(footprint)
    times: list[float] = []
    while sum(times) < SHORTEST_SAMPLE:
        times.append(timed(call)[0])
    return statistics.median(times)


def _fastest(spellings: list[Spelling]) -> tuple[float, str, int]:
    return min(
        (statistics.median(each.samples), each.module, each.number)
        for each in spellings
        if each.samples
    )


def race(case: Case, work: Work, rounds: int, progress: Callable[[str], None]) -> Race | None:
    """Return None if no peer is installed."""
    if not any(map(peers.load, work.peers)):
        return None
    our_seconds, ours = timed(work.ours)
    rivals: list[Spelling] = []
    for module, spellings in (work.peers | ({"numba": work.loop} if work.loop else {})).items():
        library = peers.load(module)
        for number, call in enumerate(spellings(library) if library else ()):
            progress(f"checking against {peers.NAMES[module]}")
            if module == "numba":
                call()  # this one compiles it
            seconds, theirs = timed(call)
            if not work.agrees(ours, theirs):
                raise SystemExit(f"{case.name}: the results of ndsift and {module} differ")
            del theirs
            rivals.append(Spelling(module, number, call, seconds, []))
    result_bytes = memory.nbytes(ours)
    del ours
    footprint = 2 * result_bytes + memory.nbytes(work.inputs)  # with room for temporaries
    loops = [each for each in rivals if each.module == "numba"]
    libraries = [each for each in rivals if each.module != "numba"]
    samples: list[float] = []
    for done in range(rounds):
        progress(f"round {done + 1} of {rounds}")
        samples.append(_sample(work.ours, footprint, min([our_seconds, *samples])))
        for kind in libraries, loops:
            for rival in kind:
                if rival.is_worth_timing(min(each.quickest for each in kind)):
                    rival.samples.append(_sample(rival.call, footprint, rival.quickest))
    seconds, module, number = _fastest(libraries)
    return Race(
        case.name,
        statistics.median(samples),
        module,
        number,
        seconds,
        result_bytes,
        footprint,
        _fastest(loops)[0] if loops else None,
    )
