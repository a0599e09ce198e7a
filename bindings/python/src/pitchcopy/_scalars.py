"""Turns a scalar into the bytes of one element, or refuses a value that the type cannot hold."""

import math
import numbers
import struct
import sys
from typing import Any

from ._protocols import package_of

_STRUCT_CODES = {
    **{f"int{8 << i}": code for i, code in enumerate("bhiq")},
    **{f"uint{8 << i}": code for i, code in enumerate("BHIQ")},
    **{f"float{16 << i}": code for i, code in enumerate("efd")},
    **{f"complex{32 << i}": 2 * code for i, code in enumerate("efd")},
}


def _checked_number(value: Any, name: str, kind: type) -> Any:
    """`value` as one of Python's numbers, which must be of `kind`."""
    # Of NumPy's scalars, its bool and those of ml_dtypes are not among Python's numbers, and its
    # durations pose as integers.
    is_time = getattr(getattr(value, "dtype", None), "kind", None) in ("m", "M")
    number = value.item() if hasattr(value, "item") else value
    if is_time or not isinstance(number, kind):
        raise TypeError(f"dst holds {name}, which cannot hold a {type(value).__name__}")
    return number


def _kind_of(name: str) -> type:
    if "complex" in name or name == "clongdouble":
        return numbers.Complex
    return numbers.Real if "float" in name or name == "longdouble" else numbers.Integral


def _out_of_range(value: Any, name: str) -> OverflowError:
    return OverflowError(f"dst holds {name}, which cannot hold {value}")


def _check_stored(value: Any, stored: Any, name: str, finfo: Any) -> None:
    """Frameworks wrap, clamp or make infinite what is out of range. An integer has no `finfo`."""

    def is_rounded(part: Any, kept: Any) -> bool:
        if math.isfinite(part):
            return math.isfinite(kept) and abs(part) <= float(finfo.max)
        return math.isnan(kept) if math.isnan(part) else bool(part == kept)

    if finfo is None:
        fits = stored == value
    else:
        fits = is_rounded(value.real, stored.real) and is_rounded(value.imag, stored.imag)
    if not fits:
        raise _out_of_range(value, name)


def _pack_by_struct(value: Any, name: str) -> bytes:
    code, value = _STRUCT_CODES[name], _checked_number(value, name, _kind_of(name))
    try:
        return struct.pack("=" + code, *((value.real, value.imag) if len(code) == 2 else (value,)))
    except (struct.error, OverflowError):
        raise _out_of_range(value, name) from None


def _pack_bfloat16(value: Any) -> bytes:
    """The upper half of a float32, rounded to even, as PyTorch makes it. A NaN stays one."""
    value = _checked_number(value, "bfloat16", numbers.Real)
    try:
        (bits,) = struct.unpack("=I", struct.pack("=f", value))
    except (struct.error, OverflowError):
        raise _out_of_range(value, "bfloat16") from None
    upper = (bits if math.isnan(value) else bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    if math.isfinite(value) and upper & 0x7FFF == 0x7F80:
        raise _out_of_range(value, "bfloat16")
    return struct.pack("=H", upper)


def _pack_by_torch(value: Any, name: str, dtype: Any) -> bytes:
    torch, kind = sys.modules["torch"], _kind_of(name)
    value = _checked_number(value, name, kind)
    one = torch.tensor([value], dtype=dtype, device="cpu")
    _check_stored(value, one.item(), name, None if kind is numbers.Integral else torch.finfo(dtype))
    return bytes(one.view(torch.uint8).tolist())


def _pack_by_numpy(value: Any, name: str, dtype: Any) -> bytes:
    numpy = sys.modules["numpy"]
    package = sys.modules["ml_dtypes"] if package_of(dtype.type) == "ml_dtypes" else numpy
    if package is numpy and dtype.kind not in "iufc":
        one = numpy.array(value, dtype)
        if one.ndim != 0:
            raise ValueError(f"value has shape {one.shape}, and a fill takes one element")
        return bytes(one.tobytes())
    kind = _kind_of(dtype.type.__name__)
    value = _checked_number(value, name, kind)
    with numpy.errstate(over="ignore"):
        one = numpy.array(value, dtype)
    finfo = None if kind is numbers.Integral else package.finfo(dtype.type)
    _check_stored(value, one.item(), name, finfo)
    return bytes(one.tobytes())


def pack(value: Any, name: str, dtype: Any) -> bytes:
    """`name` is the element's. `dtype` is NumPy's or PyTorch's, if the array has one."""
    if name in _STRUCT_CODES:
        return _pack_by_struct(value, name)
    if name == "bfloat16":
        return _pack_bfloat16(value)
    if name == "bool":
        if _checked_number(value, name, numbers.Integral) not in (0, 1):
            raise TypeError(f"dst holds bool, which cannot hold {value!r}")
        return bytes([int(value)])
    if type(dtype).__module__ == "torch":
        return _pack_by_torch(value, name, dtype)
    if hasattr(dtype, "hasobject"):
        return _pack_by_numpy(value, name, dtype)
    raise TypeError(f"dst holds {name}: give the value as an array of that type, with no axes")
