"""Describes any framework's array to the extension. No framework is imported here."""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from . import _elements, _native

# Plain tuples, because building named ones would cost more than the rest of a call.
Shape: TypeAlias = tuple[int, ...]
# The shape, the strides, and the bytes in a stride of 1.
Layout: TypeAlias = tuple[Shape, Shape, int]
# A pointer, the first element's offset from it, and the bytes available from it, if known.
Memory: TypeAlias = tuple[int, int, int | None]
# The device, if known; the stream that work on the array is queued on, if any; and whether the
# array is pooled: its framework would reuse the memory only behind the work on that stream.
Gpu: TypeAlias = tuple[int | None, int | None, bool]
# What keeps the memory alive comes first. The bool says whether it is writable.
View: TypeAlias = tuple[object, _elements.Element, Layout, Memory, bool, Gpu | None]
# Takes an array, and the stream that the caller named.
Reader: TypeAlias = Callable[[Any, int | None], View]

_LEGACY_STREAM = 1
_DLPACK_HOST = (1, 3)  # pageable, pinned
_DLPACK_GPU = (2, 13)  # device, managed
_MOST_TYPES = 256

_cupy_elements: dict[object, _elements.Element] = {}


def _layout(shape: Shape, strides: Shape | None, unit: int, element_size: int) -> Layout:
    if strides is not None:
        return shape, tuple(strides), unit
    dense = [1] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        dense[axis - 1] = dense[axis] * shape[axis]
    return shape, tuple(dense), element_size


def _read_tensor(tensor: Any, _stream: int | None) -> View:
    """PyTorch's `__dlpack__` and array interface tell neither its stream nor its storage."""
    if tensor.requires_grad:
        raise ValueError("a tensor requires grad, which a copy does not record: use detach()")
    dtype = tensor.dtype
    if tensor.is_neg() or (dtype.is_complex and tensor.is_conj()):
        raise ValueError("a tensor is a lazy view: use resolve_conj() and resolve_neg()")
    gpu = None
    if tensor.is_cuda:
        device = tensor.get_device()
        gpu = device, sys.modules["torch"]._C._cuda_getCurrentRawStream(device), True
    elif not tensor.is_cpu:
        raise TypeError(f"a tensor is on {tensor.device}, not in host or CUDA memory")
    element = _elements.from_torch(dtype)
    size = element[1]
    storage = tensor.untyped_storage()
    memory = storage.data_ptr(), tensor.storage_offset() * size, storage.nbytes()
    return storage, element, (tensor.shape, tensor.stride(), size), memory, True, gpu


def _from_interface(array: object, interface: dict[str, Any], gpu: Gpu | None) -> View:
    if interface.get("mask") is not None:
        raise TypeError("an array has a mask")
    element = _elements.from_interface(interface, array)
    layout = _layout(tuple(interface["shape"]), interface.get("strides"), 1, element[1])
    data = interface.get("data")
    if isinstance(data, tuple):
        # A NumPy scalar's bytes belong to the dictionary.
        return (array, interface), element, layout, (data[0] or 0, 0, None), not data[1], gpu
    buffer = memoryview(array if data is None else data)  # type: ignore[arg-type]
    if not buffer.contiguous:
        raise ValueError("the buffer behind an array interface is not contiguous")
    memory = _native.buffer_address(buffer), interface.get("offset", 0), buffer.nbytes
    return buffer, element, layout, memory, not buffer.readonly, gpu


def _read_cupy(array: Any, _stream: int | None) -> View:
    """CuPy builds its array interface afresh each time, which is slower than attributes."""
    dtype = array.dtype
    element = _cupy_elements.get(dtype)
    if element is None:
        element = _elements.from_interface(array.__cuda_array_interface__, array)
        _cupy_elements[dtype] = element
    gpu = None, sys.modules["cupy"].cuda.get_current_stream().ptr, True
    return array, element, (array.shape, array.strides, 1), (array.data.ptr, 0, None), True, gpu


def _read_dlpack(array: Any, stream: int | None) -> View:
    kind, device = array.__dlpack_device__()
    gpu: Gpu | None = None
    if kind in _DLPACK_GPU:
        # The producer makes this stream wait for its own.
        stream = stream or _LEGACY_STREAM
        gpu = device, stream, False
    elif kind in _DLPACK_HOST:
        stream = None
    else:
        raise TypeError(f"an array is on DLPack device type {kind}, not in host or CUDA memory")
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
    except TypeError:
        capsule = array.__dlpack__(stream=stream)
    address, described, shape, strides, writable = _native.dlpack_fields(capsule)
    element = _elements.from_dlpack(*described)
    layout = _layout(shape, strides, element[1], element[1])
    return capsule, element, layout, (address, 0, None), writable, gpu


def _read_protocols(array: Any, stream: int | None) -> View:
    if (interface := getattr(array, "__cuda_array_interface__", None)) is not None:
        return _from_interface(array, interface, (None, interface.get("stream", 0), False))
    if (interface := getattr(array, "__array_interface__", None)) is not None:
        return _from_interface(array, interface, None)
    if hasattr(array, "__dlpack__"):
        return _read_dlpack(array, stream)
    raise TypeError(
        f"a {type(array).__name__} is no array: it offers neither DLPack, an array interface "
        "nor a buffer of numbers"
    )


def _read_any(array: Any, stream: int | None) -> View:
    try:
        buffer = memoryview(array)
    except (TypeError, ValueError, BufferError):
        return _read_protocols(array, stream)
    element = _elements.BUFFER_FORMATS.get(buffer.format)
    if element is None or element[1] != buffer.itemsize:
        return _read_protocols(array, stream)
    layout = buffer.shape or (), buffer.strides or (), 1
    memory = _native.buffer_address(buffer), 0, None
    return buffer, element, layout, memory, not buffer.readonly, None


def _class(module: str, name: str) -> type | None:
    return getattr(sys.modules.get(module), name, None)


def _derives_from(kind: type, module: str, name: str) -> bool:
    base = _class(module, name)
    return base is not None and issubclass(kind, base)


def is_tensor(array: object) -> bool:
    return READERS[type(array)] is _read_tensor


class _Readers(dict[type, Reader]):
    def __missing__(self, kind: type) -> Reader:
        if len(self) >= _MOST_TYPES:
            self.clear()
        reader: Reader = _read_any
        if _derives_from(kind, "torch", "Tensor"):
            reader = _read_tensor
        elif _derives_from(kind, "cupy", "ndarray"):
            reader = _read_cupy
        self[kind] = reader
        # From now on, the extension reads arrays of exactly these types without this module.
        if kind is _class("torch", "Tensor"):
            _native.use_tensors(kind, getattr(kind, "__dlpack_c_exchange_api__", None))
        elif kind is _class("numpy", "ndarray"):
            _native.use_ndarrays(kind)
        elif kind is _class("cupy", "ndarray"):
            _native.use_cupy_arrays(kind, sys.modules["cupy"].cuda.get_current_stream)
        return reader


READERS = _Readers()


def read_pair(dst: object, src: object, stream: int | None) -> tuple[View, View]:
    return READERS[type(dst)](dst, stream), READERS[type(src)](src, stream)
