#!/usr/bin/env python3
"""Prints a DECLINED line for each driver function that the headers name and the mock does not list.

Usage: list-declined.py FUNCTIONS_INC INCLUDE_FOLDER
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

HEADERS = ["cuda", "cudaGL", "cudaEGL", "cudaVDPAU", "cudaProfiler"]
FORM = re.compile(r"(cu[A-Za-z0-9]+)(?:_v(\d))?(_pt(?:ds|sz))?")


def listed_names(listing: str, version: int) -> set[str]:
    """The names in functions.inc, whose only conditions are on CUDA_VERSION."""
    names: set[str] = set()
    active = True
    for line in listing.splitlines():
        if condition := re.match(r"#if CUDA_VERSION >= (\d+)", line):
            active = version >= int(condition[1])
        elif line.startswith(("#else", "#endif")):
            active = not active or line.startswith("#endif")
        elif active and (entry := re.match(r"[A-Z]+\((cu\w+),.*?(_pt\w\w)?\)", line)):
            names |= {entry[1], entry[1] + (entry[2] or "")}
    return names


def declared_names(headers: str) -> set[str]:
    """Every form, under its exported name. A macro gives the latest form and its suffix."""
    names = set(re.findall(r"CUDAAPI\s+(cu\w+)\s*\(", headers))
    names |= set(re.findall(r"PFN_(cu[A-Za-z0-9]+)_v\d+", headers))
    names |= set(re.findall(r"#\s*define\s+cu\w+\s+(cu\w+)\s*$", headers, re.MULTILINE))
    for suffix, name in re.findall(r"__CUDA_API_(PTDS|PTSZ)\((cu\w+)\)", headers):
        names |= {name, f"{name}_{suffix.lower()}"}
    names -= set(re.findall(r"static inline CUresult (cu\w+)", headers))
    return {name for name in names if FORM.fullmatch(name)}


def main() -> None:
    listing, folder = Path(sys.argv[1]), Path(sys.argv[2])
    paths = [folder / f"{name}{kind}.h" for name in HEADERS for kind in ("", "Typedefs")]
    headers = "".join(path.read_text(errors="replace") for path in paths if path.exists())
    headers = re.sub(r"/\*.*?\*/", "", headers, flags=re.DOTALL)
    version = int(re.findall(r"#define CUDA_VERSION (\d+)", headers)[0])

    # The types of function pointers carry the version that brought each form, in order.
    versions = defaultdict(set)
    for base, since in re.findall(r"PFN_(cu[A-Za-z0-9]+)_v(\d+)\)", headers):
        versions[base].add(int(since))

    for name in sorted(declared_names(headers) - listed_names(listing.read_text(), version)):
        base, number, _ = FORM.findall(name)[0]
        known = sorted(versions[base])
        index = int(number or 1) - 1
        # With no such type, a first form is taken to be old, and any later one to be new.
        since = known[index] if index < len(known) else version if index else 0
        print(f"DECLINED({name}, {since})")


if __name__ == "__main__":
    main()
