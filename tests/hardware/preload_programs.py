"""PyTorch, CuPy, JAX and an nvcc program give the same results with and without the preload.

usage: preload_programs.py PRELOAD [NVCC_PROGRAM]

Frameworks that are not installed are skipped.
"""

import ctypes
import hashlib
import importlib.util
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor


def print_digest(name, array):
    print(name, hashlib.sha256(array.tobytes()).hexdigest())


def torch_program():
    import torch

    torch.manual_seed(0)
    torch.backends.cudnn.deterministic = True
    model = torch.nn.Sequential(
        torch.nn.Conv2d(3, 4, 8, stride=8), torch.nn.Flatten(), torch.nn.Linear(4096, 1024)
    ).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    data = torch.utils.data.TensorDataset(torch.rand(64, 3, 256, 256), torch.rand(64, 1024))
    for pin_memory in (False, True):
        loader = torch.utils.data.DataLoader(data, 16, num_workers=2, pin_memory=pin_memory)
        for images, targets in loader:
            optimizer.zero_grad()
            loss = (model(images.cuda(non_blocking=True)) - targets.cuda()).square().mean()
            loss.backward()
            optimizer.step()
            print("loss", loss.item())
    print_digest("weights", model[2].weight.detach().cpu().numpy())

    given, copied = torch.zeros(4 << 20, device="cuda"), torch.zeros(4 << 20, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        copied.copy_(given)
        doubled = copied * 2
    for _ in range(2):
        given.copy_(torch.rand(4 << 20))
        graph.replay()
        print_digest("replayed", doubled.cpu().numpy())


def cupy_program():
    import cupy
    import numpy

    values = numpy.random.default_rng(0).random((2048, 2048))
    array = cupy.empty(values.shape)
    with cupy.cuda.Stream(non_blocking=True):
        array.set(values)
        values[:] = 0
        print_digest("on a stream", (array + 1).get())
    print_digest("set", array.get())


def jax_program():
    import jax
    import numpy

    values = numpy.random.default_rng(0).random((4096, 4096), numpy.float32)
    print_digest("jitted", numpy.asarray(jax.jit(lambda x: x.T + 1)(jax.device_put(values))))


FRAMEWORKS = {"torch": torch_program, "cupy": cupy_program, "jax": jax_program}


def run(command, **settings):
    environment = {**os.environ, "XLA_PYTHON_CLIENT_PREALLOCATE": "false", **settings}
    limit = float(os.environ.get("PITCHCOPY_TEST_TIMEOUT", "120")) or None
    try:
        done = subprocess.run(
            command, env=environment, capture_output=True, timeout=limit, check=False
        )
    except subprocess.TimeoutExpired as late:
        done = subprocess.CompletedProcess(command, -1, late.stdout or b"", b"it hung")
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def fault_of(name, alone, preloaded):
    if alone[0] != 0 or alone[:2] != preloaded[:2]:
        return f"alone: {alone}\npreloaded: {preloaded}"
    # JAX packs pageable memory into pinned buffers of its own, so it may offer nothing slow.
    counted = "seen" if name == "jax" else "taken"
    if not re.search(rf"{counted}: [1-9]", preloaded[2]):
        return f"no copy was {counted}"
    return "a context was missed" if re.search("not loaded|no staging ring", preloaded[2]) else None


def main(preload, nvcc_program=None):
    try:
        has_gpu = ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        has_gpu = False
    commands = {} if nvcc_program is None else {"nvcc": [os.path.abspath(nvcc_program)]}
    for name in FRAMEWORKS:
        if importlib.util.find_spec(name) is not None:
            commands[name] = [sys.executable, __file__, name]
        else:
            print(f"{name}: skipped, since it is not installed")
    if not has_gpu or not commands:
        print("skipped: there is no GPU, or nothing to run on it")
        return 77

    settings = {"LD_PRELOAD": os.path.abspath(preload), "PITCHCOPY_RUN_REPORT": "1"}
    with ThreadPoolExecutor(2 * len(commands)) as pool:
        runs = {
            name: (pool.submit(run, command), pool.submit(run, command, **settings))
            for name, command in commands.items()
        }
    failures = 0
    for name, (alone, preloaded) in runs.items():
        fault = fault_of(name, alone.result(), preloaded.result())
        print(f"{name}: {fault or 'the same results'}\n{preloaded.result()[2]}")
        failures += fault is not None
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(FRAMEWORKS[sys.argv[1]]() if sys.argv[1] in FRAMEWORKS else main(*sys.argv[1:]))
