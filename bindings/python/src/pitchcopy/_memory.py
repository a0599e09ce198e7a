"""Pinned and pitched arrays, for programs that have no framework to allocate them."""

import gc
import operator
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from math import prod
from types import EllipsisType
from typing import Any, NoReturn, SupportsIndex, TypeAlias

from . import _elements, _native
from ._description import Shape, layout_of
from ._errors import Error, Status
from ._protocols import DLPACK_GPU, DLPACK_HOST, LEGACY_STREAM

_Index: TypeAlias = SupportsIndex | slice | EllipsisType


@dataclass(frozen=True, eq=False)
class Array:
    """Memory from `pinned_empty` or `pitched_empty`, freed once no view or consumer is left.

    NumPy and every DLPack consumer take it without a copy. Work on a device array is ordered on
    the legacy default stream.

    Attributes:
        shape: The extent of each axis.
        strides: In bytes.
        dtype: As it was given.
        device: The device that holds it, or for which it was pinned.
        pinned: Whether it is in host memory.
        pitch: The bytes from one row of the allocation to the next.
        address: Of the first element.
    """

    shape: Shape
    strides: Shape
    dtype: Any
    device: int
    pinned: bool
    pitch: int
    address: int = field(repr=False)
    _element: _elements.Element = field(repr=False)
    _allocation: object = field(repr=False)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __getitem__(self, index: _Index | tuple[_Index, ...]) -> "Array":
        """A view, by integers, slices and an ellipsis, as in NumPy."""
        parts = list(index) if isinstance(index, tuple) else [index]
        at = next((i for i, part in enumerate(parts) if part is ...), len(parts))
        del parts[at : at + 1]
        if len(parts) > len(self.shape):
            raise IndexError(f"{len(parts)} indices are too many for the shape {self.shape}")
        parts[at:at] = [slice(None)] * (len(self.shape) - len(parts))
        address, shape, strides = self.address, [], []
        for part, extent, stride in zip(parts, self.shape, self.strides, strict=True):
            if isinstance(part, bool | EllipsisType):
                raise IndexError(f"{part} cannot stand here: use integers, slices and one ellipsis")
            if isinstance(part, slice):
                chosen = range(extent)[part]
                address += chosen.start * stride if chosen else 0
                shape.append(len(chosen))
                strides.append(stride * chosen.step)
            elif -extent <= operator.index(part) < extent:
                address += range(extent)[part] * stride
            else:
                raise IndexError(f"index {part} is out of range for an axis of {extent}")
        return replace(self, address=address, shape=tuple(shape), strides=tuple(strides))

    def _interface(self) -> dict[str, Any]:
        typestr = _elements.to_typestr(self._element)
        interface = {"version": 3, "shape": self.shape, "strides": self.strides, "typestr": typestr}
        if hasattr(self.dtype, "descr"):
            interface["typestr"] = self.dtype.str
            interface["descr"] = self.dtype.descr
        return interface | {"data": (self.address, False)}

    @property
    def __array_interface__(self) -> dict[str, Any]:
        if not self.pinned:
            raise AttributeError("an array on a device has no __array_interface__")
        return self._interface()

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self.pinned:
            raise AttributeError("a pinned array has no __cuda_array_interface__")
        return self._interface() | {"stream": LEGACY_STREAM}

    def __array__(self, dtype: object = None, copy: bool | None = None) -> NoReturn:
        """NumPy comes here only for a device array, which it would read as a sequence."""
        raise TypeError("this array is on a device: use pitchcopy.copy to bring it to the host")

    def __dlpack_device__(self) -> tuple[int, int]:
        # PyTorch takes pinned memory only as the CPU's.
        return (DLPACK_HOST[0], 0) if self.pinned else (DLPACK_GPU[0], self.device)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Exports the array. A consumer on another stream waits here for the default one."""
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("this array is exported only where it is: use pitchcopy.copy")
        name, size, _ = self._element
        described = _elements.to_dlpack(name)
        if described is None or any(stride % size for stride in self.strides):
            raise BufferError(f"DLPack cannot describe {name} at strides of {self.strides} bytes")
        if not self.pinned and stream not in (None, -1, 0, LEGACY_STREAM):
            _native.synchronize(0, self.device)
        strides = tuple(stride // size for stride in self.strides)
        fields = self.address, self.__dlpack_device__(), described, self.shape, strides
        versioned = max_version is not None and max_version[0] >= 1
        return _native.dlpack_capsule(self._allocation, fields, versioned)

    def __reduce__(self) -> NoReturn:
        raise TypeError("this array owns its memory, so use pitchcopy.copy to copy it")


def _resolve(dtype: Any) -> tuple[Any, _elements.Element]:
    """Needs NumPy only for what NumPy alone can spell."""
    if isinstance(dtype, str) and (element := _elements.from_name(dtype)) is not None:
        return dtype, element
    if type(dtype).__module__ == "torch":
        return dtype, _elements.from_dtype(dtype)
    if "numpy" not in sys.modules:
        raise TypeError(f'dtype {dtype!r} is no name such as "float32", and NumPy is not imported')
    dtype = sys.modules["numpy"].dtype(dtype)
    if dtype.shape:
        raise TypeError(f"dtype {dtype} has axes of its own: put them in the shape")
    return dtype, _elements.from_dtype(dtype)


def _empty(shape: Any, dtype: object, device: int, row_axes: int | None) -> Array:
    """With no `row_axes`, the array is pinned and dense."""
    extents = tuple(map(operator.index, shape if isinstance(shape, Iterable) else [shape]))
    if min(extents, default=0) < 0:
        raise ValueError(f"shape {extents} has a negative extent")
    dtype, element = _resolve(dtype)
    split = 0 if row_axes is None else max(len(extents) - row_axes, 0)
    outer, row = extents[:split], extents[split:]
    sizes = max(prod(row) * element.size, 1), max(prod(outer), 1)
    try:
        allocation, address, pitch = _native.allocate(*sizes, row_axes is None, device)
    except Error as error:
        if error.status != Status.OUT_OF_MEMORY:
            raise
        # Arrays that were dropped may still be held by a cycle, or by a copy that was queued.
        gc.collect()
        _native.trim()
        allocation, address, pitch = _native.allocate(*sizes, row_axes is None, device)
    strides = tuple(
        step * unit
        for part, unit in ((outer, pitch), (row, element.size))
        for step in layout_of(part, None, 1, 1)[1]
    )
    pinned = row_axes is None
    return Array(extents, strides, dtype, device, pinned, pitch, address, element, allocation)


def pinned_empty(shape: int | Iterable[int], dtype: object, device: int = 0) -> Array:
    """A dense array of pinned host memory, with undefined values. `numpy.asarray` views it.

    Args:
        dtype: A name such as "float32" or "bfloat16", or a dtype of NumPy or PyTorch.
    """
    return _empty(shape, dtype, device, None)


def pitched_empty(
    shape: int | Iterable[int], dtype: object, device: int = 0, *, row_axes: int = 1
) -> Array:
    """An array on a device, whose rows are padded as the driver likes them, with undefined values.

    Args:
        dtype: As for `pinned_empty`.
        row_axes: How many of the last axes make up a row: 2 for (height, width, channels).
    """
    if row_axes < 1:
        raise ValueError(f"row_axes is {row_axes}, and a row has at least one axis")
    return _empty(shape, dtype, device, row_axes)
