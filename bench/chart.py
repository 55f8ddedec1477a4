"""The ratios as a bar chart, with a panel for each group of cases."""

from pathlib import Path

from matplotlib.figure import Figure

from .race import Race

PEER, NUMBA = "#2b6cb0", "#dd8a2e"


def draw(groups: dict[str, list[Race]], path: Path) -> None:
    heights = [sum(1.5 if each.loop_ratio else 1 for each in races) for races in groups.values()]
    figure = Figure(figsize=(9.5, 0.6 + 0.4 * len(groups) + 0.25 * sum(heights)))
    figure.set_layout_engine("constrained")
    panels = figure.subplots(len(groups), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    ratios = []
    for axes, (title, races) in zip(panels, groups.items(), strict=True):
        for place, race in enumerate(races):
            bars = [(float(place), 0.8, race.ratio, race.peer, PEER)]
            if race.loop_ratio:
                bars = [
                    (place - 0.22, 0.42, race.ratio, race.peer, PEER),
                    (place + 0.22, 0.42, race.loop_ratio, "numba", NUMBA),
                ]
            for y, height, ratio, name, color in bars:
                # On a log scale, bars grow from 1x: to the left where ndsift is slower.
                axes.barh(y, ratio - 1, height, left=1, color=color)
                axes.text(max(ratio, 1) * 1.03, y, f"{ratio:.1f}x {name}", va="center", size=8.5)
                ratios.append(ratio)
        axes.set_title(title, loc="left", size=10, weight="bold")
        axes.set_yticks(range(len(races)), [each.name.replace("`", "") for each in races])
        axes.set_ylim(len(races) - 0.4, -0.6)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.tick_params(axis="y", labelsize=9.5, length=0)
        axes.spines[["top", "right", "left"]].set_visible(False)
    lowest, highest = min(1, min(ratios) / 1.1), max(ratios) * 3
    ticks = [tick for tick in (0.2, 0.5, 1, 2, 5, 10, 20, 50) if lowest <= tick < highest]
    axes.set_xscale("log")
    axes.set_xlim(lowest, highest)
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    for each in panels:
        each.minorticks_off()
    axes.set_xlabel("Speed of ndsift over the fastest library (blue) and a numba loop (orange)")
    figure.savefig(path, dpi=110)
