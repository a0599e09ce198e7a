"""Fills: copies from one element, repeated along every axis."""

import numbers
import struct
import sys
from typing import Any

from . import _native
from ._description import View
from ._streams import Stream, handle_of
from ._views import is_array, read

_STRUCT_CODES = {
    **{f"int{8 << i}": code for i, code in enumerate("bhiq")},
    **{f"uint{8 << i}": code for i, code in enumerate("BHIQ")},
    **{f"float{16 << i}": code for i, code in enumerate("efd")},
    **{f"complex{32 << i}": 2 * code for i, code in enumerate("efd")},
}

# A graph reads its source at each replay, and nothing tells us when the last one has run.
_recorded_values: dict[bytes, bytes] = {}


def _pack_number(value: Any, name: str) -> bytes:
    code = _STRUCT_CODES[name]
    kind: Any = numbers.Integral if "int" in name else numbers.Real
    if not issubclass(type(value), numbers.Complex if len(code) == 2 else kind):
        raise TypeError(f"dst holds {name}, which cannot hold a {type(value).__name__}")
    try:
        return struct.pack("=" + code, *((value.real, value.imag) if len(code) == 2 else (value,)))
    except (struct.error, OverflowError):
        raise OverflowError(f"dst holds {name}, which cannot hold {value}") from None


def _pack(value: Any, dst: Any, view: View) -> bytes:
    name = view.element.name
    # Of NumPy's scalars, its bool and those of ml_dtypes are not among Python's numbers.
    if name in ("bool", *_STRUCT_CODES) and hasattr(value, "item"):
        value = value.item()
    if name in _STRUCT_CODES:
        return _pack_number(value, name)
    if name == "bool":
        if not isinstance(value, numbers.Integral) or value not in (0, 1):
            raise TypeError(f"dst holds bool, which cannot hold {value!r}")
        return bytes([int(value)])
    dtype = getattr(dst, "dtype", None)
    if type(dtype).__module__ == "torch":
        torch = sys.modules["torch"]
        return bytes(torch.tensor([value], dtype=dtype, device="cpu").view(torch.uint8).tolist())
    if dtype is not None and hasattr(dtype, "hasobject"):
        if dtype.kind in "iu" and not isinstance(value, numbers.Integral):
            raise TypeError(f"dst holds {name}, which cannot hold a {type(value).__name__}")
        one = sys.modules["numpy"].array(value, dtype)
        if one.ndim != 0:
            raise ValueError(f"value has shape {one.shape}, and a fill takes one element")
        return bytes(one.tobytes())
    if name == "bfloat16":
        # The upper half of a float32, rounded to even, as PyTorch makes it. A NaN stays one.
        (bits,) = struct.unpack("=I", _pack_number(value, "float32"))
        return struct.pack("=H", (bits + (0x7FFF + (bits >> 16 & 1)) * (value == value)) >> 16)
    raise TypeError(f"dst holds {name}: give the value as an array of that type, with no axes")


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
    one out of range OverflowError.
    """
    handle = None if stream is None else handle_of(stream)
    view = read(dst, handle)
    running_on = handle if handle is not None or view.gpu is None else view.gpu.stream
    if not _is_scalar(value):
        source = read(value, running_on)
        if source.layout[0]:
            raise ValueError(f"value has shape {tuple(source.layout[0])}, and a fill takes ()")
    else:
        packed = _pack(value, dst, view)
        if running_on is not None and _native.is_capturing(running_on):
            packed = _recorded_values.setdefault(packed, packed)
        source = read(packed)._replace(element=view.element)
    shape = view.layout[0]
    source = source._replace(layout=(shape, (0,) * len(shape), 1))
    options = handle, blocking, max_blocks, max_host_threads, no_kernels, deferred
    _native.copy_views(view, source, options, False)
