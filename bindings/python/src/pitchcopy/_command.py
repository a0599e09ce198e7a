"""The entry point `pitchcopy`, which hands the process over to the command inside the package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    # What `pitchcopy run` starts must not inherit what Python changed for itself: it ignores these
    # signals, and in the C locale it sets LC_CTYPE.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    entries = Path("/proc/self/environ").read_bytes().split(b"\0")
    environment = dict(entry.split(b"=", 1) for entry in entries if entry.find(b"=") > 0)
    os.execve(Path(__file__).parent / "bin" / "pitchcopy", sys.argv, environment)
