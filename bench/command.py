"""The command line that the kernels and the jobs share."""

import argparse
import functools
import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from . import report
from .case import Case, Work
from .race import Race, race

Cells = Callable[[Case, Work, Race], list[str]]


def _table(
    cases: list[Case], header: Sequence[str], cells: Cells, rounds: int, races: list[Race]
) -> Iterator[str]:
    """Yield each line as soon as it is known, and add to `races`."""
    yield report.table(header, []).rstrip()
    for number, case in enumerate(cases, 1):
        progress = functools.partial(
            report.show_progress, f"[{number}/{len(cases)}] {case.name[:40]}"
        )
        work = case.prepare()
        if result := race(case, work, rounds, progress):
            races.append(result)
        yield report.row(cells(case, work, result) if result else [case.name, "skipped: no peer"])
        del work
    yield from _means(races)


def _means(races: list[Race]) -> Iterator[str]:
    loops = [each.loop_ratio for each in races if each.loop_ratio]
    for rival, ratios in {"the peer": [each.ratio for each in races], "numba": loops}.items():
        if ratios:
            mean, span = statistics.geometric_mean(ratios), f"{min(ratios):.2f}-{max(ratios):.2f}"
            yield f"\nGeometric mean of {len(ratios)} against {rival}: {mean:.2f}x ({span})"


def run(
    program: str, about: str, groups: dict[str, list[Case]], header: Sequence[str], cells: Cells
) -> None:
    """Each group gets a table and a mean of its own."""
    parser = argparse.ArgumentParser(prog=f"python -m {program}", description=about)
    parser.add_argument("pattern", nargs="?", default="", help="run what matches this regex")
    parser.add_argument("--rounds", type=int, default=5, help="samples per median (default 5)")
    parser.add_argument("--output", type=Path, default=Path(f"build/{program}.md"))
    parser.add_argument("--chart", type=Path, help="also draw the ratios, to this image file")
    options = parser.parse_args()
    chosen = {
        title: [case for case in cases if re.search(options.pattern, case.name)]
        for title, cases in groups.items()
    }
    if not any(chosen.values()) or options.rounds < 1:
        parser.error("nothing to run: no name matches, or there are no rounds")

    options.output.parent.mkdir(parents=True, exist_ok=True)
    races: dict[str, list[Race]] = {title: [] for title, cases in chosen.items() if cases}
    with options.output.open("w") as output:

        def show(text: str) -> None:
            print(text, flush=True)
            print(text, file=output)

        for title, own in races.items():
            show(f"\n## {title}\n")
            for line in _table(chosen[title], header, cells, options.rounds, own):
                show(line)
        if len(races) > 1:
            show("\n".join(["\n## In all", *_means([x for own in races.values() for x in own])]))
        show(f"\n{report.setting()}")
    print(f"\nWrote {options.output}")
    if options.chart and any(races.values()):
        from .chart import draw

        draw({title: own for title, own in races.items() if own}, options.chart)
