"""Times PyTorch's and CuPy's own copies, for compare.py to run with and without the preload.

Each line is a group, a name and the median microseconds, separated by tabs. After each, the
program waits for a line on standard input, or for its end.
"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import cupy
import numpy
import torch


def measure(group: str, name: str, job: Callable[[], Any], is_right: Callable[[Any], bool]) -> None:
    """With a pause before each job, as in a program that computes between its copies."""
    times: list[float] = []
    result = None
    deadline = time.perf_counter() + 0.15
    while len(times) < 5 or time.perf_counter() < deadline:
        del result
        time.sleep(0.002)
        start = time.perf_counter()
        result = job()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    if not is_right(result):
        raise SystemExit(f"{name}: wrong values")
    print(f"{group}\t{name}\t{statistics.median(times) * 1e6:.1f}", flush=True)
    sys.stdin.readline()


def to_host(tensor: torch.Tensor) -> torch.Tensor:
    """Through pinned memory, which the preload leaves alone."""
    return torch.empty(tensor.shape, dtype=tensor.dtype, pin_memory=True).copy_(tensor)


def tensors_and_arrays(mebibytes: int) -> None:
    on_device = torch.rand(mebibytes << 18, device="cuda")
    host = to_host(on_device).clone()
    size = f"{mebibytes} MiB"
    measure("slow", f"tensor.cuda(), {size}", host.cuda, on_device.equal)
    measure("slow", f"tensor.cpu(), {size}", on_device.cpu, host.equal)

    values = host.numpy().copy()
    array = cupy.zeros(values.shape, values.dtype)
    measure(
        "slow",
        f"CuPy set, {size}",
        lambda: array.set(values),
        lambda _: on_device.equal(torch.from_dlpack(array)),
    )
    measure("slow", f"CuPy get, {size}", array.get, lambda got: numpy.array_equal(got, values))


def state_dict() -> None:
    layer = torch.nn.TransformerEncoderLayer(1024, 16, 4096, batch_first=True, device="cuda")
    model = torch.nn.TransformerEncoder(layer, 24)
    wanted = {name: torch.rand_like(value) for name, value in model.state_dict().items()}
    state = {name: to_host(value).clone() for name, value in wanted.items()}
    measure(
        "slow",
        "load_state_dict, 1.2 GB",
        lambda: model.load_state_dict(state),
        lambda _: all(value.equal(wanted[name]) for name, value in model.state_dict().items()),
    )


def small_tensors() -> None:
    small = torch.rand(16)
    measure(
        "alone",
        "1,000 tensor.cuda() of 64 bytes",
        lambda: [small.cuda() for _ in range(1000)],
        lambda copies: small.equal(to_host(copies[-1])),
    )


if __name__ == "__main__":
    tensors_and_arrays(4)
    tensors_and_arrays(256)
    state_dict()
    small_tensors()
