"""Arrays of any producer, through the buffer protocol, the two array interfaces and DLPack.

Each function takes the stream on which the copy will run, if that is known yet.
"""

import sys
from contextlib import suppress
from typing import Any

from . import _elements, _native
from ._description import Gpu, View, layout_of

LEGACY_STREAM = 1
DLPACK_HOST = (1, 3)  # pageable, pinned
DLPACK_GPU = (2, 13)  # device, managed
# Their arrays must never change, which an unversioned DLPack capsule has no way to say.
_IMMUTABLE_PACKAGES = ("jax", "jaxlib", "tensorflow", "pyarrow")


def package_of(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


def from_interface(array: object, interface: dict[str, Any], gpu: Gpu | None = None) -> View:
    if interface.get("mask") is not None:
        raise TypeError("an array has a mask, which a copy would drop: copy data and mask apart")
    element = _elements.from_interface(interface, array)
    layout = layout_of(tuple(interface["shape"]), interface.get("strides"), 1, element.size)
    data = interface.get("data")
    if isinstance(data, tuple | list):
        # The bytes may belong to the dictionary.
        return View((array, interface), element, layout, (data[0] or 0, 0, None), not data[1], gpu)
    buffer = memoryview(array if data is None else data)  # type: ignore[arg-type]
    if not buffer.contiguous:
        raise ValueError("the buffer behind an array interface is not contiguous")
    memory = _native.buffer_address(buffer), interface.get("offset", 0), buffer.nbytes
    return View(buffer, element, layout, memory, not buffer.readonly, gpu)


def _export(array: Any, stream: int | None) -> object:
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
    except TypeError:
        return array.__dlpack__(stream=stream)


def _is_immutable(array: Any) -> bool:
    producer = getattr(array.__dlpack__, "__self__", array)
    return any(package_of(type(each)) in _IMMUTABLE_PACKAGES for each in (array, producer))


def read_dlpack(array: Any, stream: int | None) -> View:
    kind, device = array.__dlpack_device__()
    if kind in DLPACK_HOST:
        capsule, gpu = _export(array, None), None
    elif kind not in DLPACK_GPU:
        raise TypeError(f"an array is on DLPack device type {kind}, not in host or CUDA memory")
    elif stream and _native.is_capturing(stream):
        # A graph cannot wait for work from before its capture. -1 asks for no ordering.
        capsule, gpu = _export(array, -1), Gpu(device, None)
    else:
        # The producer makes this stream wait for its own work.
        stream = stream or LEGACY_STREAM
        capsule, gpu = _export(array, stream), Gpu(device, stream)
    address, described, shape, strides, writable = _native.dlpack_fields(capsule)
    element = _elements.from_dlpack(*described)
    layout = layout_of(shape, strides, element.size, element.size)
    writable = writable and not _is_immutable(array)
    return View(capsule, element, layout, (address, 0, None), writable, gpu)


def _from_cuda_interface(array: Any, interface: dict[str, Any], stream: int | None) -> View:
    # Before version 3 the interface had no stream, and meant the legacy default one.
    gpu = Gpu(None, interface.get("stream", 0), False, hasattr(array, "__array_interface__"))
    view = from_interface(array, interface, gpu)
    if interface.get("stream") is None and hasattr(array, "__dlpack__"):
        # JAX, for one, names no stream here although it is still computing. DLPack orders that.
        # If its DLPack fails, as for a type that it lacks, the interface is all there is to go by.
        with suppress(Exception):
            ordered = read_dlpack(array, stream)
            return view._replace(
                keeper=(view.keeper, ordered.keeper),
                writable=view.writable and ordered.writable,
                gpu=gpu._replace(stream=ordered.gpu.stream) if ordered.gpu else gpu,
            )
    return view


def _from_buffer(buffer: memoryview, element: _elements.Element) -> View:
    layout = buffer.shape or (), buffer.strides or (), 1
    memory = _native.buffer_address(buffer), 0, None
    return View(buffer, element, layout, memory, not buffer.readonly)


def _read_buffer(array: Any) -> View | None:
    try:
        buffer = memoryview(array)
    except (TypeError, ValueError, BufferError):
        return None
    element = _elements.from_buffer(buffer.format, buffer.itemsize)
    return None if element is None else _from_buffer(buffer, element)


def _read_buffer_by_numpy(buffer: memoryview) -> View:
    """For records and strings. A format may misplace fields, so a dtype behind it comes first."""
    dtype: Any = getattr(buffer.obj, "dtype", None)
    if getattr(dtype, "itemsize", None) != buffer.itemsize:
        try:
            dtype = sys.modules["numpy"].asarray(buffer).dtype
        except (RuntimeError, ValueError) as error:
            raise TypeError(f"a buffer's format {buffer.format} cannot be read: {error}") from None
    return _from_buffer(buffer, _elements.from_dtype(dtype))


def _interface(array: object, name: str) -> Any:
    try:
        return getattr(array, name, None)
    except Exception:
        # An interface has no way to name some element types, and producers raise what they like.
        if hasattr(array, "__dlpack__"):
            return None
        raise


def has_buffer(array: Any) -> bool:
    try:
        memoryview(array).release()
    except TypeError:
        return False
    except (ValueError, BufferError):
        pass
    return True


def read_any(array: Any, stream: int | None) -> View:
    """The CUDA interface comes first, since a buffer or a host interface names no stream."""
    if (interface := _interface(array, "__cuda_array_interface__")) is not None:
        return _from_cuda_interface(array, interface, stream)
    if (view := _read_buffer(array)) is not None:
        return view
    if (interface := _interface(array, "__array_interface__")) is not None:
        return from_interface(array, interface)
    if hasattr(array, "__dlpack__"):
        return read_dlpack(array, stream)
    if "numpy" in sys.modules and has_buffer(array):
        return _read_buffer_by_numpy(memoryview(array))
    raise TypeError(
        f"a {type(array).__name__} is no array: it offers neither DLPack, an array interface "
        "nor a buffer of numbers"
    )
