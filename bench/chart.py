"""The ratios as a bar chart."""

from pathlib import Path

from matplotlib.figure import Figure

from .measure import Result

WINS, LOSES = "#2b6cb0", "#c53030"


def draw(results: list[Result], path: Path) -> None:
    figure = Figure(figsize=(9, 0.9 + 0.235 * len(results)), layout="constrained")
    axes = figure.subplots()
    # On a log scale, bars grow from 1x: to the left where a peer wins.
    bars = axes.barh(
        [each.case.name.replace("`", "") for each in results],
        [each.ratio - 1 for each in results],
        left=1,
        color=[WINS if each.ratio >= 1 else LOSES for each in results],
    )
    labels = [f"{each.ratio:.1f}x {each.fastest_peer}" for each in results]
    axes.bar_label(bars, labels, padding=3, fontsize=8)
    ratios = [each.ratio for each in results]
    axes.set_xscale("log")
    axes.set_xlim(1 if min(ratios) >= 1 else min(ratios) / 3, max(ratios) * 2.5)
    ticks = [tick for tick in (1, 2, 5, 10, 20, 50) if tick < max(ratios) * 2.5]
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.minorticks_off()
    axes.set_ylim(len(results) - 0.4, -0.6)
    axes.set_xlabel("Speed over the fastest peer (N = 2**24)")
    axes.tick_params(axis="y", labelsize=8.5, length=0)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
