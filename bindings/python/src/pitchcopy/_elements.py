"""One name for each element type, whichever protocol describes it."""

import re
import struct
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any, TypeAlias

# The name, and the size in bytes.
Element: TypeAlias = tuple[str, int]

_NATIVE_ORDER = "<" if sys.byteorder == "little" else ">"
_KINDS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}
_DLPACK_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
_DLPACK_NAMES = {
    6: "bool",
    7: "float8_e3m4",
    8: "float8_e4m3",
    9: "float8_e4m3b11fnuz",
    10: "float8_e4m3fn",
    11: "float8_e4m3fnuz",
    12: "float8_e5m2",
    13: "float8_e5m2fnuz",
    14: "float8_e8m0fnu",
    17: "float4_e2m1fn",
}


def _buffer_formats() -> Iterator[tuple[str, Element]]:
    for prefix in ("", "@", "=", _NATIVE_ORDER):
        yield prefix + "?", ("bool", 1)
        yield prefix + "Zf", ("complex64", 8)
        yield prefix + "Zd", ("complex128", 16)
        for kind, codes in (("int", "bhilq"), ("uint", "cBHILQ"), ("float", "efd")):
            for code in codes:
                size = struct.calcsize(prefix + code)
                yield prefix + code, (f"{kind}{8 * size}", size)


BUFFER_FORMATS = dict(_buffer_formats())


@cache
def _from_typestr(typestr: str) -> Element:
    # Copying the bytes of object references or variable-width strings would corrupt the heap.
    match = re.fullmatch(r"([<>|=])([biufcmMSUV])(\d+)(\[\w+])?", typestr)
    if match is None:
        raise TypeError(f"elements of type {typestr} are not plain bytes")
    order, kind, size = match[1], match[2], int(match[3])
    if kind == "b":
        return "bool", size
    if kind in _KINDS and order in ("|", "=", _NATIVE_ORDER):
        return f"{_KINDS[kind]}{8 * size}", size
    return typestr, 4 * size if kind == "U" else size


def _check_fields(fields: list[tuple[Any, ...]]) -> None:
    for _, described, *_ in fields:
        if isinstance(described, list):
            _check_fields(described)
        else:
            # A type with metadata is a pair.
            _from_typestr(described if isinstance(described, str) else described[0])


def from_interface(interface: dict[str, Any], array: object) -> Element:
    typestr = interface["typestr"]
    name, size = element = _from_typestr(typestr)
    if typestr[1] != "V":
        return element
    dtype = getattr(array, "dtype", None)
    # `descr` hides fields that overlap or are out of order.
    if getattr(dtype, "hasobject", False):
        raise TypeError(f"elements of type {dtype} are not plain bytes")
    fields = interface.get("descr") or []
    _check_fields(fields)
    if any(field[0] for field in fields):
        return str(fields), size
    # To the interfaces, bfloat16 and its like are untyped bytes.
    return str(name if dtype is None else dtype), size


def from_dlpack(code: int, bits: int, lanes: int) -> Element:
    name = _DLPACK_KINDS[code] + str(bits) if code in _DLPACK_KINDS else _DLPACK_NAMES.get(code)
    if name is None or bits * lanes % 8:
        raise TypeError(f"DLPack type {code}, with {lanes} lanes of {bits} bits, is not supported")
    return name if lanes == 1 else f"{name}_x{lanes}", bits * lanes // 8


@cache
def from_torch(dtype: Any) -> Element:
    name = str(dtype).removeprefix("torch.")
    if name.startswith(("qint", "quint")):
        raise TypeError(f"a copy of {name} elements would lose their scale")
    return name, dtype.itemsize
