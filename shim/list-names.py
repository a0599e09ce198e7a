#!/usr/bin/env python3
"""Prints lists that the mocks take from NVIDIA's headers, as C++ to be included.

list-names.py driver FOLDER FUNCTIONS_INC    a DECLINED line for each function not listed there
list-names.py runtime FOLDER FUNCTIONS_INC   the same for the runtime
list-names.py errors FOLDER                  each of the runtime's errors, with its name
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

DRIVER_HEADERS = [
    f"cuda{part}{kind}.h"
    for part in ("", "GL", "EGL", "VDPAU", "Profiler")
    for kind in ("", "Typedefs")
]
RUNTIME_HEADERS = [
    f"cuda_{part}.h" for part in ("runtime_api", "gl_interop", "egl_interop", "vdpau_interop")
]


def read_headers(folder: Path, names: list[str]) -> str:
    """Those of them that exist, without their comments."""
    paths = [folder / name for name in names]
    text = "".join(path.read_text(errors="replace") for path in paths if path.exists())
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


def version_of(headers: str) -> int:
    return int(re.findall(r"#define CUDA(?:RT)?_VERSION\s+(\d+)", headers)[0])


def listed_names(listing: str, version: int) -> set[str]:
    """The names in a functions.inc, whose only conditions are `#if VERSION >= number`."""
    names: set[str] = set()
    conditions: list[bool] = []
    for line in listing.splitlines():
        if line.startswith("#if"):
            conditions.append(version >= int(line.split(">=")[1]))
        elif line.startswith("#else"):
            conditions[-1] = not conditions[-1]
        elif line.startswith("#endif"):
            conditions.pop()
        elif all(conditions) and (entry := re.match(r"[A-Z_]+\((cu\w+)", line)):
            names |= {entry[1] + suffix for suffix in ["", *re.findall(r" (_pt\w\w)\b", line)]}
    return names


def declared_names(headers: str) -> set[str]:
    """Every form, under its exported name. Macros give the latest forms and their suffixes."""
    names = set(re.findall(r"(?:CUDAAPI|CUDARTAPI|cudaError_t)\s+(cu\w+)\s*\(", headers))
    names |= set(re.findall(r"PFN_(cu[A-Za-z0-9]+)_v\d+", headers))
    names |= set(re.findall(r"#\s*define\s+cu\w+\s+(cu\w+)\s*$", headers, re.MULTILINE))
    for suffix, name in re.findall(r"_API_(PTDS|PTSZ)\((cu\w+)\)", headers):
        names |= {name, f"{name}_{suffix.lower()}"}
    return names - set(re.findall(r"static inline CUresult (cu\w+)", headers))


def unlisted_names(headers: str, listing: str) -> list[str]:
    return sorted(
        declared_names(headers) - listed_names(Path(listing).read_text(), version_of(headers))
    )


def driver_lines(folder: Path, listing: str) -> list[str]:
    headers = read_headers(folder, DRIVER_HEADERS)
    # The types of function pointers carry the version that brought each form, in order.
    versions = defaultdict(set)
    for base, since in re.findall(r"PFN_(cu[A-Za-z0-9]+)_v(\d+)\)", headers):
        versions[base].add(int(since))

    lines = []
    for name in unlisted_names(headers, listing):
        known = sorted(versions[name.split("_")[0]])
        form = re.search(r"_v(\d)", name)
        index = int(form[1]) - 1 if form else 0
        # With no such type, a first form is taken to be old, and any later one to be new.
        since = known[index] if index < len(known) else version_of(headers) if index else 0
        lines.append(f"DECLINED({name}, {since})")
    return lines


def runtime_lines(folder: Path, listing: str) -> list[str]:
    return [
        f"DECLINED({name})"
        for name in unlisted_names(read_headers(folder, RUNTIME_HEADERS), listing)
    ]


def error_lines(folder: Path) -> list[str]:
    types = read_headers(folder, ["driver_types.h"])
    errors = re.findall(r"\b(cudaSuccess|cudaError\w+)\s*=\s*(\d+)", types)
    return [f'{{{code}, "{name}"}},' for name, code in errors]


def main() -> None:
    kind, folder = sys.argv[1], Path(sys.argv[2])
    if kind == "errors":
        lines = error_lines(folder)
    else:
        lines = {"driver": driver_lines, "runtime": runtime_lines}[kind](folder, sys.argv[3])
    print("\n".join(lines))


if __name__ == "__main__":
    main()
