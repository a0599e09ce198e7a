"""Reading the CSV files of the benchmarks, which have a line for each case and contender."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

DIRECTIONS = {
    "d2d": "Device to device",
    "h2d_pinned": "Pinned to device",
    "d2h_pinned": "Device to pinned",
    "h2d_pageable": "Pageable to device",
    "d2h_pageable": "Device to pageable",
    "h2h": "Host to host",
}
COLUMNS = ("suite", "shape", "direction", "contender", "status", "median_us", "device")
DRIVER_CALLS = ("driver", "driver_2d", "driver_flat")
BEST_CALL = "best call"


@dataclass
class Case:
    """One shape in one direction. A contender that failed or was skipped has no time."""

    suite: str
    shape: str
    direction: str
    device: str
    pace: str = "paced"
    route: str = ""
    times: dict[str, float | None] = field(default_factory=dict)
    cpu_times: dict[str, float] = field(default_factory=dict)

    def time(self, contender: str) -> float | None:
        """BEST_CALL is the quickest of the driver's calls, and has no time if one failed."""
        if contender != BEST_CALL:
            return self.times.get(contender)
        calls = [self.times[name] for name in DRIVER_CALLS if name in self.times]
        return min(filter(None, calls)) if calls and all(calls) else None

    def ratio(self, over: str, under: str) -> float | None:
        top, bottom = self.time(over), self.time(under)
        return top / bottom if top and bottom else None


def read_cases(paths: Iterable[Path]) -> list[Case]:
    """A later file's result replaces an earlier one's. Raises OSError or ValueError."""
    cases: dict[tuple[str, str, str, str], Case] = {}
    for path in paths:
        with path.open(newline="") as file:
            reader = csv.DictReader(file, restval="")
            missing = [name for name in COLUMNS if name not in (reader.fieldnames or [])]
            if missing:
                raise ValueError(f"{path} is no benchmark's CSV: it lacks {', '.join(missing)}")
            for row in reader:
                pace = row.get("pace") or "back to back"
                key = (row["suite"], row["shape"], row["direction"], pace)
                case = cases.setdefault(key, Case(*key[:3], row["device"], pace))
                timed = row["status"] == "ok"
                case.times[row["contender"]] = float(row["median_us"]) if timed else None
                if timed and row.get("cpu_us"):
                    case.cpu_times[row["contender"]] = float(row["cpu_us"])
                case.route = row.get("route") or case.route
    if not cases:
        raise ValueError("there are no results")
    return list(cases.values())


def select(cases: Iterable[Case], suite: str, direction: str) -> list[Case]:
    return [case for case in cases if (case.suite, case.direction) == (suite, direction)]


def by_pace(cases: Iterable[Case]) -> dict[str, list[Case]]:
    groups: dict[str, list[Case]] = {}
    for case in cases:
        groups.setdefault(case.pace, []).append(case)
    return groups


def devices(cases: Iterable[Case]) -> str:
    return "; ".join(dict.fromkeys(case.device for case in cases))
