"""One job's row: its race, and each side's first run and peak memory in a process of its own.

Most libraries keep freed memory for reuse, and in a process that has already run the job that
would hide from the peak.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from itertools import chain

from .. import memory, peers
from ..case import Case, Work
from ..modules import defined_in
from ..race import Race, timed
from ..report import mib, ms

HEADER = (
    *("Job", "ndsift, ms", "Fastest peer, ms", "Ratio", "numba, ms", "Ratio"),
    *("First run, ms", "Peer's, ms", "Peak, MiB", "Peer's, MiB"),
)


def jobs() -> dict[str, list[Case]]:
    lists = {
        "Jobs that ndsift was designed around": "JOBS",
        "Jobs from other fields": "OTHER_JOBS",
        "Jobs on skewed, clustered or time-ordered data": "UNEVEN_JOBS",
    }
    return {title: list(chain(*defined_in("bench.jobs", name))) for title, name in lists.items()}


def _first_run(race: Race, of_peer: bool) -> tuple[float, int | None]:
    """The peak is that of two runs, so that it covers what the first one keeps."""
    work = next(job for job in chain(*jobs().values()) if job.name == race.name).prepare()
    call = work.ours
    if of_peer:
        call = work.peers[race.peer_module](peers.load(race.peer_module))[race.peer_spelling]
    memory.reclaim(race.footprint)
    peak, times = memory.peak_of(lambda: [timed(call)[0] for _ in range(2)])
    return times[0], peak


def _in_new_process(race: Race, of_peer: bool) -> tuple[float, int | None]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_first_run, race, of_peer).result()


def cells(job: Case, _: Work, race: Race) -> list[str]:
    (first, peak), (peer_first, peer_peak) = (_in_new_process(race, each) for each in (False, True))
    steady = ms(race.seconds), f"{race.peer} {ms(race.peer_seconds)}", f"{race.ratio:.2f}x"
    loop = (ms(race.loop_seconds), f"{race.loop_ratio:.2f}x") if race.loop_seconds else ("", "")
    return [job.name, *steady, *loop, ms(first), ms(peer_first), mib(peak), mib(peer_peak)]
