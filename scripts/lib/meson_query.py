"""Answers the scripts' questions about a Meson build folder."""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any


def targets(build: Path) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = json.loads((build / "meson-info/intro-targets.json").read_text())
    return found


def print_outputs(build: Path, chosen: list[dict[str, Any]]) -> None:
    for target in chosen:
        for output in target["filename"]:
            print(Path(output).resolve().relative_to(build))


def print_named_target(build: Path, name: str) -> None:
    chosen = [target for target in targets(build) if target["name"] == name]
    if len(chosen) != 1:
        sys.exit(f"{len(chosen)} targets in {build} are named {name}")
    print_outputs(build, chosen)


def print_tally(build: Path) -> None:
    lines = (build / "meson-logs/testlog.json").read_text().splitlines()
    results = Counter(json.loads(line)["result"] for line in lines)
    passed = results["OK"] + results["EXPECTEDFAIL"]
    print(passed, len(lines) - passed - results["SKIP"], results["SKIP"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", choices=["installed-targets", "target", "tally"])
    parser.add_argument("build", type=Path)
    parser.add_argument("name", nargs="?")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    if arguments.question == "installed-targets":
        print_outputs(build, [target for target in targets(build) if target["installed"]])
    elif arguments.question == "target":
        print_named_target(build, arguments.name)
    else:
        print_tally(build)


if __name__ == "__main__":
    main()
