"""Show each call's speed-up over one thread: real up to the cores at hand, and modelled beyond.

The model (src_c/runtime/model.c) cuts each loop into the blocks that a larger team would get, times
them on one thread, and gives each to the imagined thread that is free first. Serial steps, repeated
work and uneven blocks all count against a call. Memory bandwidth, NUMA, contention between caches
and the starting of threads do not, so a modelled figure is an upper bound.
"""

import argparse
import re
import statistics
from typing import NamedTuple

import ndsift
from ndsift import _core

from .. import report
from ..case import Call
from ..race import timed
from .calls import CALLS


class Team(NamedTuple):
    threads: int
    modelled: bool

    def __str__(self) -> str:
        return f"{self.threads} cores, {'modelled' if self.modelled else 'real'}"


class Timing(NamedTuple):
    seconds: float  # that the team took, or would take
    run_seconds: float  # that the call ran for, which under the model is the work of all the team


def time_once(call: Call, team: Team) -> Timing:
    if team.modelled:
        _core.start_model()
    seconds = timed(call)[0]
    saved = _core.stop_model() / 1e9 if team.modelled else 0
    return Timing(seconds - saved, seconds)


def best_time(call: Call, team: Team, rounds: int) -> Timing:
    ndsift.set_num_threads(team.threads)
    time_once(call, team)  # This starts the workers and fills the pool of memory.
    return min(time_once(call, team) for _ in range(rounds))


def main() -> None:
    cores = ndsift.get_num_threads()
    parser = argparse.ArgumentParser(prog="python -m bench.scaling", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run what matches this regex")
    parser.add_argument("--rounds", type=int, default=3, help="samples per minimum (default 3)")
    parser.add_argument(
        "--cores", type=int, nargs="+", default=[2, cores, 16, 64], help="the sizes of team to show"
    )
    options = parser.parse_args()
    names = [name for name in CALLS if re.search(options.pattern, name)]
    teams = [Team(count, count > cores) for count in sorted(set(options.cores)) if count > 1]
    if not names or not teams or options.rounds < 1:
        parser.error("nothing to run: no name matches, no team has two cores, or no rounds")

    # Only the model runs all of a team's work on one thread, where it can be added up.
    shows_work = teams[-1].modelled
    work_header = [f"Work on {teams[-1]}"] if shows_work else []
    print(report.table(["Call", "One thread, ms", *map(str, teams), *work_header], []), end="")
    speed_ups = []
    for name in names:
        call = CALLS[name]()
        alone = best_time(call, Team(1, False), options.rounds).seconds
        timings = [best_time(call, team, options.rounds) for team in teams]
        speed_ups.append([alone / each.seconds for each in timings])
        work = [timings[-1].run_seconds / alone] if shows_work else []
        ratios = [f"{ratio:.1f}x" for ratio in speed_ups[-1] + work]
        print(report.row([name.replace("*", r"\*"), report.ms(alone), *ratios]), flush=True)
        del call
    means = [f"{statistics.geometric_mean(each):.1f}x" for each in zip(*speed_ups, strict=True)]
    print(report.row(["Geometric mean", "", *means, *[""] * shows_work]))
    if shows_work:
        print("\nModelled figures are upper bounds: they leave out memory bandwidth and NUMA.")
        print("Work is the CPU time of the whole team, over that of one thread.")
    ndsift.set_num_threads(None)
    print(f"\n{report.setting()}")


if __name__ == "__main__":
    main()
