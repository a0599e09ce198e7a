#!/usr/bin/env python3
"""Time pitchcopy.copy beside PyTorch and CuPy, all called from Python, on a GPU.

Each framework is set against pitchcopy on that framework's own arrays. Times are medians, from the
call until the stream is idle, with 2 ms before each call, and every result is verified.
"""

from __future__ import annotations

import argparse
import csv
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import geometric_mean, median
from typing import Any

import cupy
import numpy
import pitchcopy
import torch
from results import COLUMNS, Case
from tensors import MEMORIES, Buffers, Copy, named_shapes, named_views

ROUNDS = 3
PAUSE_SECONDS = 0.002
RIVALS = {"torch": "pitchcopy", "cupy": "pitchcopy_cupy"}


@dataclass
class Contender:
    name: str
    run: Callable[[], object]
    deliver: Callable[[], object] = lambda: None  # for one that makes a new array; not timed
    samples: list[float] = field(default_factory=list)
    problem: str = ""


def as_array(tensor: torch.Tensor) -> Any:
    """The same memory, as a CuPy or NumPy array."""
    return cupy.from_dlpack(tensor) if tensor.is_cuda else tensor.numpy()


def cupy_copy(dst: Any, src: Any) -> Callable[[], object]:
    """CuPy crosses the link only between contiguous arrays, so others need a temporary."""
    contiguous = dst.flags.c_contiguous and src.flags.c_contiguous
    if isinstance(src, numpy.ndarray):
        if contiguous:
            return lambda: dst.set(src)
        if dst.flags.c_contiguous:
            return lambda: dst.set(numpy.ascontiguousarray(src))
        return lambda: cupy.copyto(dst, cupy.asarray(src))
    if isinstance(dst, numpy.ndarray):
        if dst.flags.c_contiguous:
            return lambda: src.get(out=dst)
        return lambda: numpy.copyto(dst, src.get())
    return lambda: cupy.copyto(dst, src)


def contenders_for(copy: Copy, dst: torch.Tensor, src: torch.Tensor) -> list[Contender]:
    dst_array, src_array = as_array(dst), as_array(src)
    axis = copy.flipped_axis
    if axis is None:
        on_tensors = [
            Contender("pitchcopy", lambda: pitchcopy.copy(dst, src)),
            Contender("torch", lambda: dst.copy_(src, non_blocking=True)),
        ]
    else:
        # PyTorch has no flipped view, and flips only into a new tensor.
        src_array = cupy.flip(src_array, axis)
        on_tensors = [
            Contender("pitchcopy", lambda: pitchcopy.copy(dst_array, src_array)),
            Contender("torch", lambda: src.flip(axis), lambda: dst.copy_(src.flip(axis))),
        ]
    return [
        *on_tensors,
        Contender("pitchcopy_cupy", lambda: pitchcopy.copy(dst_array, src_array)),
        Contender("cupy", cupy_copy(dst_array, src_array)),
    ]


def sample(run: Callable[[], object], seconds: float, pause: float = 0) -> list[float]:
    wait = torch.cuda.current_stream().synchronize
    samples: list[float] = []
    deadline = time.perf_counter() + seconds
    while not samples or time.perf_counter() < deadline:
        ready = time.perf_counter() + pause
        while (start := time.perf_counter()) < ready:
            pass  # busy, as a program that computes is
        run()
        wait()
        samples.append((time.perf_counter() - start) * 1e6)
    return samples


def measure(
    buffers: Buffers, copy: Copy, direction: str, seconds: float, pause: float
) -> list[Contender]:
    contenders = contenders_for(copy, *buffers.views(copy, direction))
    for turn in range(ROUNDS + 1):
        for contender in contenders:
            if contender.problem:
                continue
            try:
                if turn == 0:
                    sample(contender.run, 0)
                    continue
                if turn == ROUNDS:
                    buffers.poison(copy, direction)
                contender.samples += sample(contender.run, seconds / ROUNDS, pause)
                if turn == ROUNDS:
                    contender.deliver()
                    buffers.verify(copy, direction)
            except Exception as error:  # one failure must not end the run
                contender.problem = f"{type(error).__name__}: {error}"
    return contenders


def print_summary(cases: list[Case]) -> None:
    for rival, ours in RIVALS.items():
        for direction in MEMORIES:
            chosen = [case for case in cases if case.direction == direction]
            ratios = {case.shape: r for case in chosen if (r := case.ratio(ours, rival))}
            if not ratios:
                continue
            behind = [f"{shape} {ratio:.2f}" for shape, ratio in ratios.items() if ratio > 1.05]
            verdict = "MISSED" if behind else "met" if len(ratios) == len(chosen) else "partial"
            worst = max(ratios, key=ratios.__getitem__)
            print(
                f"{verdict:7} {direction}: pitchcopy / {rival} <= 1.05:",
                ", ".join(behind) or f"worst {worst} {ratios[worst]:.2f}",
                f"(geometric mean {1 / geometric_mean(ratios.values()):.2f} times as fast)",
            )
    for case in cases:
        tiny = case.ratio("pitchcopy", "torch")
        if tiny and (case.shape, case.direction) == ("tile_64x64", "d2d"):
            verdict = "met" if tiny <= 1 else "MISSED"
            print(f"{verdict:7} a tiny device copy: pitchcopy / torch <= 1: {tiny:.2f}")


def main() -> int:
    shapes, views = named_shapes(), named_views()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--csv", type=argparse.FileType("w", bufsize=1), default=os.devnull)
    parser.add_argument("--direction", nargs="+", choices=MEMORIES, default=list(MEMORIES))
    parser.add_argument("--shape", nargs="+", choices=[copy.name for copy in shapes + views])
    parser.add_argument("--budget-ms", type=float, default=20, help="for timing each contender")
    parser.add_argument("--back-to-back", action="store_true", help="leave out the pauses")
    arguments = parser.parse_args()
    pace, pause = ("back to back", 0.0) if arguments.back_to_back else ("paced", PAUSE_SECONDS)
    work = [
        (copy, direction)
        for direction in arguments.direction
        for copy in (shapes + views if direction == "d2d" else shapes)
        if not arguments.shape or copy.name in arguments.shape
    ]
    if not work:
        parser.error("the views are measured in the direction d2d alone")
    if not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU")

    device = f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CuPy {cupy.__version__}"
    writer = csv.writer(arguments.csv, lineterminator="\n")
    writer.writerow([*COLUMNS, "problem", "pace"])
    cases, failures = [], []
    # PyTorch's streams are never destroyed, and it uses this one when it frees pinned tensors.
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream), cupy.cuda.ExternalStream(stream.cuda_stream):
        buffers = Buffers([copy for copy, _ in work])
        for copy, direction in work:
            case = Case("frameworks", copy.name, direction, device, pace)
            for each in measure(buffers, copy, direction, arguments.budget_ms / 1000, pause):
                us = case.times[each.name] = None if each.problem else median(each.samples)
                outcome = ["ok", f"{us:.2f}"] if us else ["failed", ""]
                labels = [case.suite, copy.name, direction, each.name]
                writer.writerow([*labels, *outcome, device, each.problem, pace])
                if each.problem:
                    failures.append(f"FAILED  {direction} {copy.name}, {each.name}: {each.problem}")
            cases.append(case)
            times = (f"{name} {us:.1f}" for name, us in case.times.items() if us)
            print(f"{direction:12} {copy.name:15}", *times, file=sys.stderr)

    print(f"{device}; {pace}")
    print_summary(cases)
    print(*failures[:10], f"{len(failures)} failed", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
