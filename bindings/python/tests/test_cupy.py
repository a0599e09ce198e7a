"""Against CuPy, on a GPU."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import pitchcopy
import pytest
from pitchcopy import _views

VALUES = np.arange(1, 5 * 33 * 40 + 1).reshape(5, 33, 40)
VIEWS = [
    lambda a: a,
    lambda a: a[1:, 3:29, 5:],
    lambda a: a.transpose(2, 0, 1),
    lambda a: a[::-1, ::3, ::-2],
    lambda a: a[1, 2, 3, ...],
    lambda a: a[:0],
]
SPIN = """extern "C" __global__ void spin() {
    for (long long start = clock64(); clock64() - start < 100000000;) {}
}"""


@pytest.fixture
def cupy(real_gpu):
    module = pytest.importorskip("cupy")
    yield module
    pitchcopy.trim()
    module.cuda.Device().synchronize()


@pytest.fixture
def delay(cupy):
    """Holds up the current stream for tens of milliseconds."""
    kernel = cupy.RawKernel(SPIN, "spin")
    kernel.compile()
    return lambda: kernel((1,), (1,), ())


@pytest.mark.parametrize("dtype", ["?", "u1", "f2", "f4", "i8", "c16"])
def test_views_agree_with_numpy(cupy, dtype):
    values = VALUES.astype(dtype)
    for view in VIEWS:
        expected, back = np.zeros_like(values), np.zeros_like(values)
        view(expected)[...] = view(values)
        packed, dst = cupy.zeros(view(values).shape, dtype), cupy.zeros(values.shape, dtype)
        pitchcopy.copy(packed, view(values))
        pitchcopy.copy(view(dst), packed)
        pitchcopy.copy(view(back), view(dst))
        assert np.array_equal(dst.get(), expected) and np.array_equal(back, expected)


def test_the_extension_reads_plain_arrays(cupy: Any, monkeypatch: pytest.MonkeyPatch) -> None:
    first, second, back = cupy.asarray(VALUES), cupy.asarray(VALUES), 0 * VALUES
    pitchcopy.copy(first, back)
    monkeypatch.delattr(_views, "READERS")
    pitchcopy.copy(first[::-1], VALUES)
    pitchcopy.copy(second, first)
    pitchcopy.copy(back, second)
    assert np.array_equal(back, VALUES[::-1])


def test_refusals(cupy: Any) -> None:
    dst = cupy.asarray(0 * VALUES)
    pitchcopy.copy(dst, 0 * VALUES)
    with pytest.raises(TypeError, match="dst holds int64 and src holds float64"):
        pitchcopy.copy(dst, cupy.asarray(VALUES.astype("f8")))
    with pytest.raises(ValueError, match=r"src has shape \(40, 33, 5\)"):
        pitchcopy.copy(dst, VALUES.T)
    assert not dst.get().any()


def test_managed_memory(cupy):
    dst = cupy.ndarray(VALUES.shape, VALUES.dtype, cupy.cuda.malloc_managed(VALUES.nbytes))
    pitchcopy.copy(dst, cupy.asarray(VALUES)[::-1])
    assert np.array_equal(dst.get(), VALUES[::-1])


@pytest.mark.parametrize("planned", [False, True])
def test_ordered_on_the_current_stream(cupy, delay, planned):
    values, src, dst = cupy.asarray(VALUES), cupy.asarray(0 * VALUES), cupy.asarray(0 * VALUES)
    plan = pitchcopy.Plan()
    plan.add(dst, src[:, :, ::-1])
    run = plan.run if planned else lambda: pitchcopy.copy(dst, src[:, :, ::-1])
    run()
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        delay()
        src.data.copy_from_device_async(values.data, values.nbytes, stream)
        run()
        assert not stream.done, "the copy waited"
        assert np.array_equal(dst.get(), VALUES[:, :, ::-1])


def test_a_named_stream_follows_a_dlpack_producer(cupy, delay):
    values, src, dst = cupy.asarray(VALUES), cupy.asarray(0 * VALUES), cupy.asarray(0 * VALUES)
    hidden = SimpleNamespace(__dlpack__=src.__dlpack__, __dlpack_device__=src.__dlpack_device__)
    consumer = cupy.cuda.Stream(non_blocking=True)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as producer:
        delay()
        src.data.copy_from_device_async(values.data, values.nbytes, producer)
        pitchcopy.copy(dst, hidden, stream=consumer)
    consumer.synchronize()
    assert np.array_equal(dst.get(), VALUES)


def test_to_pytorch_on_another_stream(cupy, delay):
    torch = pytest.importorskip("torch")
    values, src = cupy.asarray(VALUES), cupy.asarray(0 * VALUES)
    dst = torch.zeros(VALUES.shape, dtype=torch.int64, device="cuda")
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream, torch.cuda.stream(torch.cuda.Stream()):
        delay()
        src.data.copy_from_device_async(values.data, values.nbytes, stream)
        pitchcopy.copy(dst, src[::-1])
        assert np.array_equal(dst.cpu().numpy(), VALUES[::-1])


def test_memory_from_malloc(cupy):
    src = cupy.ndarray(VALUES.shape, VALUES.dtype, cupy.cuda.memory.malloc_system(VALUES.nbytes))
    dst = cupy.asarray(0 * VALUES)
    pitchcopy.copy(src, VALUES)
    pitchcopy.copy(dst, src[::-1])
    assert np.array_equal(dst.get(), VALUES[::-1])


def test_cupy_takes_our_arrays(cupy):
    array = pitchcopy.pitched_empty(VALUES.shape, VALUES.dtype)
    pitchcopy.copy(array, VALUES)
    for take in (cupy.asarray, cupy.from_dlpack):
        assert np.array_equal(take(array).get(), VALUES)
