"""Picks the reader for each type of array, and knows what each framework's arrays mean.

No framework is imported here: an array of one can only exist once it has been.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from . import _elements, _native, _protocols, _torch
from ._description import Gpu, View

# Takes an array, and the stream on which the copy will run, if that is known yet.
Reader: TypeAlias = Callable[[Any, int | None], View]

_MOST_TYPES = 256
_PROTOCOLS = ("__cuda_array_interface__", "__array_interface__", "__dlpack__")


def _read_ndarray(array: Any, _stream: int | None) -> View:
    element = _elements.from_dtype(array.dtype)
    address, read_only = array.__array_interface__["data"]
    return View(array, element, (array.shape, array.strides, 1), (address, 0, None), not read_only)


def _read_ndarray_subclass(array: Any, stream: int | None) -> View:
    numpy = sys.modules["numpy"]
    view = _read_ndarray(numpy.asarray(array), stream)._replace(keeper=array)
    if _derives_from(type(array), "numpy.ma", "MaskedArray") and b"\1" in array.mask.tobytes():
        raise TypeError("an array has a mask, which a copy would drop: copy .data and .mask apart")
    # The quantities of astropy and unyt convert when NumPy copies them.
    if type(array).__array_function__ is not numpy.ndarray.__array_function__:
        unit = getattr(array, "unit", getattr(array, "units", None))
        if unit is not None and str(unit):
            view = view._replace(element=view.element._replace(name=f"{view.element.name} {unit}"))
    # Such as Numba's mapped and managed arrays.
    if (interface := getattr(array, "__cuda_array_interface__", None)) is not None:
        view = view._replace(gpu=Gpu(None, interface.get("stream") or 0, seen_by_cpu=True))
    return view


def _read_scalar(scalar: Any, stream: int | None) -> View:
    """The buffer of a NumPy scalar may be untyped bytes, and its interface a temporary."""
    return _read_ndarray(sys.modules["numpy"].asarray(scalar), stream)._replace(writable=False)


def _read_cupy(array: Any, _stream: int | None) -> View:
    """CuPy builds its array interface afresh each time, which is slower than attributes."""
    element = _elements.from_dtype(array.dtype)
    gpu = Gpu(None, sys.modules["cupy"].cuda.get_current_stream().ptr, pooled=True)
    layout = array.shape, array.strides, 1
    return View(array, element, layout, (array.data.ptr, 0, None), True, gpu)


def _read_numba(array: Any, _stream: int | None) -> View:
    """Its interface omits a broadcast array's strides, and the default stream that kernels use."""
    interface = array.__cuda_array_interface__ | {"strides": array.strides}
    return _protocols.from_interface(array, interface, Gpu(None, interface.get("stream") or 0))


def _read_jax(array: Any, stream: int | None) -> View:
    jax = sys.modules["jax"]
    if not isinstance(array, jax.Array):
        return _protocols.read_any(array, stream)
    if isinstance(array, jax.core.Tracer):
        raise TypeError("an array is being traced by JAX, and has no memory: copy outside jit")
    if len(array.devices()) != 1:
        raise TypeError("an array is sharded by JAX: copy the data of its addressable_shards")
    if _elements.to_dlpack(array.dtype.name) is None:
        raise TypeError(f"JAX does not export elements of type {array.dtype}: use astype()")
    if next(iter(array.devices())).platform == "cpu":
        return _protocols.read_any(array, None)._replace(writable=False)
    if stream and _native.is_capturing(stream):
        # A graph cannot wait for work from before its capture, so the host does.
        array.block_until_ready()
    view = _protocols.read_dlpack(array, stream)
    # JAX reports the GPU for an array in its pinned host memory too.
    return view._replace(gpu=view.gpu and view.gpu._replace(device=None))


def _class(module: str, name: str) -> type | None:
    return getattr(sys.modules.get(module), name, None)


def _derives_from(kind: type, module: str, name: str) -> bool:
    base = _class(module, name)
    return base is not None and issubclass(kind, base)


def _choose_reader(kind: type) -> Reader:
    """From now on, the extension reads NumPy's and CuPy's exact types without this module."""
    if _derives_from(kind, "torch", "Tensor"):
        return _torch.read_tensor
    if kind is _class("numpy", "ndarray"):
        _native.use_ndarrays(kind)
        return _read_ndarray
    if _derives_from(kind, "numpy", "ndarray"):
        return _read_ndarray_subclass
    if _derives_from(kind, "numpy", "generic") and not issubclass(kind, bytes):
        return _read_scalar
    if kind is _class("cupy", "ndarray"):
        _native.use_cupy_arrays(kind, sys.modules["cupy"].cuda.get_current_stream)
    if _derives_from(kind, "cupy", "ndarray"):
        return _read_cupy
    if _derives_from(kind, "numba.cuda.cudadrv.devicearray", "DeviceNDArrayBase"):
        return _read_numba
    if _protocols.package_of(kind) in ("jax", "jaxlib"):
        return _read_jax
    return _protocols.read_any


class _Readers(dict[type, Reader]):
    def __missing__(self, kind: type) -> Reader:
        if len(self) >= _MOST_TYPES:
            self.clear()
        reader = self[kind] = _choose_reader(kind)
        return reader


READERS = _Readers()


def read(array: object, stream: int | None = None) -> View:
    return READERS[type(array)](array, stream)


def is_array(value: object) -> bool:
    """As against a sequence of arrays or of numbers. No interface is built to find out."""
    if READERS[type(value)] is not _protocols.read_any:
        return True
    offers = (hasattr(type(value), name) or hasattr(value, name) for name in _PROTOCOLS)
    return any(offers) or _protocols.has_buffer(value)


def array_or_tuple(value: Any, name: str) -> object:
    """A tuple cannot change while the extension reads it, and keeps its items alive."""
    if type(value) is list or type(value) is tuple:
        return tuple(value)
    if value is None or is_array(value):
        return value
    if not hasattr(value, "__iter__") and not hasattr(value, "__getitem__"):
        raise TypeError(f"{name} is a {type(value).__name__}, not an array or a sequence")
    return tuple(value)
