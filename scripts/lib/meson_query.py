"""Answers the scripts' questions about a Meson build folder."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def records(path: Path) -> list[Record]:
    found: list[Record] = json.loads(path.read_text())
    return found


def outputs(build: Path, wanted: Callable[[Record], bool]) -> list[str]:
    return [
        str(Path(output).resolve().relative_to(build))
        for target in records(build / "meson-info/intro-targets.json")
        if wanted(target)
        for output in target["filename"]
    ]


def installed_targets(build: Path, _: str) -> list[str]:
    return outputs(build, lambda target: target["installed"])


def named_target(build: Path, name: str) -> list[str]:
    return outputs(build, lambda target: target["name"] == name)


def suite_targets(build: Path, suite: str) -> list[str]:
    needed = {
        target
        for test in records(build / "meson-info/intro-tests.json")
        if f"pitchcopy:{suite}" in test["suite"]
        for target in test["depends"]
    }
    return outputs(build, lambda target: target["id"] in needed)


def tally(build: Path, _: str) -> list[str]:
    """The last test run's passes, failures and skips. A case that a program skips counts too."""
    lines = (build / "meson-logs/testlog.json").read_text().splitlines()
    programs = [json.loads(line) for line in lines]
    results = Counter(program["result"] for program in programs)
    # skip_unless, in tests/support, prints one such line for each case.
    skipped_cases = sum(
        line.startswith("skipped: ")
        for program in programs
        if program["result"] != "SKIP"
        for line in program.get("stdout", "").splitlines()
    )
    passed = results["OK"] + results["EXPECTEDFAIL"]
    failed = len(programs) - passed - results["SKIP"]
    return [f"{passed} {failed} {results['SKIP'] + skipped_cases}"]


QUESTIONS = {
    "installed-targets": installed_targets,
    "target": named_target,
    "suite-targets": suite_targets,
    "tally": tally,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", choices=QUESTIONS)
    parser.add_argument("build", type=Path)
    parser.add_argument("name", nargs="?", default="")
    arguments = parser.parse_args()
    answer = QUESTIONS[arguments.question](arguments.build.resolve(), arguments.name)
    if not answer:
        sys.exit(f"error: no {arguments.question} {arguments.name} in {arguments.build}")
    print(*answer, sep="\n")


if __name__ == "__main__":
    main()
