#!/usr/bin/env python3
"""Time tensor transposes beside a dense copy, PyTorch and JAX, on the device and on the host.

The cases are the 57 of permutations.csv, and seeded random ones of ranks 2 to 8. A time is the
median from the call until the result is there, with a pause before each call. Every result is
compared with PyTorch's. The dense copy goes through pitchcopy.copy too, so that the call costs
both the same: it is the driver's on the device, and has as many threads on the host.
"""

from __future__ import annotations

import argparse
import csv
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from statistics import median

import numpy
import pitchcopy
import torch
from permutation_cases import PEERS, Permutation, published, random_permutations, summary
from results import COLUMNS, Case
from tensors import DTYPES, GUARD_BYTES, POISON

ROUNDS = 3


@dataclass
class Contender:
    name: str
    run: Callable[[], object]  # returns when the result is there
    deliver: Callable[[], object] = lambda: None  # for one that makes a new array; not timed
    samples: list[float] = field(default_factory=list)
    problem: str = ""


class Buffers:
    """A random source, a destination and the expected result, in one direction's memory."""

    def __init__(self, direction: str, size: int) -> None:
        self.on_device = direction == "d2d"
        size += -size % 8 + GUARD_BYTES
        self.src, self.dst, self.expected = (self._allocate(size) for _ in range(3))
        self.src.view(torch.int64).random_(-(2**63), None)
        self.wait: Callable[[], None] = (
            torch.cuda.current_stream().synchronize if self.on_device else lambda: None
        )

    def _allocate(self, size: int) -> torch.Tensor:
        if self.on_device:
            return torch.empty(size, dtype=torch.uint8, device="cuda")
        return torch.from_numpy(numpy.empty(size, numpy.uint8))


def shaped(buffer: torch.Tensor, case: Permutation, shape: tuple[int, ...]) -> torch.Tensor:
    return buffer[: case.bytes].view(DTYPES[case.element_size]).view(shape)


def jax_array(tensor: torch.Tensor) -> object:
    import jax  # slow to start, and not always wanted

    return jax.dlpack.from_dlpack(tensor)


@cache
def jax_transpose(case: Permutation) -> Callable[[object], object]:
    """Compiles at its first call in each direction, and returns when the result is there."""
    import jax

    jax.config.update("jax_enable_x64", True)  # type: ignore[no-untyped-call, unused-ignore]
    transpose = jax.jit(lambda tensor: tensor.transpose(case.axes))
    return lambda array: transpose(array).block_until_ready()


def compile_for_jax(cases: list[Permutation], buffers: Buffers) -> None:
    """Each case takes JAX seconds on one core, so all are compiled at once, before any is timed."""

    def first_call(transpose: Callable[[object], object], case: Permutation) -> None:
        transpose(jax_array(shaped(buffers.src, case, case.shape)))

    # A failure is dropped here, since it comes again when the case is measured.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for case in cases:
            pool.submit(first_call, jax_transpose(case), case)


def jax_contender(case: Permutation, dst: torch.Tensor, src: torch.Tensor) -> Contender:
    run = partial(jax_transpose(case), jax_array(src))
    return Contender("jax", run, lambda: dst.copy_(torch.from_dlpack(run())))


def contenders_for(case: Permutation, buffers: Buffers, peers: list[str]) -> list[Contender]:
    src = shaped(buffers.src, case, case.shape)
    view = src.permute(case.axes)
    dst = shaped(buffers.dst, case, view.shape)
    flat_dst, flat_src = buffers.dst[: case.bytes], buffers.src[: case.bytes]
    dense_copy = partial(pitchcopy.copy, no_kernels=True)

    def finished(copy: Callable[..., object], *sides: torch.Tensor) -> Callable[[], None]:
        def run() -> None:
            copy(*sides)
            buffers.wait()

        return run

    contenders = [
        Contender("dense", finished(dense_copy, flat_dst, flat_src)),
        Contender("pitchcopy", finished(pitchcopy.copy, dst, view)),
    ]
    if "torch" in peers:
        contenders.append(Contender("torch", finished(torch.Tensor.copy_, dst, view)))
    if "jax" in peers:
        contenders.append(jax_contender(case, dst, src))
    return contenders


def time_once(contender: Contender, pause: float) -> float:
    resume = time.perf_counter() + pause
    while (start := time.perf_counter()) < resume:  # busy, as a program that computes is
        pass
    contender.run()
    return (time.perf_counter() - start) * 1e6


def verify(contender: Contender, case: Permutation, buffers: Buffers) -> None:
    """Runs it again into a poisoned destination, and compares that and the bytes after it."""
    written = buffers.dst[: case.bytes + GUARD_BYTES].fill_(POISON)
    buffers.wait()
    contender.run()
    contender.deliver()
    expected = buffers.src if contender.name == "dense" else buffers.expected
    words = case.bytes // 8 * 8  # whole words compare faster
    if not (
        torch.equal(written[:words].view(torch.int64), expected[:words].view(torch.int64))
        and torch.equal(written[words : case.bytes], expected[words : case.bytes])
        and bool((written[case.bytes :] == POISON).all())
    ):
        raise RuntimeError("wrong result")


def measure(case: Permutation, buffers: Buffers, options: argparse.Namespace) -> list[Contender]:
    """Round 0 warms up, contenders take turns in the next ones, and the last one verifies."""
    contenders = contenders_for(case, buffers, options.peers)
    view = shaped(buffers.src, case, case.shape).permute(case.axes)
    for turn in range(ROUNDS + 2):
        if turn > ROUNDS:
            shaped(buffers.expected, case, view.shape).copy_(view)
        for contender in (each for each in contenders if not each.problem):
            try:
                if turn == 0:
                    contender.run()
                elif turn <= ROUNDS:
                    pause = options.pause_ms / 1000
                    contender.samples += [time_once(contender, pause) for _ in range(options.calls)]
                else:
                    verify(contender, case, buffers)
            except Exception as error:  # one failure must not end the run
                contender.problem = f"{type(error).__name__}: {error}"
    return contenders


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    suites, directions = ["published", "random"], ["d2d", "h2h"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--csv", type=argparse.FileType("w", bufsize=1), default=os.devnull)
    parser.add_argument("--suite", nargs="+", choices=suites, default=suites)
    parser.add_argument("--direction", nargs="+", choices=directions, default=directions)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--seed", type=int, default=1, help="of the random cases")
    parser.add_argument("--count", type=positive, default=40, help="of the random cases")
    parser.add_argument("--mib", type=positive, default=128, help="in each random case")
    parser.add_argument("--calls", type=positive, default=3, help=f"in each of {ROUNDS} rounds")
    parser.add_argument("--pause-ms", type=float, default=2, help="before each call")
    options = parser.parse_args()
    if "d2d" in options.direction and not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU; --direction h2h needs none")
    return options


def main() -> int:
    options = parse_options()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of the GPU
    suites = {
        "published": published(),
        "random": random_permutations(options.seed, options.count, options.mib << 20),
    }
    work = [(suite, case) for suite in options.suite for case in suites[suite]]
    writer = csv.writer(options.csv, lineterminator="\n")
    writer.writerow([*COLUMNS, "pace", "problem"])
    pace = "paced" if options.pause_ms > 0 else "back to back"
    results, failures = [], []
    for direction in options.direction:
        buffers = Buffers(direction, max(case.bytes for _, case in work))
        cpus = f"{len(os.sched_getaffinity(0))} CPUs"
        device = torch.cuda.get_device_name() if buffers.on_device else cpus
        print(f"{direction}: {device}, PyTorch {torch.__version__}")
        if "jax" in options.peers:
            compile_for_jax([case for _, case in work], buffers)
        for suite, case in work:
            result = Case(suite, case.name, direction, device, pace)
            for each in measure(case, buffers, options):
                us = result.times[each.name] = None if each.problem else median(each.samples)
                outcome = ["ok", f"{us:.2f}"] if us else ["failed", ""]
                labels = [suite, case.name, direction, each.name]
                writer.writerow([*labels, *outcome, device, pace, each.problem])
                if each.problem:
                    failures.append(f"FAILED  {direction} {case.name}, {each.name}: {each.problem}")
            results.append(result)
            times = (f"{name} {us:.0f}" for name, us in result.times.items() if us)
            print(f"{direction} {case.name:40}", *times, file=sys.stderr)
    print(*summary(results), *failures[:10], f"{len(failures)} failed", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
