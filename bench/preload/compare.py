"""Runs unmodified programs alone and under the preload, and prints their times side by side."""

import argparse
import csv
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from subprocess import PIPE

Case = tuple[str, str]  # its group and name


def times_of(command: list[str], preload: str | None) -> Iterator[tuple[Case, float]]:
    """The program waits for a line after each case, so it runs only while a time is asked for."""
    environment = dict(os.environ)
    if preload is not None:
        environment["LD_PRELOAD"] = f"{preload} {environment.get('LD_PRELOAD', '')}"
    with subprocess.Popen(command, env=environment, stdin=PIPE, stdout=PIPE, text=True) as program:
        assert program.stdin is not None and program.stdout is not None
        for line in program.stdout:
            group, name, time = line.split("\t")
            yield (group, name), float(time)
            print(file=program.stdin, flush=True)
    if program.returncode != 0:
        raise subprocess.CalledProcessError(program.returncode, command)


def write_csv(path: Path, times: dict[str, dict[Case, list[float]]]) -> None:
    """In the columns that ../chart.py and ../tables.py read."""
    query = ["nvidia-smi", "--id=0", "--query-gpu=name", "--format=csv,noheader"]
    device = subprocess.check_output(query, text=True).strip()
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow("suite shape direction contender status median_us device pace".split())
        for contender, cases in times.items():
            for (group, name), rounds in cases.items():
                suite = "preload" if group == "slow" else "preload_unchanged"
                time = statistics.median(rounds)
                writer.writerow([suite, name, "", contender, "ok", time, device, "paced"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preload", type=os.path.abspath, help="libpitchcopy-preload.so")
    parser.add_argument("runtime_copies", type=os.path.abspath, help="the program of that name")
    parser.add_argument("--rounds", type=int, default=1, help="runs of each; the median is shown")
    parser.add_argument("--no-frameworks", action="store_true", help="leave out PyTorch and CuPy")
    parser.add_argument("--csv", type=Path, help="also write the times to this file")
    arguments = parser.parse_args()

    commands = [[arguments.runtime_copies]]
    if not arguments.no_frameworks:
        commands.append([sys.executable, str(Path(__file__).with_name("framework_copies.py"))])
    alone: dict[Case, list[float]] = defaultdict(list)
    preloaded: dict[Case, list[float]] = defaultdict(list)
    for command in commands * arguments.rounds:
        # The two processes take turns case by case, so that the machine's drift hits both alike.
        turns = zip(times_of(command, None), times_of(command, arguments.preload), strict=True)
        for (case, before), (_, after) in turns:
            alone[case].append(before)
            preloaded[case].append(after)

    for group, title in (("slow", "slow copies"), ("alone", "copies that are left alone")):
        print(f"| {title} | alone, us | preloaded, us | times as fast |")
        print("| --- | ---: | ---: | ---: |")
        gains = []
        for case in (case for case in alone if case[0] == group):
            before, after = statistics.median(alone[case]), statistics.median(preloaded[case])
            gains.append(before / after)
            print(f"| {case[1]} | {before:,.0f} | {after:,.0f} | {gains[-1]:.2f} |")
        print(f"\nGeometric mean {statistics.geometric_mean(gains):.2f}, least {min(gains):.2f}.\n")
    if arguments.csv is not None:
        write_csv(arguments.csv, {"alone": alone, "pitchcopy": preloaded})


if __name__ == "__main__":
    main()
