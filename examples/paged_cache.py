#!/usr/bin/env python3
"""Offloads and restores pages of an LLM server's cache, with the restore in a CUDA graph.

A page holds the keys and values of 16 tokens, in every layer. When a request is paused its pages
go to pinned memory, and when it resumes they come back to whichever pages are free by then. Both
page tables live on the device, and change at every step. This needs PyTorch and a GPU.
"""

from __future__ import annotations

import random

import pitchcopy
import torch

LAYERS, TOKENS, HEADS, HEAD_SIZE = 32, 16, 8, 128
DEVICE_PAGES, HOST_PAGES = 96, 64
MOST_PAGES_A_STEP = 24
PADDING = -1
# Four thread blocks fill PCIe, and leave the other multiprocessors to the model.
MAX_BLOCKS = 4


class PagedCache:
    def __init__(self) -> None:
        page = (TOKENS, HEADS, HEAD_SIZE)
        # Attention kernels want a layer's keys apart from its values. The views put pages first.
        self.layers = [
            torch.randn((2, DEVICE_PAGES, *page), dtype=torch.bfloat16, device="cuda").swapaxes(
                0, 1
            )
            for _ in range(LAYERS)
        ]
        host = torch.empty((HOST_PAGES, LAYERS, 2, *page), dtype=torch.bfloat16, pin_memory=True)
        self._host_layers = host.unbind(1)
        self._stream = torch.cuda.Stream()
        # A graph keeps addresses, so its indices have a fixed home, padded to a fixed length.
        self._tables = torch.full((2, MOST_PAGES_A_STEP), PADDING, dtype=torch.int32, device="cuda")
        self.rejected = torch.zeros(1, dtype=torch.int64, device="cuda")

        pitchcopy.prepare(torch.cuda.current_device())
        self._restore = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._restore):
            pitchcopy.copy_indexed(
                self.layers,
                self._host_layers,
                self._tables[0],
                self._tables[1],
                skip_negative=True,
                rejected=self.rejected,
                max_blocks=MAX_BLOCKS,
            )

    def offload(self, host_pages: torch.Tensor, device_pages: torch.Tensor) -> torch.cuda.Event:
        """Runs beside the model. The device pages may be reused behind the event."""
        self._stream.wait_stream(torch.cuda.current_stream())
        pitchcopy.copy_indexed(
            self._host_layers,
            self.layers,
            host_pages,
            device_pages,
            rejected=self.rejected,
            stream=self._stream,
            max_blocks=MAX_BLOCKS,
        )
        return self._stream.record_event()

    def restore(self, device_pages: torch.Tensor, host_pages: torch.Tensor) -> None:
        """Replays the graph, which reads the tables as they are when the stream gets there."""
        pitchcopy.fill(self._tables, PADDING)
        pitchcopy.copy_many(self._tables[:, : len(host_pages)], [device_pages, host_pages])
        self._restore.replay()


def page_table(pages: list[int]) -> torch.Tensor:
    return torch.tensor(pages, dtype=torch.int32, device="cuda")


def main() -> None:
    cache, rng = PagedCache(), random.Random(1)
    for _ in range(5):
        count = rng.randint(1, MOST_PAGES_A_STEP)
        before, after = (rng.sample(range(DEVICE_PAGES), count) for _ in range(2))
        slots = rng.sample(range(HOST_PAGES), count)
        saved = [layer[before] for layer in cache.layers]

        # The tables are dropped at once: pitchcopy keeps them while the copy is queued.
        offloaded = cache.offload(page_table(slots), page_table(before))
        torch.cuda.current_stream().wait_event(offloaded)
        for layer in cache.layers:
            layer.normal_()  # other requests take over the pages
        cache.restore(page_table(after), page_table(slots))

        for layer, pages in zip(cache.layers, saved, strict=True):
            assert torch.equal(layer[after], pages)
        print(f"{count} pages of {LAYERS} layers went out and came back")

    # A bug in the scheduler touches no memory, and is counted.
    cache.restore(page_table([0, DEVICE_PAGES]), page_table([0, 1]))
    assert cache.rejected.item() == 1
    print("1 page out of range was rejected")


if __name__ == "__main__":
    main()
