"""The library's refusals and failures."""

from contextlib import suppress
from enum import IntEnum


class Status(IntEnum):
    """The PC_ERR_ codes of pitchcopy.h. Only DRIVER and INTERNAL leave a copy partly done."""

    INVALID_VALUE = 1
    OUT_OF_BOUNDS = 2
    OVERLAP = 3
    NOT_SUPPORTED = 4
    NO_DRIVER = 5
    NO_DEVICE = 6
    OUT_OF_MEMORY = 7
    DRIVER = 8
    INTERNAL = 9


class Error(RuntimeError):
    """A pc_error. `index` and `other_index` number a plan's or a list's copies, or indices."""

    def __init__(
        self,
        message: str,
        status: int,
        driver_code: int = 0,
        index: int | None = None,
        other_index: int | None = None,
    ) -> None:
        super().__init__(message, status, driver_code, index, other_index)
        # A later library may have codes that this package lacks.
        with suppress(ValueError):
            status = Status(status)
        self.status = status
        self.driver_code = driver_code
        self.index = index
        self.other_index = other_index

    def __str__(self) -> str:
        return str(self.args[0])


def name_item(error: BaseException, name: str) -> None:
    """Says which of a call's many arrays an exception is about."""
    if error.args and isinstance(error.args[0], str):
        error.args = (f"{name}: {error.args[0]}", *error.args[1:])
    else:
        error.add_note(f"while reading {name}")
