"""Under each load, the mean time of a turn with default threads, over that with one thread.

A column's heading is the time of its call on one thread of an idle machine. A turn is that call,
and any other library's that alternates with it. Means are used since a median hides the stalls.

The rows "After ..." have two other figures: the time of a call straight after that library's
operation, over its time after a pause of 1 ms; and the time of their next operation, over its time
after the same call on one thread.
"""

import argparse
import contextlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from .. import peers, report
from . import handover
from .calls import KERNELS, MICROSECONDS, size_for
from .loads import LOADS, PAUSED, Sample, Sampler, Trial

SAMPLE_SECONDS = 0.1
AFTER = {f"After {name}": other for name, other in handover.OTHERS.items()}


def compare(sample: Sampler, kernel: str, size: int, seconds: float) -> tuple[Sample, Sample]:
    """Return the totals with default threads and with one, which take turns to go first."""
    totals = {None: Sample(), 1: Sample()}
    sample(Trial(kernel, size, None, SAMPLE_SECONDS / 4))
    for done in range(max(round(seconds / SAMPLE_SECONDS / 2), 1)):
        for threads in (None, 1) if done % 2 else (1, None):
            totals[threads] += sample(Trial(kernel, size, threads, SAMPLE_SECONDS))
    return totals[None], totals[1]


@contextlib.contextmanager
def cells_of(name: str, seconds: float) -> Iterator[Callable[[str, int], str]]:
    """Give the function that fills a cell of the load's rows, from a kernel and a size."""
    if name in AFTER:
        theirs = AFTER[name].operation()
        yield lambda kernel, size: "{:.2f}, {:.2f}".format(
            *handover.compare(theirs, KERNELS[kernel](size), seconds)
        )
        return

    def cell(kernel: str, size: int) -> str:
        default, alone = compare(sample, kernel, size, seconds)
        share = f", {default.share_of_a_core:.0%} of a core" if name == PAUSED else ""
        return f"{default.mean / alone.mean:.2f}{share}"

    with LOADS[name]() as sample:
        yield cell


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.busy", description=__doc__)
    parser.add_argument(
        "pattern", nargs="?", default="", help="run the loads that match this regex"
    )
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=list(KERNELS))
    parser.add_argument("--microseconds", nargs="+", type=int, default=MICROSECONDS)
    parser.add_argument("--seconds", type=float, default=1.2, help="for each cell (default 1.2)")
    parser.add_argument("--output", type=Path, default=Path("build/busy.md"))
    options = parser.parse_args()
    loads = [name for name in (*LOADS, *AFTER) if re.search(options.pattern, name)]
    if not loads or min(options.microseconds) < 1:
        parser.error("nothing to run: no load matches, or a call would take no time")

    sizes = {
        kernel: [size_for(kernel, each) for each in options.microseconds]
        for kernel in options.kernels
    }
    header = ["Load", "Call", *(f"{each / 1000:g} ms" for each in options.microseconds)]
    print(report.table(header, []), end="")
    rows = []
    for name in loads:
        needs = [each.module for other, each in handover.OTHERS.items() if name.endswith(other)]
        if not all(map(peers.load, needs)):
            print(report.row([name, f"skipped: needs {needs[0]}"]))
            continue
        with cells_of(name, options.seconds) as cell:
            for kernel in options.kernels:
                cells = [name, f"`{kernel}`"]
                for size in sizes[kernel]:
                    report.show_progress(name, f"{kernel} of {size:,} items")
                    cells.append(cell(kernel, size))
                rows.append(cells)
                print(report.row(cells), flush=True)
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text(f"{report.table(header, rows)}\n{report.setting()}\n")
    print(f"\nWrote {options.output}")


if __name__ == "__main__":
    main()
