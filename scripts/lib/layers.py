"""Checks the includes of src/: no two modules or folders need each other, and what should know
nothing of CUDA includes none of its headers."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

DRIVER_FREE = ("core", "threads", "gpu", "backends/host")
INCLUDE = re.compile(r'^#include [<"]([^>"]+)[>"]', re.MULTILINE)

Includes = dict[Path, list[str]]


def module_of(path: Path) -> str:
    """A header and its source file."""
    return str(path.with_suffix(""))


def folder_of(path: Path) -> str:
    """The CUDA back end's folders are layers of their own. Others count with their parent."""
    if path.parts[:2] == ("backends", "cuda"):
        return str(path.parent)
    return "/".join(path.parts[: 2 if path.parts[0] == "backends" else 1])


def find_cycle(includes: Includes, unit_of: Callable[[Path], str]) -> list[str]:
    needs: dict[str, set[str]] = defaultdict(set)
    for path, names in includes.items():
        needs[unit_of(path)] |= {unit_of(Path(name)) for name in names if Path(name) in includes}
        needs[unit_of(path)].discard(unit_of(path))
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        cycle: list[str] = error.args[1]
        return cycle
    return []


def main() -> None:
    root = Path(sys.argv[1])
    includes = {
        path.relative_to(root): INCLUDE.findall(path.read_text())
        for path in sorted(root.rglob("*"))
        if path.suffix in (".c", ".h", ".cpp", ".hpp", ".cu", ".cuh")
    }
    faults = [
        f"{path} includes {name}"
        for path, names in includes.items()
        for name in names
        if folder_of(path) in DRIVER_FREE and name.startswith(("cuda", "backends/cuda/"))
    ]
    for unit_of in (module_of, folder_of):
        if cycle := find_cycle(includes, unit_of):
            faults.append("these include each other: " + ", ".join(cycle[1:]))
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
