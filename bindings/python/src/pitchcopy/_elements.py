"""One description of each element type, whichever protocol or framework spells it."""

import re
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple, TypeAlias

# An offset and a size, in bytes.
Run: TypeAlias = tuple[int, int]


class Element(NamedTuple):
    """Two arrays hold one type if these are equal."""

    name: str
    size: int
    # For a record with gaps, the bytes of its fields. A gap may be a field of another view.
    runs: tuple[Run, ...] | None = None


class _Field(NamedTuple):
    name: str
    offset: int
    element: Element
    shape: tuple[int, ...]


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
# The struct module's codes, by NumPy's letter for their kind.
_BUFFER_KINDS = {
    code: kind
    for kind, codes in {
        "b": ["?"],
        "i": "bhilqn",
        "u": "cBHILQNP",
        "f": "efdg",
        "c": ["Zf", "Zd", "Zg", "F", "D"],
    }.items()
    for code in codes
}


def _not_plain(described: object) -> TypeError:
    # Copying the bytes of object references or variable-width strings would corrupt the heap.
    return TypeError(f"elements of type {described} are not plain bytes: use numpy.copyto")


@lru_cache(256)
def from_typestr(typestr: str) -> Element:
    match = re.fullmatch(r"([<>|=]?)([biufcmMSUV])(\d+)(?:\[(?:1(?=\D))?(\w+)])?", typestr)
    if match is None:
        raise _not_plain(typestr)
    kind, count = match[2], int(match[3])
    size = 4 * count if kind == "U" else count
    swapped = match[1] not in ("", "|", "=", _NATIVE_ORDER) and size > 1 and kind not in "SV"
    if kind == "b":
        return Element("bool", size)
    if kind not in _KINDS or swapped:
        unit = f"[{match[4]}]" if match[4] else ""
        return Element(f"{match[1] if swapped else ''}{kind}{count}{unit}", size)
    # C's long double is not the 128-bit float of DLPack.
    if (kind == "f" and size > 8) or (kind == "c" and size > 16):
        return Element("longdouble" if kind == "f" else "clongdouble", size)
    return Element(f"{_KINDS[kind]}{8 * size}", size)


def _runs_of(field: _Field) -> Iterator[Run]:
    _, size, runs = field.element
    if runs is None:
        yield field.offset, size * prod(field.shape)
        return
    for i in range(prod(field.shape)):
        yield from ((field.offset + i * size + offset, length) for offset, length in runs)


def _record(fields: list[_Field], size: int) -> Element:
    runs: list[Run] = []
    for start, length in sorted(run for field in fields for run in _runs_of(field) if run[1]):
        if runs and start <= sum(runs[-1]):
            runs[-1] = runs[-1][0], max(runs[-1][1], start + length - runs[-1][0])
        else:
            runs.append((start, length))
    listed = ", ".join(
        f"{name!r}: {element.name}{list(shape) or ''} at {offset}"
        for name, offset, element, shape in fields
    )
    name = f"{{{listed}}} in {size} bytes"
    if not runs:
        return Element(name, 0)
    if sum(runs[-1]) > size:
        raise TypeError(f"the fields of {name} do not fit")
    return Element(name, size, None if runs == [(0, size)] else tuple(runs))


def _from_descr(descr: Iterable[tuple[Any, ...]], size: int | None = None) -> Element:
    fields, offset = [], 0
    for name, described, *rest in descr:
        if isinstance(described, list):
            element = _from_descr(described)
        else:
            # A type with metadata is a pair, and so is a name with a title.
            element = from_typestr(described if isinstance(described, str) else described[0])
        shape = tuple(rest[0]) if rest else ()
        if name or not element.name.startswith("V"):
            fields.append(
                _Field(name if isinstance(name, str) else name[1], offset, element, shape)
            )
        offset += element.size * prod(shape)
    return _record(fields, offset if size is None else size)


def _from_numpy(dtype: Any) -> Element:
    if dtype.hasobject:
        raise _not_plain(dtype)
    # The types of ml_dtypes, such as bfloat16, pose as untyped bytes or as another float.
    if dtype.type.__module__.partition(".")[0] == "ml_dtypes" or dtype.isbuiltin == 2:
        swapped = not dtype.isnative and dtype.itemsize > 1
        return Element(dtype.byteorder * swapped + dtype.type.__name__, dtype.itemsize)
    if dtype.kind != "V" or dtype.names is None:
        return from_typestr(dtype.str)
    fields = [
        _Field(name, dtype.fields[name][1], _from_numpy(dtype[name].base), dtype[name].shape)
        for name in dtype.names
    ]
    return _record(fields, dtype.itemsize)


def _is_torch_dtype(dtype: object) -> bool:
    return type(dtype).__module__ == "torch"


@lru_cache(256)
def _shared(element: Element) -> Element:
    """One object for equal types, which the extension then compares by address alone."""
    return element


@lru_cache(256)
def from_dtype(dtype: Any) -> Element:
    """For a dtype of NumPy or PyTorch. CuPy, JAX and Numba use NumPy's."""
    if not _is_torch_dtype(dtype):
        return _shared(_from_numpy(dtype))
    name = str(dtype).removeprefix("torch.")
    if name.startswith(("qint", "quint")):
        raise TypeError(f"a copy of {name} elements would lose their scale: use int_repr()")
    return _shared(Element(name, dtype.itemsize))


def from_interface(interface: dict[str, Any], array: object) -> Element:
    """The array's `dtype` is asked too: a type string cannot name bfloat16, nor hide a field."""
    typestr = interface["typestr"]
    dtype: Any = getattr(array, "dtype", None)
    if getattr(dtype, "str", None) == typestr and hasattr(dtype, "hasobject"):
        return from_dtype(dtype)
    element = from_typestr(typestr)
    if not element.name.startswith("V"):
        return element
    if getattr(dtype, "hasobject", False):
        raise _not_plain(dtype)
    descr = interface.get("descr") or []
    record = _from_descr(descr, element.size)
    if any(field[0] for field in descr):
        return record
    if _is_torch_dtype(dtype) or hasattr(dtype, "hasobject"):
        named = from_dtype(dtype)
        return named if named.size == element.size else element
    return element if dtype is None else element._replace(name=str(dtype))


@lru_cache(256)
def from_buffer(code: str, size: int) -> Element | None:
    """None for any format but one number's. The size is the buffer's own, as ctypes needs."""
    order = code[:1] if code[:1] in ("@", "=", "<", ">", "!") else ""
    kind = _BUFFER_KINDS.get(code.removeprefix(order))
    order = {"@": "=", "!": ">"}.get(order, order)
    return None if kind is None else from_typestr(f"{order}{kind}{size}")


def from_dlpack(code: int, bits: int, lanes: int) -> Element:
    name = _DLPACK_KINDS[code] + str(bits) if code in _DLPACK_KINDS else _DLPACK_NAMES.get(code)
    if name is None or bits * lanes % 8:
        raise TypeError(
            f"DLPack type {code}, with {lanes} lanes of {bits} bits, is not supported: "
            "copy a view of it as bytes"
        )
    return Element(name if lanes == 1 else f"{name}_x{lanes}", bits * lanes // 8)


def from_name(name: str) -> Element | None:
    """For the names that DLPack has types for, such as "float32" and "bfloat16"."""
    described = to_dlpack(name)
    return None if described is None else from_dlpack(*described)


def to_dlpack(name: str) -> tuple[int, int, int] | None:
    """The type code, the bits and the lanes."""
    if name == "float4_e2m1fn_x2":
        return 17, 4, 2
    for code, known in _DLPACK_NAMES.items():
        if name == known and not name.startswith("float4"):
            return code, 8, 1
    sizes = {0: (8, 16, 32, 64), 1: (8, 16, 32, 64), 2: (16, 32, 64), 4: (16,), 5: (32, 64, 128)}
    for code, kind in _DLPACK_KINDS.items():
        for bits in sizes[code]:
            if name == f"{kind}{bits}":
                return code, bits, 1
    return None


def to_typestr(element: Element) -> str:
    """Untyped bytes, for a type that only its dtype can name."""
    if element.name == "bool":
        return "|b1"
    for kind, name in _KINDS.items():
        if element.name == f"{name}{8 * element.size}" and element.name != "complex32":
            return f"{_NATIVE_ORDER if element.size > 1 else '|'}{kind}{element.size}"
    return f"|V{element.size}"
