#!/usr/bin/env python3
"""Draw a chart from the CSV files of the benchmarks. Paced results are drawn, if there are any."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from results import BEST_CALL, DIRECTIONS, Case, by_pace, devices, read_cases, select

FASTER, SLOWER, GREY = "#2a6fb0", "#c8553d", "#666666"
PANELS_ACROSS = 3
TRANSPOSERS = {
    "pitchcopy": ("pitchcopy", FASTER, "o"),
    "jax": ("JAX", "#d98c1f", "^"),
    "torch": ("PyTorch", GREY, "x"),
}
# In a whole job, these contenders are ours or a yardstick, and the others are peers.
NOT_PEERS = ("pitchcopy", "four_blocks", "its_call", "blocking", "dense")


def style(axes: Axes, title: str, grid: str) -> None:
    axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
    (axes.xaxis if grid == "x" else axes.yaxis).grid(color="#e4e4e4")
    axes.set_axisbelow(True)
    axes.tick_params(length=0, labelsize=8)
    for spine in axes.spines.values():
        spine.set_visible(False)


def draw_bars(axes: Axes, rows: list[str], ratios: dict[str, float], span: list[float]) -> None:
    """A bar from 1 to each ratio, on a logarithmic axis that holds every value of `span`."""
    for position, row in enumerate(rows):
        if ratio := ratios.get(row):
            color = FASTER if ratio >= 1 else SLOWER
            axes.barh(position, ratio - 1, left=1, height=0.7, color=color)
            label = f"{ratio:.{2 if ratio < 2 else 1 if ratio < 10 else 0}f}"
            axes.annotate(
                label,
                (max(ratio, 1), position),
                (3, 0),
                textcoords="offset points",
                va="center",
                fontsize=8,
            )
    low, high = min(*span, 1) / 1.2, max(*span, 1) ** 1.12 * 1.2
    steps = (0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000) if high > 8 else (0.25, 0.5, 1, 2, 4, 8)
    ticks = [tick for tick in steps if low <= tick <= high]
    axes.axvline(1, color=GREY, linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xlim(low, high)
    axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_yticks(range(len(rows)), rows)
    axes.set_ylim(len(rows) - 0.4, -0.6)


def speedups(cases: list[Case]) -> dict[str, float]:
    return {case.shape: ratio for case in cases if (ratio := case.ratio(BEST_CALL, "pitchcopy"))}


def against_driver(rival: str, cases: list[Case]) -> Figure:
    """A panel for each direction."""
    panels = {
        title: ratios
        for direction, title in DIRECTIONS.items()
        if (ratios := speedups(select(cases, cases[0].suite, direction)))
    }
    if not panels:
        raise ValueError("there are no results of pitchcopy beside the driver")
    shapes = list(dict.fromkeys(shape for ratios in panels.values() for shape in ratios))
    span = [ratio for ratios in panels.values() for ratio in ratios.values()]
    across = min(len(panels), PANELS_ACROSS)
    down = -(-len(panels) // across)
    figure = Figure(figsize=(10, 0.7 + down * (0.7 + 0.18 * len(shapes))), layout="constrained")
    for index, (title, ratios) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, index + 1)
        draw_bars(axes, shapes, ratios, span)
        style(axes, f"{title}: {geometric_mean(ratios.values()):.1f}x", "x")
        axes.tick_params(labelleft=index % across == 0)
    figure.suptitle(f"How many times as fast as {rival}, {cases[0].pace}, with each geometric mean")
    return figure


def against_best_peer(title: str, in_full: bool, cases: list[Case]) -> Figure:
    """A bar for each job. One with no peer is set against the dense copy.

    A label in full also names the direction and the peer.
    """
    ratios = {}
    for case in cases:
        peers = {name: us for name, us in case.times.items() if us and name not in NOT_PEERS}
        peer = min(peers, key=peers.__getitem__, default="dense")
        if ratio := case.ratio(peer, "pitchcopy"):
            direction = DIRECTIONS.get(case.direction, "").lower()
            label = f"{case.shape}, {direction}, against {peer}" if in_full else case.shape
            ratios[label] = ratio
    if not ratios:
        raise ValueError("there are no results of pitchcopy beside a peer")
    figure = Figure(figsize=(10, 1.1 + 0.22 * len(ratios)), layout="constrained")
    axes = figure.add_subplot()
    draw_bars(axes, list(ratios), ratios, list(ratios.values()))
    style(axes, "", "x")
    figure.suptitle(f"{title}, {cases[0].pace}")
    return figure


def shares_of_dense(cases: list[Case]) -> Figure:
    """A panel for each suite and direction, with its cases in the order of pitchcopy's share."""
    suites = list(dict.fromkeys(case.suite for case in cases))
    directions = list(dict.fromkeys(case.direction for case in cases))
    figure = Figure(figsize=(10, 0.7 + 3 * len(directions)), layout="constrained")
    grid = figure.subplots(len(directions), len(suites), sharey=True, squeeze=False)
    for row, direction in zip(grid, directions, strict=True):
        for axes, suite in zip(row, suites, strict=True):
            panel = select(cases, suite, direction)
            panel.sort(key=lambda case: case.ratio("dense", "pitchcopy") or 0)
            for name, (label, color, marker) in TRANSPOSERS.items():
                shares = {i: r for i, case in enumerate(panel) if (r := case.ratio("dense", name))}
                if shares:
                    mean, worst = geometric_mean(shares.values()), min(shares.values())
                    text = f"{label} {mean:.2f}, {worst:.2f}"
                    look = {"s": 12, "color": color, "marker": marker, "label": text}
                    axes.scatter(list(shares), list(shares.values()), **look)
            axes.axhline(1, color=GREY, linewidth=0.8)
            axes.set_xticks([])
            style(axes, f"{DIRECTIONS[direction]}: {len(panel)} {suite}", "y")
            if panel:
                below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0)}
                axes.legend(ncols=3, fontsize=8, frameon=False, handletextpad=0, **below)
    grid[0][0].set_ylim(bottom=0)
    figure.suptitle(
        f"Permutations: share of a dense copy's speed, {cases[0].pace}, "
        "with each geometric mean and worst"
    )
    return figure


# Each chart's suites in the CSV files, and what draws them.
CHARTS: dict[str, tuple[tuple[str, ...], Callable[[list[Case]], Figure]]] = {
    "shapes": (("shapes",), partial(against_driver, "the driver's best call")),
    "batches": (("batches",), partial(against_driver, "a loop of cuMemcpy3DAsync")),
    "permutations": (("published", "random"), shares_of_dense),
    "jobs": (
        ("python_batches",),
        partial(against_best_peer, "Whole jobs: how many times as fast as the best peer", True),
    ),
    "preload": (
        ("preload", "preload_unchanged"),
        partial(against_best_peer, "How many times as fast under pitchcopy run", False),
    ),
}


def draw(cases: list[Case], chart: str) -> Figure:
    suites, drawing = CHARTS[chart]
    groups = by_pace(case for case in cases if case.suite in suites)
    if not groups:
        raise ValueError(f"there are no results of suite {' or '.join(suites)}")
    chosen = groups.get("paced") or next(iter(groups.values()))
    figure = drawing(chosen)
    figure.supxlabel(devices(chosen), fontsize=8, color=GREY)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True, help="an .svg or .png file")
    parser.add_argument("--suite", choices=CHARTS, default="shapes")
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
