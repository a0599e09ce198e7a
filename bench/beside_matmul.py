#!/usr/bin/env python3
"""Measure what large copies cost matrix products that run beside them, on a GPU.

Products and copies start together on two streams. Prints a Markdown table of median times until
each stream is done, with no cap, with max_blocks, and with no kernels.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial
from statistics import median

import pitchcopy
import torch
from tables import table
from tensors import Buffers, Copy, named_shapes

SIDE, PRODUCTS, ROUNDS = 8192, 8, 7
# Shape, direction, and a number of copies that ends before the products do.
LOADS = (("matrix_block", "d2d", 8), ("column", "d2d", 8), ("column", "d2h_pinned", 2))

Work = Callable[[], None]


def nothing() -> None:
    pass


class Streams:
    def __init__(self) -> None:
        self._streams = (torch.cuda.Stream(), torch.cuda.Stream())

    def race(self, products: Work, copies: Work) -> tuple[float, float]:
        """Milliseconds from a common start until each is done."""
        start, *ends = (torch.cuda.Event(enable_timing=True) for _ in range(3))
        torch.cuda.synchronize()
        start.record(self._streams[0])
        self._streams[1].wait_event(start)
        for stream, work, end in zip(self._streams, (products, copies), ends, strict=True):
            with torch.cuda.stream(stream):
                work()
            end.record(stream)
        torch.cuda.synchronize()
        return start.elapsed_time(ends[0]), start.elapsed_time(ends[1])


def matrix_products() -> Work:
    a, b, out = (torch.randn(SIDE, SIDE, device="cuda", dtype=torch.bfloat16) for _ in range(3))

    def run() -> None:
        for _ in range(PRODUCTS):
            torch.matmul(a, b, out=out)

    return run


def copy_repeatedly(dst: torch.Tensor, src: torch.Tensor, count: int, cap: int | None) -> None:
    """A cap of None turns kernels off."""
    for _ in range(count):
        pitchcopy.copy(dst, src, max_blocks=cap or 0, no_kernels=cap is None)


def measure(streams: Streams, products: Work, copies: Work) -> list[str]:
    """Runs alone and together in turn, since the clock rate drifts under this load."""
    rounds = [
        (
            streams.race(products, nothing)[0],
            streams.race(nothing, copies)[1],
            *streams.race(products, copies),
        )
        for _ in range(ROUNDS + 1)
    ]
    times = [median(column) for column in zip(*rounds[1:], strict=True)]
    return [*(f"{ms:.2f}" for ms in times), f"{times[2] / times[0] - 1:+.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--max-blocks", type=int, nargs="+", default=[128, 32, 8])
    caps: dict[str, int | None] = {
        "no cap": 0,
        **{f"max_blocks={cap}": cap for cap in parser.parse_args().max_blocks},
        "no kernels": None,
    }
    if not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU")

    shapes: dict[str, Copy] = {copy.name: copy for copy in named_shapes()}
    buffers = Buffers([shapes[name] for name, _, _ in LOADS])
    streams, products = Streams(), matrix_products()
    print(f"{torch.cuda.get_device_name()}; {PRODUCTS} products of {SIDE} x {SIDE} bfloat16; ms\n")
    columns = ["products alone", "copies alone", "products beside", "copies beside", "cost"]
    rows = []
    try:
        for name, direction, count in LOADS:
            for label, cap in caps.items():
                dst, src = buffers.views(shapes[name], direction)
                buffers.poison(shapes[name], direction)
                times = measure(streams, products, partial(copy_repeatedly, dst, src, count, cap))
                buffers.verify(shapes[name], direction)
                rows.append([f"{count} x {name}, {direction}", label, *times])
    finally:
        print(table(["copies", "options", *columns], rows, text_columns=2))


if __name__ == "__main__":
    main()
