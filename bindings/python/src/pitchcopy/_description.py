"""How an array is described to the extension, which reads these tuples by position."""

from typing import NamedTuple, TypeAlias

from ._elements import Element

Shape: TypeAlias = tuple[int, ...]
# The shape, the strides, and the bytes in a stride of 1.
Layout: TypeAlias = tuple[Shape, Shape, int]
# A pointer, the first element's offset from it, and the bytes available from it, if known.
Memory: TypeAlias = tuple[int, int, int | None]


class Gpu(NamedTuple):
    """What is known of an array that a GPU works on."""

    # None if the driver must be asked. It may then turn out to be host memory.
    device: int | None
    # The stream that work on the array is queued on, if any.
    stream: int | None
    # That is PyTorch's or CuPy's current stream, behind which alone they reuse the memory.
    pooled: bool = False
    # It is a NumPy array too, so its owner can touch it without waiting for any stream.
    seen_by_cpu: bool = False


class View(NamedTuple):
    """One array."""

    # Keeps the memory alive.
    keeper: object
    element: Element
    layout: Layout
    memory: Memory
    writable: bool
    gpu: Gpu | None = None
    # The PyTorch tensor whose version a write must bump.
    tensor: object = None


def layout_of(shape: Shape, strides: Shape | None, unit: int, element_size: int) -> Layout:
    """With no strides, the array is dense in C's order."""
    if strides is not None:
        return shape, tuple(strides), unit
    dense = [1] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        dense[axis - 1] = dense[axis] * shape[axis]
    return shape, tuple(dense), element_size
