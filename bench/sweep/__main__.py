"""Time each function beside NumPy on randomly drawn inputs, and list the worst ratios first."""

import argparse
import itertools
import re
import statistics
from pathlib import Path

from ..report import show_progress, table
from . import checks

LEVEL = 1 / 1.1


def cliffs(functions: list[str], options: argparse.Namespace) -> str:
    rows: list[checks.Row] = []
    for function in functions:
        for row in checks.cliffs(function, options.draws, options.seed):
            show_progress(f"{len(rows)} cases", function)
            rows.append(row)
    rows.sort()
    cells = [(row.name, f"{row.seconds * 1e3:.3g}", f"{row.ratio:.2f}x") for row in rows]
    header = "Case", "ndsift, ms", "Ratio to NumPy"
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text(table(header, cells))
    return "\n".join(
        [
            table(header, cells[: options.worst]),
            f"- {len(rows)} cases, all in {options.output}",
            f"- Geometric mean: {statistics.geometric_mean(row.ratio for row in rows):.2f}x",
            f"- More than 1.1x slower than NumPy: {sum(row.ratio < LEVEL for row in rows)}",
            *(f"- Over its memory limit: {row.name}" for row in rows if row.over_memory),
        ]
    )


def small(functions: list[str], _: argparse.Namespace) -> str:
    cells = []
    for row, of_tensors in sorted(map(checks.small_call, functions)):
        more = f"{(of_tensors.seconds - row.seconds) * 1e6:.2f}" if of_tensors else ""
        cells.append((row.name, f"{row.seconds * 1e6:.2f}", f"{1 / row.ratio:.2f}x", more))
    return table(("On 16 items", "ndsift, µs", "Of NumPy's time", "More on tensors, µs"), cells)


def growth(functions: list[str], _: argparse.Namespace) -> str:
    rows = []
    for function in functions:
        show_progress("growth", function)
        steps = [
            [large / small for small, large in itertools.pairwise(times)]
            for times in checks.growth(function)
        ]
        cells = [f"{ours:.2f}x ({theirs:.2f}x)" for ours, theirs in zip(*steps, strict=True)]
        rows.append((max(steps[0]), [f"`{function}`", *cells]))
    spans = [f"{a:,} to {b:,}" for a, b in itertools.pairwise(checks.GROWTH_SIZES)]
    header = "Growth in time per item (NumPy's)", *spans
    return table(header, [cells for _, cells in sorted(rows, reverse=True)])


def main() -> None:
    parts = {part.__name__: part for part in (cliffs, small, growth)}
    parser = argparse.ArgumentParser(prog="python -m bench.sweep", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="functions that match this regex")
    parser.add_argument("--only", choices=parts, help="run one part; growth runs only this way")
    parser.add_argument("--draws", type=int, default=60, help="cases per function and small size")
    parser.add_argument("--seed", type=int, default=0, help="another seed draws other cases")
    parser.add_argument("--worst", type=int, default=10, help="how many cases to print")
    parser.add_argument("--output", type=Path, default=Path("build/sweep.md"))
    options = parser.parse_args()
    functions = [name for name in checks.TRIALS if re.search(options.pattern, name)]
    if not functions or options.draws < 1:
        parser.error("nothing to run: no function matches, or there are no draws")
    for name in [options.only] if options.only else ["cliffs", "small"]:
        print(parts[name](functions, options), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
