"""Prints the translation units that cover the files given, and writes their compile commands.

Usage: tidy_units.py UNITY_BUILD OUTPUT_FOLDER FILE...
"""

import json
import re
import shlex
import sys
from pathlib import Path


def members(source: Path) -> list[Path]:
    if "-unity" not in source.name:
        return [source.resolve()]
    return [Path(name).resolve() for name in re.findall(r"#include<(.*)>", source.read_text())]


def main() -> None:
    build, output, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    left = set(files)
    commands = []
    units = []
    for number, entry in enumerate(json.loads((build / "compile_commands.json").read_text())):
        if entry["file"].lower().endswith(".f90"):
            continue
        sources = members(build / entry["file"])
        mine = [source for source in sources if source in left]
        left -= set(mine)
        unit = sources[0]
        if len(mine) > 1:
            # Only under this name does the static analyser follow paths in included sources.
            unit = output / f"UnifiedSource{number}{mine[0].suffix}"
            unit.write_text("".join(f'#include "{source}" // NOLINT\n' for source in mine))
        elif mine:
            unit = mine[0]
        if mine:
            units.append((sum(source.stat().st_size for source in mine), unit))
        command = entry["command"].replace(entry["file"], str(unit))
        commands.append({"directory": str(build), "file": str(unit), "command": command})
    # With no command, a C++ file might borrow a C file's, and so be read as an older standard.
    for source in (source for source in left if source.suffix == ".cpp"):
        command = shlex.join(["clang++", "-std=c++20", "-c", str(source)])
        commands.append({"directory": str(build), "file": str(source), "command": command})
    first_for_each = {entry["file"]: entry for entry in reversed(commands)}
    (output / "compile_commands.json").write_text(json.dumps(list(first_for_each.values())))
    # The largest first, so that the processors finish together.
    print(*(unit for _, unit in sorted(units, reverse=True)), *sorted(left), sep="\n")


if __name__ == "__main__":
    main()
