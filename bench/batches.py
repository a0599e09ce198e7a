#!/usr/bin/env python3
"""Time indexed copies, lists and a deferred upload beside their peers, from Python, on a GPU.

A time is the median of whole calls, from the call until the stream is idle. Each call has new
indices, follows a pause of 2 ms, and has its whole destination verified. Contenders take turns.
"""

from __future__ import annotations

import argparse
import csv
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median

import cupy
import pitchcopy
import torch
from batch_jobs import Job, Target, all_jobs, pool
from results import COLUMNS

PAUSE_SECONDS = 0.002
# A contender that has taken this long in all stops early, after at least three calls.
BUDGET_US = 100_000
GROUPS = ("cache", "gather", "lists", "tiny", "deferred")


@dataclass
class Samples:
    whole: list[float] = field(default_factory=list)
    call: list[float] = field(default_factory=list)  # until the call returned
    problem: str = ""


@dataclass
class Outcome:
    name: str
    direction: str
    samples: dict[str, Samples]
    targets: list[Target]


def timed(run: Callable[[], object]) -> tuple[float, float]:
    wait = torch.cuda.current_stream().synchronize
    wait()
    ready = time.perf_counter() + PAUSE_SECONDS
    while (start := time.perf_counter()) < ready:
        pass  # busy, as a program that computes is
    run()
    returned = time.perf_counter()
    wait()
    return (time.perf_counter() - start) * 1e6, (returned - start) * 1e6


def measure(job: Job, calls: int) -> Outcome:
    results = {name: Samples() for name in job.contenders}
    for turn in range(calls + 1):
        for name, samples in results.items():
            if samples.problem or (turn > 3 and sum(samples.whole) > BUDGET_US):
                continue
            try:
                job.renew()
                whole, call = timed(job.contenders[name])
                if name != "dense" and not job.is_right():
                    raise RuntimeError("wrong result")
            except RuntimeError as error:  # one failure must not end the run
                samples.problem = str(error)
                continue
            if turn != 0:
                samples.whole.append(whole)
                samples.call.append(call)
    return Outcome(job.name, job.direction, results, job.targets)


def measure_deferred(calls: int) -> Outcome:
    """Uploads 96 MiB of pageable memory behind a kernel of 10 ms, timed from that one's end."""
    values = pool("device", "source")[: 96 << 20]
    src, dst = values.cpu(), torch.empty_like(values)
    cycles = 10 * cupy.cuda.Device().attributes["ClockRate"]  # which is in kHz
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    deferred, its_call, blocking = Samples(), Samples(), Samples()
    for _ in range(calls + 1):
        dst.zero_()
        whole, call = timed(lambda: pitchcopy.copy(dst, src, blocking=True))
        blocking.whole.append(whole)
        blocking.call.append(call)
        blocking.problem = blocking.problem if torch.equal(dst, values) else "wrong result"

        timed(dst.zero_)
        torch.cuda._sleep(cycles)
        start.record()
        called = time.perf_counter()
        pitchcopy.copy(dst, src, deferred=True)
        its_call.whole.append((time.perf_counter() - called) * 1e6)
        end.record()
        end.synchronize()
        deferred.whole.append(start.elapsed_time(end) * 1000)
        deferred.problem = deferred.problem if torch.equal(dst, values) else "wrong result"
    deferred.call = its_call.call = its_call.whole
    results = {"pitchcopy": deferred, "its_call": its_call, "blocking": blocking}
    targets = [Target("blocking", 1.3), Target("blocking", 0, 200, "its_call")]
    return Outcome("deferred_96MiB", "h2d_pageable", results, targets)


def verdict(outcome: Outcome, target: Target) -> str:
    ours, peer = outcome.samples[target.contender], outcome.samples[target.peer]
    heading = f"{outcome.direction} {outcome.name}, {target.contender}"
    if ours.problem or peer.problem:
        return f"FAILED  {heading}: {ours.problem or peer.problem}"
    limit = target.factor * median(peer.whole) + target.slack_us
    word = "met" if median(ours.whole) <= limit else "MISSED"
    rule = f"{target.factor} x {target.peer} + {target.slack_us}"
    return f"{word:7} {heading}: {median(ours.whole):.1f} us, against {rule} = {limit:.1f}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--csv", type=argparse.FileType("w", bufsize=1), default=os.devnull)
    parser.add_argument("--group", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--calls", type=int, default=15, help="timed, for each contender")
    arguments = parser.parse_args()
    if arguments.calls < 1:
        parser.error("--calls must be 1 or more")
    if not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU")

    device = f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}"
    writer = csv.writer(arguments.csv, lineterminator="\n")
    writer.writerow([*COLUMNS, "pace", "call_us", "problem"])
    outcomes = []

    def report(outcome: Outcome) -> None:
        outcomes.append(outcome)
        shown = []
        for name, each in outcome.samples.items():
            whole, call = (
                "" if each.problem else f"{median(s):.1f}" for s in (each.whole, each.call)
            )
            labels = ["python_batches", outcome.name, outcome.direction, name]
            status = "failed" if each.problem else "ok"
            writer.writerow([*labels, status, whole, device, "paced", call, each.problem])
            shown.append(f"{name} {each.problem or f'{whole} ({call})'}")
        print(f"{outcome.direction:12} {outcome.name:20}", *shown, file=sys.stderr)

    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream), cupy.cuda.ExternalStream(stream.cuda_stream):
        pitchcopy.prepare()
        for group, make in all_jobs():
            if group in arguments.group:
                # Short jobs vary more, and cost little to repeat.
                report(measure(make(), arguments.calls * (5 if group in ("gather", "tiny") else 1)))
        if "deferred" in arguments.group:
            report(measure_deferred(arguments.calls))

    print(device)
    print(*(verdict(each, target) for each in outcomes for target in each.targets), sep="\n")
    return 1 if any(s.problem for each in outcomes for s in each.samples.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
