"""Importing this loads libpitchcopy and the extension, or raises an ImportError that says why not.

A process holds one copy of the library. The loader knows it by its name, so one that is already
there, as under `pitchcopy run`, is used in place of the package's own.
"""

import ctypes
import importlib
import os
from pathlib import Path

NAME = "libpitchcopy.so.1"
# Absent from a package that was built against the system's library.
BUNDLED = Path(__file__).parent / "lib" / NAME


def is_loaded() -> bool:
    try:
        ctypes.CDLL(NAME, mode=os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


def load() -> None:
    # Left to the extension's run path, an older library on LD_LIBRARY_PATH would come first.
    if BUNDLED.exists() and not is_loaded():
        try:
            ctypes.CDLL(str(BUNDLED))
        except OSError as error:
            raise ImportError(f"cannot load pitchcopy's library: {error}") from error
    try:
        importlib.import_module("._native", __package__)
    except ImportError as error:
        # Each release's new functions have a symbol version of this form, which the loader checks.
        if "PITCHCOPY_" not in str(error):
            raise
        raise ImportError(
            "the libpitchcopy in this process is too old for the pitchcopy package. Upgrade it, "
            f"or keep it from being loaded first. The loader says: {error}"
        ) from None


load()
