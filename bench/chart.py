#!/usr/bin/env python3
"""Draw each shape's speed beside the driver's, from the CSV files of `pitchcopy bench`."""

from __future__ import annotations

import argparse
from pathlib import Path
from statistics import geometric_mean

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from results import BEST_CALL, DIRECTIONS, Case, by_pace, devices, read_cases, select

FASTER, SLOWER, GREY = "#2a6fb0", "#c8553d", "#666666"
PANELS_ACROSS = 3


def speedups(cases: list[Case]) -> dict[str, float]:
    ratios = {case.shape: case.ratio(BEST_CALL, "pitchcopy") for case in cases}
    return {shape: ratio for shape, ratio in ratios.items() if ratio}


def draw_panel(axes: Axes, title: str, shapes: list[str], ratios: dict[str, float]) -> None:
    for row, shape in enumerate(shapes):
        if ratio := ratios.get(shape):
            axes.barh(row, ratio - 1, left=1, height=0.7, color=FASTER if ratio >= 1 else SLOWER)
            label = f"{ratio:.{2 if ratio < 2 else 1 if ratio < 10 else 0}f}"
            axes.text(max(ratio, 1) * 1.1, row, label, va="center", fontsize=8)
    axes.axvline(1, color=GREY, linewidth=0.8)
    mean = geometric_mean(ratios.values())
    axes.set_title(f"{title}: {mean:.1f}x", loc="left", fontsize=10, fontweight="bold")
    axes.grid(axis="x", color="#e4e4e4")
    axes.set_axisbelow(True)
    axes.tick_params(length=0, labelsize=8, labelbottom=True)
    for spine in axes.spines.values():
        spine.set_visible(False)


def draw(cases: list[Case], suite: str) -> Figure:
    groups = by_pace(cases)
    pace = "paced" if "paced" in groups else cases[0].pace
    panels = {
        title: ratios
        for direction, title in DIRECTIONS.items()
        if (ratios := speedups(select(groups[pace], suite, direction)))
    }
    if not panels:
        raise ValueError(f"there are no results of pitchcopy beside the driver in suite {suite}")
    shapes = list(dict.fromkeys(shape for ratios in panels.values() for shape in ratios))
    values = [ratio for ratios in panels.values() for ratio in ratios.values()]
    low, high = min(*values, 1) / 1.2, max(*values, 1) * 2.5
    ticks = [tick for tick in (0.1, 1, 3, 10, 30, 100, 300, 1000) if low <= tick <= high]

    across = min(len(panels), PANELS_ACROSS)
    down = -(-len(panels) // across)
    figure = Figure(figsize=(10, 0.7 + down * (0.7 + 0.18 * len(shapes))), layout="constrained")
    for index, (title, ratios) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, index + 1)
        draw_panel(axes, title, shapes, ratios)
        axes.set_xscale("log")
        axes.set_xlim(low, high)
        axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_yticks(range(len(shapes)), shapes)
        axes.set_ylim(len(shapes) - 0.4, -0.6)
        axes.tick_params(labelleft=index % across == 0)
    rival = "the driver's best call" if suite == "shapes" else "a loop of cuMemcpy3DAsync"
    figure.suptitle(f"How many times as fast as {rival}, {pace}, with each geometric mean")
    figure.supxlabel(devices(cases), fontsize=8, color=GREY)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True, help="an .svg or .png file")
    parser.add_argument("--suite", choices=("shapes", "batches"), default="shapes")
    arguments = parser.parse_args()
    # With fixed identifiers and no date, the same results give the same file.
    matplotlib.rcParams["svg.hashsalt"] = "pitchcopy"
    try:
        figure = draw(read_cases(arguments.csv), arguments.suite)
        figure.savefig(arguments.output, dpi=130, metadata={"Date": None})
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
