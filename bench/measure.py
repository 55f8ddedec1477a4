"""One kernel's row: its race, its first call, the memory floor and its scratch memory."""

import statistics

from . import floor, memory
from .case import Case, Work
from .race import Race, timed
from .report import mib, ms

HEADER = (
    *("Case", "ndsift, ms", "First call, ms", "Fastest peer, ms", "Ratio", "Target"),
    *("Floor, ms", "Scratch, MiB", "Verdict"),
)
NEAR_FLOOR = 1.25


def _first_call(work: Work, footprint: int) -> float:
    memory.release()
    memory.reclaim(footprint)
    return timed(work.ours)[0]


def cells(case: Case, work: Work, race: Race) -> list[str]:
    first = statistics.median(_first_call(work, race.footprint) for _ in range(3))
    scratch = memory.scratch_of(work.ours, work.in_place)
    least = floor.seconds(work.inputs, race.result_bytes, work.in_place)
    if (scratch or 0) > work.scratch_limit + memory.scratch_allowance():
        verdict = "OVER MEMORY"
    elif race.ratio >= case.target:
        verdict = "met"
    else:
        verdict = "missed, at floor" if race.seconds <= NEAR_FLOOR * least else "MISSED"
    times = ms(race.seconds), ms(first), f"{race.peer} {ms(race.peer_seconds)}"
    ratios = f"{race.ratio:.2f}x", f"{case.target:g}x"
    return [case.name, *times, *ratios, ms(least), mib(scratch), verdict]
