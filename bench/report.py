"""Results as a Markdown table."""

import contextlib
import io
import sys
from collections.abc import Iterable, Sequence

import ndsift

from . import peers


def show_progress(prefix: str, step: str) -> None:
    if sys.stderr.isatty():
        print(f"\033[K{prefix}: {step}", end="\r", file=sys.stderr, flush=True)


def row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "".join(f"{row(cells)}\n" for cells in (header, rule, *rows))


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:.3g}" if seconds < 0.1 else f"{seconds * 1e3:.0f}"


def mib(size: int | None) -> str:
    return "not measured" if size is None else f"{size / 2**20:.0f}"


def setting() -> str:
    """Return ndsift's configuration and the versions of the peers that ran, as a list."""
    with contextlib.redirect_stdout(io.StringIO()) as config:
        ndsift.show_config()
    versions = [
        f"{name} {sys.modules[module].__version__}"
        for module, name in peers.NAMES.items()
        if module in sys.modules
    ]
    lines = [*config.getvalue().splitlines(), f"Peers: {', '.join(versions)}"]
    return "\n".join(f"- {line}" for line in lines)
