"""The benchmark's shapes and views as PyTorch tensors, and the check of a copy between them."""

from __future__ import annotations

import csv
from dataclasses import dataclass
from pathlib import Path

import torch

POISON = 0xA5
GUARD_BYTES = 4096
DTYPES = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
MEMORIES = {
    "d2d": ("device", "device"),
    "h2d_pinned": ("pinned", "device"),
    "d2h_pinned": ("device", "pinned"),
    "h2d_pageable": ("pageable", "device"),
    "d2h_pageable": ("device", "pageable"),
}


@dataclass(frozen=True)
class Side:
    """In elements, slowest axis first."""

    strides: tuple[int, ...]
    offset: int = 0


@dataclass(frozen=True)
class Copy:
    name: str
    element_size: int
    extents: tuple[int, ...]
    src: Side
    dst: Side
    flipped_axis: int | None = None  # of the source; a tensor's strides cannot say that

    def span(self, side: Side) -> int:
        steps = zip(self.extents, side.strides, strict=True)
        return (side.offset + 1 + sum((n - 1) * stride for n, stride in steps)) * self.element_size

    def view(self, buffer: torch.Tensor, side: Side) -> torch.Tensor:
        elements = buffer.view(DTYPES[self.element_size])
        return elements.as_strided(self.extents, side.strides, side.offset)


def pitched_copy(row: dict[str, str]) -> Copy:
    """Uses the widest element that the shape allows, which is the frameworks' best case."""
    in_bytes = ("width_bytes", "src_pitch", "dst_pitch", "src_offset", "dst_offset")
    size = max(size for size in DTYPES if all(int(row[name]) % size == 0 for name in in_bytes))
    extents = (int(row["depth"]), int(row["height"]), int(row["width_bytes"]) // size)
    kept = [axis for axis, extent in enumerate(extents) if extent > 1]

    def side(name: str) -> Side:
        pitch = int(row[f"{name}_pitch"]) // size
        strides = (pitch * int(row[f"{name}_height"]), pitch, 1)
        return Side(tuple(strides[axis] for axis in kept), int(row[f"{name}_offset"]) // size)

    return Copy(row["shape"], size, tuple(extents[axis] for axis in kept), side("src"), side("dst"))


def named_shapes() -> list[Copy]:
    with Path(__file__).with_name("shapes.csv").open(newline="") as file:
        return [pitched_copy(row) for row in csv.DictReader(file)]


def named_views() -> list[Copy]:
    n, w, h = 8192, 3840, 2160
    rows, frame = Side((n, 1)), Side((w, 1))
    return [
        Copy("transpose_f32", 4, (n, n), Side((1, n)), rows),
        Copy("transpose_u8", 1, (n, n), Side((1, n)), rows),
        Copy("hwc_to_chw", 1, (3, h, w), Side((1, 3 * w, 3)), Side((h * w, w, 1))),
        Copy("chw_to_hwc", 1, (h, w, 3), Side((w, 1, h * w)), Side((3 * w, 3, 1))),
        Copy("vertical_flip", 4, (h, w), frame, frame, flipped_axis=0),
        Copy("horizontal_flip", 4, (h, w), frame, frame, flipped_axis=1),
        Copy("every_second", 4, (n // 2, n // 2), Side((2 * n, 2)), Side((n // 2, 1))),
    ]


def allocate(memory: str, size: int) -> torch.Tensor:
    device = "cuda" if memory == "device" else "cpu"
    return torch.empty(size, dtype=torch.uint8, device=device, pin_memory=memory == "pinned")


class Buffers:
    """A source and a destination in each memory, made on first use. All sources are equal."""

    def __init__(self, copies: list[Copy]) -> None:
        def size(spans: list[int]) -> int:
            return (max(spans) // GUARD_BYTES + 2) * GUARD_BYTES

        self._dst_size = size([copy.span(copy.dst) for copy in copies])
        self._random = allocate("device", size([copy.span(copy.src) for copy in copies])).random_()
        self._sources = {"device": self._random}
        self._destinations: dict[str, torch.Tensor] = {}

    def _destination(self, direction: str) -> torch.Tensor:
        memory = MEMORIES[direction][1]
        if memory not in self._destinations:
            self._destinations[memory] = allocate(memory, self._dst_size)
        return self._destinations[memory]

    def views(self, copy: Copy, direction: str) -> tuple[torch.Tensor, torch.Tensor]:
        """The destination, and the source before any flip."""
        memory = MEMORIES[direction][0]
        if memory not in self._sources:
            self._sources[memory] = allocate(memory, self._random.numel()).copy_(self._random)
        dst = copy.view(self._destination(direction), copy.dst)
        return dst, copy.view(self._sources[memory], copy.src)

    def poison(self, copy: Copy, direction: str) -> None:
        torch.cuda.synchronize()
        self._destination(direction)[: copy.span(copy.dst) + GUARD_BYTES].fill_(POISON)
        torch.cuda.synchronize()

    def verify(self, copy: Copy, direction: str) -> None:
        """Compares the whole destination, gaps included, with PyTorch's copy on the device."""
        torch.cuda.synchronize()
        actual = self._destination(direction)[: copy.span(copy.dst) + GUARD_BYTES].to("cuda")
        expected = torch.full_like(actual, POISON)
        source = copy.view(self._random, copy.src)
        if copy.flipped_axis is not None:
            source = source.flip(copy.flipped_axis)
        copy.view(expected, copy.dst).copy_(source)
        if not torch.equal(actual, expected):
            raise RuntimeError("wrong result")
