"""The jobs of batches.py: their arrays, their contenders, and the check of each result."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy
import pitchcopy
import torch
from batch_peers import BlockMover, driver_list
from tensors import POISON, allocate

POOL_BYTES = 320 << 20
RANDOM = numpy.random.default_rng(1)


@dataclass(frozen=True)
class Target:
    """`contender` takes at most `factor` times as long as `peer`, plus `slack_us`."""

    peer: str
    factor: float = 1
    slack_us: float = 0
    contender: str = "pitchcopy"


@dataclass
class Job:
    name: str
    direction: str
    # `dense` is a plain copy of as many bytes between other buffers, and is not verified.
    contenders: dict[str, Callable[[], object]]
    renew: Callable[[], object]  # poisons the destination, and draws new indices
    is_right: Callable[[], bool]
    targets: list[Target]


@cache
def pool(memory: str, use: str) -> torch.Tensor:
    """Random bytes, the same in each memory."""
    if (memory, use) == ("device", "source"):
        return allocate(memory, POOL_BYTES).random_()
    return allocate(memory, POOL_BYTES).copy_(pool("device", "source"))


def dense(direction: str, size: int) -> Callable[[], object]:
    if direction == "d2h_pinned":
        dst, src = pool("pinned", "destination")[:size], pool("device", "source")[:size]
    else:
        dst, src = pool("device", "spare")[:size], pool("pinned", "source")[:size]
    return lambda: dst.copy_(src, non_blocking=True)


def paged_cache(name: str, restore: bool, layers: int, parts: int, row: int, count: int) -> Job:
    """Each layer's block is `parts` rows: on the device they lie apart, as keys and values do."""
    slots = min(POOL_BYTES // (layers * parts * row), 16 * count)
    size = layers * slots * parts * row

    def layers_of(buffer: torch.Tensor, on_host: bool) -> torch.Tensor:
        if on_host:
            return buffer[:size].view(layers, slots, parts, row)
        return buffer[:size].view(layers, parts, slots, row).transpose(1, 2)

    direction = "h2d_pinned" if restore else "d2h_pinned"
    written = pool("device" if restore else "pinned", "destination")[:size]
    dsts = list(layers_of(written, not restore))
    srcs = list(layers_of(pool("pinned" if restore else "device", "source"), restore))
    mover = BlockMover(*([t[:, p] for t in side for p in range(parts)] for side in (dsts, srcs)))
    to, sources = torch.empty((2, count), dtype=torch.int64, device="cuda")
    expected = pool("device", "spare")[:size]
    stream = torch.cuda.current_stream().cuda_stream

    def renew() -> None:
        written.copy_(expected.fill_(POISON))
        for indices in (to, sources):
            indices.copy_(torch.from_numpy(RANDOM.permutation(slots)[:count]))

    def is_right() -> bool:
        source = layers_of(pool("device", "source"), restore)
        layers_of(expected, not restore)[:, to] = source[:, sources]
        return bool(torch.equal(written.cuda(), expected))

    contenders: dict[str, Callable[[], object]] = {
        "pitchcopy": lambda: pitchcopy.copy_indexed(dsts, srcs, to, sources, stream=stream),
        "four_blocks": lambda: pitchcopy.copy_indexed(
            dsts, srcs, to, sources, stream=stream, max_blocks=4
        ),
        "hand_kernel": lambda: mover.by_kernel(to, sources),
        "driver_batch": lambda: mover.by_driver(to, sources),
        "dense": dense(direction, layers * count * parts * row),
    }
    targets = [Target("hand_kernel", 1.05, 100, ours) for ours in ("pitchcopy", "four_blocks")]
    return Job(name, direction, contenders, renew, is_right, targets)


def gather(count: int, row: int, slack_us: float) -> Job:
    rows = POOL_BYTES // row
    table = pool("device", "source")[: rows * row].view(torch.int32).view(rows, -1)
    dst = table.new_empty((count, table.shape[1]))
    indices = torch.empty(count, dtype=torch.int64, device="cuda")
    return Job(
        f"gather_{count}x{row}",
        "d2d",
        {
            "pitchcopy": lambda: pitchcopy.copy_indexed(dst, table, None, indices),
            "index_select": lambda: torch.index_select(table, 0, indices, out=dst),
        },
        lambda: (dst.fill_(POISON), indices.random_(rows)),
        lambda: torch.equal(dst, table[indices]),
        [Target("index_select", 1, slack_us)],
    )


def tensor_list(name: str, memory: str, count: int, smallest: int, largest: int) -> Job:
    """Tensors of log-uniform sizes, each an allocation of its own, in a new order for each call."""
    sizes = numpy.geomspace(smallest, largest, count).astype(int) // 4 * 4
    values = pool("device", "source")[: sizes.sum()].view(torch.float32).split(list(sizes // 4))
    device = "cuda" if memory == "device" else "cpu"
    pairs = [(torch.empty_like(each), each.to(device, copy=True)) for each in values]
    in_order = [dst for dst, _ in pairs]
    dsts: list[torch.Tensor] = []
    srcs: list[torch.Tensor] = []

    def renew() -> None:
        dsts[:], srcs[:] = zip(*(pairs[i] for i in RANDOM.permutation(count)), strict=True)
        torch._foreach_zero_(dsts)

    def is_right() -> bool:
        expected = pool("device", "source")[: sizes.sum()]
        return bool(torch.equal(torch.cat(in_order).view(torch.uint8), expected))

    contenders: dict[str, Callable[[], object]] = {
        "pitchcopy": lambda: pitchcopy.copy_many(dsts, srcs),
        "foreach_copy": lambda: torch._foreach_copy_(dsts, srcs, non_blocking=True),
    }
    if memory == "device":
        contenders["driver_batch"] = lambda: driver_list(dsts, srcs)
        return Job(name, "d2d", contenders, renew, is_right, [Target("foreach_copy", 1.5)])
    contenders["dense"] = dense("h2d_pageable", sizes.sum())
    return Job(name, "h2d_pageable", contenders, renew, is_right, [Target("dense", 1.35)])


def collate(count: int, side: int) -> Job:
    shape = (count, 480, 640, 3)
    on_device = pool("device", "source")[: numpy.prod(shape)].view(shape)
    images = [image.copy() for image in on_device.cpu().numpy()]
    batch = on_device.new_empty((count, 3, side, side))
    boxes: list[tuple[slice, slice]] = []
    crops: list[object] = []

    def renew() -> None:
        corners = RANDOM.integers(0, (shape[1] - side, shape[2] - side), (count, 2))
        boxes[:] = [(slice(y, y + side), slice(x, x + side)) for y, x in corners]
        crops[:] = [image[box].transpose(2, 0, 1) for image, box in zip(images, boxes, strict=True)]
        batch.fill_(POISON)

    def is_right() -> bool:
        expected = torch.stack([image[box] for image, box in zip(on_device, boxes, strict=True)])
        return bool(torch.equal(batch, expected.permute(0, 3, 1, 2)))

    contenders: dict[str, Callable[[], object]] = {
        "pitchcopy": lambda: pitchcopy.copy_many(batch, crops),
        "dense": dense("h2d_pageable", batch.nbytes),
    }
    return Job(
        f"collate_{count}", "h2d_pageable", contenders, renew, is_right, [Target("dense", 2)]
    )


def tiny() -> Job:
    src = pool("device", "source")[: 64 * 512].view(64, 512)[:, :64]
    dst = src.new_empty((64, 64))
    contenders: dict[str, Callable[[], object]] = {
        "pitchcopy": lambda: pitchcopy.copy(dst, src),
        "torch": lambda: dst.copy_(src),
    }
    return Job(
        "tiny", "d2d", contenders, dst.zero_, lambda: torch.equal(dst, src), [Target("torch")]
    )


def all_jobs() -> Iterator[tuple[str, Callable[[], Job]]]:
    """Each job's group, and a function that allocates it."""
    for restore in (True, False):
        for name, layers, parts, row, count in [
            ("pages_6", 36, 2, 16 << 10, 6),
            ("pages_4_in_80_layers", 80, 2, 16 << 10, 4),
            ("pages_96", 36, 2, 16 << 10, 96),
            ("rows_1800", 60, 1, 1152, 1800),
        ]:
            yield "cache", partial(paged_cache, name, restore, layers, parts, row, count)
    yield "gather", lambda: gather(5_000, 384, 5)
    yield "gather", lambda: gather(40_000, 1024, 0)
    yield "gather", lambda: gather(300_000, 96, 0)
    yield "lists", lambda: tensor_list("small_tensors_450", "device", 450, 256, 64 << 10)
    yield "lists", lambda: tensor_list("pageable_tensors_340", "pageable", 340, 256, 8 << 20)
    yield "lists", lambda: collate(224, 224)
    yield "tiny", tiny
