"""Time ndsift beside its peers and the memory floor, and write a table."""

import argparse
import functools
import itertools
import re
from pathlib import Path

from . import report
from .measure import measure
from .modules import defined_in


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument(
        "pattern", nargs="?", default="", help="run the cases that match this regex"
    )
    parser.add_argument("--rounds", type=int, default=9, help="samples per median (default 9)")
    parser.add_argument("--output", type=Path, default=Path("build/benchmark.md"))
    parser.add_argument("--chart", type=Path, help="also draw the ratios, to this image file")
    options = parser.parse_args()
    headline, others = (
        list(itertools.chain(*defined_in("bench.cases", name))) for name in ("HEADLINE", "CASES")
    )
    cases = [case for case in headline + others if re.search(options.pattern, case.name)]
    if not cases or options.rounds < 1:
        parser.error("nothing to run: no case matches, or there are no rounds")

    print(report.HEADER)
    results = []
    for number, case in enumerate(cases, 1):
        progress = functools.partial(
            report.show_progress, f"[{number}/{len(cases)}] {case.name[:40]}"
        )
        result = measure(case, options.rounds, progress)
        results += [result] if result else []
        print(report.row(result) if result else f"| {case.name} | skipped: no peer |", flush=True)
    if not results:
        return
    footer = report.footer(results)
    print(footer)
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text("\n".join([report.HEADER, *map(report.row, results), footer, ""]))
    print(f"\nWrote {options.output}")
    if options.chart:
        from .chart import draw

        draw(results, options.chart)


if __name__ == "__main__":
    main()
