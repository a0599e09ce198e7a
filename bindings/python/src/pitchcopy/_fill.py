"""Fills: copies from one element, repeated along every axis."""

import sys

from . import _native, _scalars
from ._streams import Stream, handle_of
from ._views import is_array, read

# A graph reads its source at each replay, and nothing tells us when the last one has run.
_recorded_values: dict[bytes, bytes] = {}


def _is_scalar(value: object) -> bool:
    numpy_scalar = getattr(sys.modules.get("numpy"), "generic", ())
    return isinstance(value, (bytes, numpy_scalar)) or not is_array(value)


def fill(
    dst: object,
    value: object,
    stream: Stream | None = None,
    blocking: bool = False,
    max_blocks: int = 0,
    max_host_threads: int = 0,
    no_kernels: bool = False,
    *,
    deferred: bool = False,
) -> None:
    """Sets every element of `dst` to `value`. The options and the ordering are those of `copy`.

    `value` is a scalar, or an array of `dst`'s element type with no axes, which may be on a device.
    A float is rounded. A value of another kind, such as 1.5 for an integer, raises TypeError, and
    one out of range OverflowError. Strings, dates and records are converted as NumPy does it.
    """
    handle = None if stream is None else handle_of(stream)
    view = read(dst, handle)
    running_on = handle if handle is not None or view.gpu is None else view.gpu.stream
    if not _is_scalar(value):
        source = read(value, running_on)
        if source.layout[0]:
            raise ValueError(f"value has shape {tuple(source.layout[0])}, and a fill takes ()")
    else:
        packed = _scalars.pack(value, view.element.name, getattr(dst, "dtype", None))
        if running_on is not None and _native.is_capturing(running_on):
            packed = _recorded_values.setdefault(packed, packed)
        source = read(packed)._replace(element=view.element)
    shape = view.layout[0]
    source = source._replace(layout=(shape, (0,) * len(shape), 1))
    options = handle, blocking, max_blocks, max_host_threads, no_kernels, deferred
    _native.copy_views(view, source, options, False)
