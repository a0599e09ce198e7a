"""Checked, fast strided copies between NumPy, PyTorch and CuPy arrays, on the host or a GPU."""

from . import _library  # noqa: F401 (first, since it loads the library)
from ._batches import copy_indexed, copy_many
from ._devices import Device, Info, info, prepare, synchronize
from ._errors import Error, Status
from ._fill import fill
from ._memory import Array, pinned_empty, pitched_empty
from ._native import copy, trim
from ._plan import Plan, explain

__all__ = [
    "Array",
    "Device",
    "Error",
    "Info",
    "Plan",
    "Status",
    "copy",
    "copy_indexed",
    "copy_many",
    "explain",
    "fill",
    "info",
    "pinned_empty",
    "pitched_empty",
    "prepare",
    "synchronize",
    "trim",
]
