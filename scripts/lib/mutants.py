"""Plants faults in a configured copy of the project, and says which test catches each."""

import json
import os
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

from meson_query import records, suite_targets

SUITES = ("unit", "driver", "robustness")
KERNEL_BODIES = (
    "addressing.hpp",
    "entries.hpp",
    "indexed.hpp",
    "permute.hpp",
    "realigned.hpp",
    "tile.hpp",
    "vectorized.hpp",
)


@dataclass(frozen=True)
class Fault:
    name: str
    file: str
    was: str
    becomes: str
    suspect: str


class Scratch:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.build = root / "build"
        self.targets = sorted(
            {name for suite in SUITES for name in suite_targets(self.build, suite)}
        )
        self.tests: list[str] = [
            test["name"]
            for test in records(self.build / "meson-info/intro-tests.json")
            if any(f"pitchcopy:{suite}" in test["suite"] for suite in SUITES)
            and not test["name"].endswith("without kernels")
        ]

    def write(self, file: str, text: str) -> None:
        path = self.root / file
        before = path.stat()
        path.write_text(text)
        if path.name in KERNEL_BODIES:
            # Only the emulation runs a kernel's body here, so nvcc is not told of the change.
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
            (self.root / "tests/emulation/emulation.cpp").touch()

    def compile(self) -> None:
        jobs = ["-j", os.environ["PC_JOBS"]] if "PC_JOBS" in os.environ else []
        command = ["ninja", *jobs, "-C", str(self.build), *self.targets]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{done.stdout[-4000:]}\nerror: the build failed")

    def first_failure(self, tests: list[str]) -> str | None:
        log = self.build / "meson-logs/testlog.json"
        log.unlink(missing_ok=True)
        command = ["meson", "test", "--no-rebuild", "--maxfail", "1", "-C", str(self.build), *tests]
        subprocess.run(command, capture_output=True, check=False)
        results = [json.loads(line) for line in log.read_text().splitlines()]
        failed = [test["name"] for test in results if test["result"] in ("FAIL", "TIMEOUT")]
        return str(failed[0]).split(" / ")[-1] if failed else None

    def catcher(self, fault: Fault) -> str | None:
        sound = (self.root / fault.file).read_text()
        self.write(fault.file, sound.replace(fault.was, fault.becomes))
        self.compile()
        others = [test for test in self.tests if test != fault.suspect]
        caught_by = self.first_failure([fault.suspect]) or self.first_failure(others)
        self.write(fault.file, sound)
        return caught_by


def main() -> None:
    scratch = Scratch(Path(sys.argv[1]).resolve())
    table = tomllib.loads((scratch.root / "tests/robustness/mutants.toml").read_text())
    faults = [Fault(**entry) for entry in table["fault"]]
    faults = [fault for fault in faults if any(part in fault.name for part in sys.argv[2:] or [""])]
    if not faults:
        sys.exit("error: no fault has such a name")
    for fault in faults:
        if (scratch.root / fault.file).read_text().count(fault.was) != 1:
            sys.exit(f"error: {fault.name}: its text is not in {fault.file} exactly once")
        if fault.suspect not in scratch.tests:
            sys.exit(f"error: {fault.name}: no test is named {fault.suspect}")

    scratch.compile()
    if failure := scratch.first_failure(scratch.tests):
        sys.exit(f"error: {failure} fails with no fault planted")
    survivors = 0
    for fault in faults:
        caught_by = scratch.catcher(fault)
        survivors += caught_by is None
        print(f"{fault.name}: {f'caught by {caught_by}' if caught_by else 'SURVIVED'}", flush=True)
    print(f"{len(faults) - survivors} caught, {survivors} survived")
    sys.exit(survivors != 0)


if __name__ == "__main__":
    main()
