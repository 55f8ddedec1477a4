"""Results as a Markdown table."""

import contextlib
import io
import statistics
import sys
from collections.abc import Iterable, Sequence

import ndsift

from . import peers
from .measure import Result

HEADER = (
    "| Case | ndsift, ms | Fastest peer, ms | Ratio | Target | Floor, ms | Scratch, MiB "
    "| Verdict |\n|---|--:|--:|--:|--:|--:|--:|---|"
)


def show_progress(prefix: str, step: str) -> None:
    if sys.stderr.isatty():
        print(f"\033[K{prefix}: {step}", end="\r", file=sys.stderr, flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (header, rule, *rows))


def _ms(seconds: float) -> str:
    return f"{seconds * 1e3:.3g}" if seconds < 1 else f"{seconds * 1e3:.0f}"


def row(result: Result) -> str:
    cells = [
        result.case.name,
        _ms(result.seconds),
        f"{result.fastest_peer} {_ms(result.peer_seconds[result.fastest_peer])}",
        f"{result.ratio:.2f}x",
        f"{result.case.target:g}x",
        _ms(result.floor_seconds),
        "not measured" if result.scratch is None else f"{result.scratch / 2**20:.0f}",
        result.verdict,
    ]
    return f"| {' | '.join(cells)} |"


def footer(results: list[Result]) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as config:
        ndsift.show_config()
    versions = [
        f"{name} {library.__version__}"
        if (library := peers.load(module))
        else f"{name} skipped (not installed)"
        for module, name in peers.NAMES.items()
    ]
    lines = [
        f"Geometric mean: {statistics.geometric_mean(each.ratio for each in results):.2f}x",
        *config.getvalue().splitlines(),
        f"Peers: {', '.join(versions)}",
    ]
    return "".join(f"\n- {line}" for line in lines)
