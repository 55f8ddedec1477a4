"""The ratios as a bar chart."""

from pathlib import Path

from matplotlib.figure import Figure

from .race import Race

WINS, LOSES = "#2b6cb0", "#c53030"


def draw(races: list[Race], path: Path) -> None:
    figure = Figure(figsize=(9, 0.9 + 0.27 * len(races)), layout="constrained")
    axes = figure.subplots()
    # On a log scale, bars grow from 1x: to the left where a peer wins.
    bars = axes.barh(
        [each.name.replace("`", "") for each in races],
        [each.ratio - 1 for each in races],
        left=1,
        color=[WINS if each.ratio >= 1 else LOSES for each in races],
    )
    labels = [f"{each.ratio:.1f}x {each.peer}" for each in races]
    axes.bar_label(bars, labels, padding=3, fontsize=9)
    ratios = [each.ratio for each in races]
    axes.set_xscale("log")
    axes.set_xlim(1 if min(ratios) >= 1 else min(ratios) / 3, max(ratios) * 2.5)
    ticks = [tick for tick in (1, 2, 5, 10, 20, 50) if tick < max(ratios) * 2.5]
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.minorticks_off()
    axes.set_ylim(len(races) - 0.4, -0.6)
    axes.set_xlabel("Speed over the fastest peer")
    axes.tick_params(axis="y", labelsize=9.5, length=0)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
