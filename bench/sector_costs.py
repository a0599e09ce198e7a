#!/usr/bin/env python3
"""Measure what a GPU's memory takes to read or write scattered sectors, with no copy involved.

Each bare kernel touches one 32-byte sector a row, with a cold L2 cache. Prints a Markdown table of
its median time, and of what share of that the sectors' bytes take at the dense rate.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial
from statistics import median

import cupy
from tables import table

ROWS, SECTOR, REPEATS = 4 << 20, 32, 9
PITCHES = (32, 64, 160, 416)
DENSE_BYTES = 256 << 20
THREADS, DEPTH = 256, 8
L2_FETCH_LIMIT = 5  # cudaLimitMaxL2FetchGranularity

SOURCE = """
#define EACH_ITEM for (size_t item = blockIdx.x * THREADS * DEPTH + threadIdx.x, turn = 0; \\
                       turn < DEPTH; item += THREADS, ++turn)
extern "C" __global__ void read_word(char *memory, size_t pitch) {
    unsigned sum = 0;
    EACH_ITEM sum += __ldg((const unsigned *)(memory + item * pitch));
    if (sum == 0x9e3779b9) // keeps the loads alive
        *memory = 0;
}
extern "C" __global__ void write_word(char *memory, size_t pitch) {
    EACH_ITEM *(unsigned *)(memory + item * pitch) = item * 0x9e3779b9;
}
extern "C" __global__ void write_half_sector(char *memory, size_t pitch) {
    EACH_ITEM *(ulonglong2 *)(memory + item / 2 * pitch + item % 2 * 16) =
        make_ulonglong2(item * 0x9e3779b97f4a7c15, item * 0xbf58476d1ce4e5b9);
}
"""


class Probe:
    def __init__(self) -> None:
        options = (f"-DTHREADS={THREADS}", f"-DDEPTH={DEPTH}")
        self._module = cupy.RawModule(code=SOURCE, options=options)
        self._memory = cupy.random.random(ROWS * max(PITCHES) // 8)
        self._spare = cupy.random.random(DENSE_BYTES // 8)

    def _launch(self, name: str, items: int, memory: cupy.ndarray, pitch: int) -> None:
        blocks = items // (THREADS * DEPTH)
        self._module.get_function(name)((blocks,), (THREADS,), (memory, cupy.uint64(pitch)))

    def _cold_us(self, work: Callable[[], None]) -> float:
        times = []
        for _ in range(REPEATS):
            # Evicting also keeps the device busy, so that the launch's own delay is not timed.
            for _ in range(4):
                self._launch("read_word", DENSE_BYTES // SECTOR, self._spare, SECTOR)
            start, end = cupy.cuda.Event(), cupy.cuda.Event()
            start.record()
            work()
            end.record()
            end.synchronize()
            times.append(1000 * float(cupy.cuda.get_elapsed_time(start, end)))
        return median(times)

    def dense_bytes_per_us(self) -> float:
        copy = partial(self._memory.data.copy_from_device_async, self._spare.data, DENSE_BYTES)
        return 2 * DENSE_BYTES / self._cold_us(copy)

    def times_us(self, name: str, items: int) -> list[float]:
        launch = partial(self._launch, name, items, self._memory)
        return [self._cold_us(partial(launch, pitch)) for pitch in PITCHES]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    probe = Probe()
    rate = probe.dense_bytes_per_us()
    results = {
        "write the whole sector": probe.times_us("write_half_sector", 2 * ROWS),
        "write 4 bytes": probe.times_us("write_word", ROWS),
        "read 4 bytes": probe.times_us("read_word", ROWS),
    }
    cupy.cuda.runtime.deviceSetLimit(L2_FETCH_LIMIT, SECTOR)
    results["read 4 bytes, with 32-byte fetches"] = probe.times_us("read_word", ROWS)

    limit_us = ROWS * SECTOR / rate
    print(f"{ROWS:,} rows; a dense copy moves {rate / 1e6:.2f} TB/s\n")
    rows = [
        [name] + [f"{us:.0f} us, {limit_us / us:.0%}" for us in times]
        for name, times in results.items()
    ]
    print(table(["in each row", *(f"pitch {pitch}" for pitch in PITCHES)], rows))


if __name__ == "__main__":
    main()
