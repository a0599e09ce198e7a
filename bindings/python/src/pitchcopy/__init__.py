"""Checked, fast strided copies between NumPy, PyTorch and CuPy arrays, on the host or a GPU."""

from . import _library  # noqa: F401 (first, since it loads the library)
from ._errors import Error, Status
from ._native import copy, trim
from ._plan import Plan

__all__ = ["Error", "Plan", "Status", "copy", "trim"]
