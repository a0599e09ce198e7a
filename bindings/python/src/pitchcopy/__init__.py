"""Checked, fast strided copies between NumPy, PyTorch and CuPy arrays, on the host or a GPU."""

from ._copy import copy, trim
from ._errors import Error, Status
from ._plan import Plan

__all__ = ["Error", "Plan", "Status", "copy", "trim"]
