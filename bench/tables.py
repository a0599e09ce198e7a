#!/usr/bin/env python3
"""Print Markdown tables from the CSV files of the benchmarks."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from results import BEST_CALL, DIRECTIONS, Case, by_pace, devices, read_cases, select


def table(header: list[str], rows: list[list[str]], text_columns: int = 1) -> str:
    rule = ["---"] * text_columns + ["---:"] * (len(header) - text_columns)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])


def time_text(us: float | None) -> str:
    if us is None:
        return "-"
    return f"{us:.1f}" if us < 100 else f"{us:,.0f}"


def ratio_text(ratio: float | None) -> str:
    if ratio is None:
        return "-"
    return f"{ratio:.2f}x" if ratio < 10 else f"{ratio:.1f}x"


def mean(values: list[float | None]) -> float | None:
    """None unless all are present, since leaving a failure out would flatter."""
    present = [value for value in values if value]
    return geometric_mean(present) if len(present) == len(values) else None


def headline(cases: list[Case]) -> str:
    rows = []
    for direction, title in DIRECTIONS.items():
        shapes = select(cases, "shapes", direction)
        speedups = [case.ratio(BEST_CALL, "pitchcopy") for case in shapes]
        if present := [speedup for speedup in speedups if speedup]:
            against_3d = mean([case.ratio("driver", "pitchcopy") for case in shapes])
            figures = (mean(speedups), min(present), max(present), against_3d)
            rows.append([title, str(len(shapes)), *map(ratio_text, figures)])
    header = ["against the driver's best call", "shapes", "geometric mean", "least", "most"]
    return table([*header, "mean against `cuMemcpy3DAsync`"], rows)


def times(cases: list[Case]) -> str:
    contenders = list(dict.fromkeys(name for case in cases for name in case.times))
    rivals = ("driver", "driver_graph", "hand_kernel", "jax", "torch", "alone")
    rival = next((name for name in rivals if name in contenders), "")
    if "driver_2d" in contenders:
        rival = BEST_CALL
    ratios = [(rival, "pitchcopy")] if rival else []
    ratios += [("pitchcopy", name) for name in ("dense", "other") if name in contenders]
    has_routes = any(case.route for case in cases)
    rows = [
        [case.shape]
        + ([re.split(r"[:,;\n]", case.route)[0]] if has_routes else [])
        + [time_text(case.times.get(name)) for name in contenders]
        + [ratio_text(case.ratio(*pair)) for pair in ratios]
        for case in cases
    ]
    labels = ["shape", "route"] if has_routes else ["shape"]
    return table(labels + contenders + [" / ".join(pair) for pair in ratios], rows, len(labels))


def threads(cases: list[Case]) -> str:
    rows = []
    for direction, title in DIRECTIONS.items():
        shapes = select(cases, "threads", direction)
        for count in ("1", "2", "4", "auto") if shapes else ():
            wall = mean([case.times.get(f"threads_{count}") for case in shapes])
            cpu = mean([case.cpu_times.get(f"threads_{count}") for case in shapes])
            rows.append([title, count, time_text(wall), time_text(cpu)])
    return table(["geometric mean", "threads", "time", "CPU time"], rows)


def sections(cases: list[Case], pace: str) -> Iterator[str]:
    yield f"Median times in microseconds, {pace}, on {devices(cases)}."
    for suite in dict.fromkeys(case.suite for case in cases):
        yield f"## {suite.capitalize()}"
        if suite == "threads":
            yield threads(cases)
            continue
        if suite == "shapes":
            yield headline(cases)
        for direction, title in {**DIRECTIONS, "": ""}.items():
            if chosen := select(cases, suite, direction):
                if title:
                    yield f"### {title}"
                yield times(chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path, nargs="+")
    try:
        cases = read_cases(parser.parse_args().csv)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    groups = by_pace(cases).items()
    print("\n\n".join(text for pace, group in groups for text in sections(group, pace)))


if __name__ == "__main__":
    main()
