"""Device memory, streams and lifetimes, on the mock or on a GPU."""

import ctypes
import threading
import weakref
from types import SimpleNamespace

import numpy as np
import pitchcopy
import pytest
from producers import cuda_interface

VALUES = np.arange(1, 24 * 40 + 1, dtype=np.float32).reshape(24, 40)
ZEROS = np.zeros_like(VALUES)


@pytest.mark.parametrize("no_kernels", [False, True])
@pytest.mark.parametrize("pinned", [False, True])
def test_a_strided_round_trip(gpu, pinned, no_kernels):
    host = gpu.pinned if pinned else np.copy
    first, second, back = gpu.upload(ZEROS), gpu.upload(ZEROS.T), host(ZEROS)
    pitchcopy.copy(first[::-1], host(VALUES), no_kernels=no_kernels)
    pitchcopy.copy(second.T, first, no_kernels=no_kernels, max_blocks=2)
    pitchcopy.copy(back[:, ::2], second.T[::-1, ::2], no_kernels=no_kernels)
    assert np.array_equal(back[:, ::2], VALUES[:, ::2]) and not back[:, 1::2].any()


def test_an_array_that_claims_more_than_its_allocation(gpu):
    dst = gpu.upload(ZEROS)
    claim = dst.__cuda_array_interface__ | {"shape": (25, 40)}
    with pytest.raises(pitchcopy.Error) as refusal:
        pitchcopy.copy(SimpleNamespace(__cuda_array_interface__=claim), np.ones((25, 40), "f4"))
    assert refusal.value.status is pitchcopy.Status.OUT_OF_BOUNDS
    assert not gpu.download(dst).any()


def test_pinned_memory_may_have_the_cuda_interface(gpu):
    dst = gpu.pinned(ZEROS)
    mapped = SimpleNamespace(__cuda_array_interface__=dst.__array_interface__)
    pitchcopy.copy(mapped, gpu.upload(VALUES))
    assert np.array_equal(dst, VALUES)


def test_a_copy_is_queued_on_the_arrays_stream(mock):
    stream = mock.stream()
    dst = mock.upload(ZEROS, stream)
    pitchcopy.copy(dst, mock.upload(VALUES, stream))
    assert not mock.download(dst).any()
    mock.synchronize(stream)
    assert np.array_equal(mock.download(dst), VALUES)


@pytest.mark.parametrize(
    "wrap",
    [
        int,
        lambda handle: SimpleNamespace(cuda_stream=handle),
        lambda handle: SimpleNamespace(ptr=handle, wait_event=None),
        lambda handle: SimpleNamespace(__cuda_stream__=lambda: (0, handle)),
    ],
)
def test_a_named_stream_leaves_the_wait_to_the_caller(mock, wrap):
    stream, dst = mock.stream(), mock.pinned(ZEROS)
    pitchcopy.copy(dst, mock.upload(VALUES), stream=wrap(stream))
    assert not dst.any()
    mock.synchronize(stream)
    assert np.array_equal(dst, VALUES)


def test_blocking(gpu):
    dst = gpu.upload(ZEROS)
    pitchcopy.copy(dst, gpu.upload(VALUES), stream=gpu.stream(), blocking=True)
    assert np.array_equal(gpu.download(dst), VALUES)


def test_arrays_on_two_streams_are_ordered_with_both(gpu):
    src, dst = gpu.upload(ZEROS, gpu.stream()), gpu.upload(ZEROS, gpu.stream())
    pitchcopy.copy(src, gpu.pinned(VALUES))
    pitchcopy.copy(dst, src)
    assert np.array_equal(gpu.download(dst), VALUES)


@pytest.mark.parametrize("release", [pitchcopy.trim, lambda: pitchcopy.copy(bytearray(1), b"a")])
def test_arrays_live_while_their_copy_is_queued(mock, release):
    stream = mock.stream()
    dst, src = mock.upload(ZEROS, stream), mock.pinned(VALUES)
    references = [weakref.ref(dst), weakref.ref(src)]
    pitchcopy.copy(dst, src)
    del dst, src
    assert all(reference() is not None for reference in references)
    mock.synchronize(stream)
    release()
    assert all(reference() is None for reference in references)


def test_a_thread_with_no_context_waits_instead(gpu):
    dst, src = gpu.upload(ZEROS), gpu.pinned(VALUES)
    thread = threading.Thread(target=pitchcopy.copy, args=(dst, src))
    thread.start()
    thread.join()
    src.fill(0)
    assert np.array_equal(gpu.download(dst), VALUES)


def test_capture_records_and_survives_earlier_copies(gpu):
    stream = gpu.stream()
    src, middle = gpu.pinned(ZEROS), gpu.upload(ZEROS, stream)
    dst = gpu.pinned(ZEROS)
    pitchcopy.copy(middle, src)
    gpu.synchronize(stream)
    with gpu.capture(stream) as replay:
        pitchcopy.copy(middle[::-1], src)
        pitchcopy.copy(dst, middle)
        with pytest.raises(pitchcopy.Error, match="capturing"):
            pitchcopy.copy(dst, middle, blocking=True)
    src[...] = VALUES
    assert not dst.any()
    replay()
    assert np.array_equal(dst, VALUES[::-1])


def test_the_gil_is_released(mock):
    """The copy waits for a host function, which needs the GIL."""
    stream, ran = mock.stream(), []
    dst, src = mock.upload(ZEROS), mock.upload(VALUES)
    callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(ran.append)
    mock.call("cuLaunchHostFunc", ctypes.c_void_p(stream), callback, None)
    pitchcopy.copy(dst, src, stream=stream, blocking=True)
    assert ran


def test_a_driver_failure_carries_its_code(mock):
    dst, src = mock.upload(ZEROS), mock.upload(VALUES)
    mock.call("pc_mock_fail", b"cuStreamSynchronize", ctypes.c_uint64(1), 999)
    with pytest.raises(pitchcopy.Error) as failure:
        pitchcopy.copy(dst, src, blocking=True)
    assert (failure.value.status, failure.value.driver_code) == (pitchcopy.Status.DRIVER, 999)


def hold_back(gpu, dst, stream):
    """Queues a copy of VALUES to `dst`, a host array. On the mock it runs only once awaited."""
    source = gpu.upload(VALUES).pointer
    arguments = map(ctypes.c_void_p, (dst.ctypes.data, source, dst.nbytes, stream))
    gpu.call("cuMemcpyAsync", *arguments)


def test_numpy_arrays_over_managed_memory_are_done_with_on_return(gpu):
    src, dst, device = gpu.managed(VALUES), gpu.managed(ZEROS), gpu.upload(ZEROS)
    plan = pitchcopy.Plan()
    plan.add(dst, src)
    for copy in (plan.run, lambda: pitchcopy.copy(dst, src), lambda: pitchcopy.copy_many(dst, src)):
        dst.fill(0)
        copy()
        assert np.array_equal(dst, VALUES)
    pitchcopy.copy(device, src)
    src.fill(0)
    assert np.array_equal(gpu.download(device), VALUES)


@pytest.mark.parametrize("memory", ["pinned", "managed"])
def test_a_numpy_subclass_may_name_a_stream(gpu, memory):
    class Mapped(np.ndarray):
        @property
        def __cuda_array_interface__(self):
            return self.__array_interface__ | {"stream": stream}

    stream, src, dst = gpu.stream(), getattr(gpu, memory)(ZEROS), ZEROS.copy()
    hold_back(gpu, src, stream)
    pitchcopy.copy(dst, src.view(Mapped))
    assert np.array_equal(dst, VALUES)


def test_a_named_stream_follows_the_stream_of_an_interface(mock):
    src, dst = mock.upload(ZEROS, mock.stream()), mock.upload(ZEROS)
    named = mock.stream()
    pitchcopy.copy(src, mock.pinned(VALUES))
    pitchcopy.copy(dst, src, stream=named)
    assert not mock.download(dst).any()
    mock.synchronize(named)
    assert np.array_equal(mock.download(dst), VALUES)


def test_dlpack_orders_a_producer_whose_interface_names_no_stream(mock):
    src, dst = pitchcopy.pitched_empty(VALUES.shape, "float32"), mock.upload(ZEROS, mock.stream())
    busy, asked = mock.stream(), []

    def export(*, stream, **others):
        asked.append(stream)
        mock.synchronize(busy)
        return src.__dlpack__(stream=-1, **others)

    interface = src.__cuda_array_interface__ | {"version": 2}
    del interface["stream"]
    producer = SimpleNamespace(
        __cuda_array_interface__=interface,
        __dlpack__=export,
        __dlpack_device__=src.__dlpack_device__,
    )
    pitchcopy.copy(src, mock.upload(VALUES), stream=busy)
    pitchcopy.copy(dst, producer)
    mock.synchronize(dst.stream)
    assert asked == [dst.stream] and np.array_equal(mock.download(dst), VALUES)


def test_a_gpu_array_in_memory_from_malloc(gpu):
    """As on Grace Hopper, where a kernel on the array's stream may still be writing it."""
    stream, values, dst = gpu.stream(), ZEROS.copy(), gpu.upload(ZEROS)
    write = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: np.copyto(values, VALUES))
    gpu.call("cuLaunchHostFunc", ctypes.c_void_p(stream), write, None)
    pitchcopy.copy(dst, cuda_interface(values, stream=stream))
    assert np.array_equal(gpu.download(dst), VALUES)


def test_a_gpu_array_that_was_freed(gpu):
    freed = gpu.upload(np.zeros(1 << 22, "f4"))[: VALUES.size]
    gpu.call(*gpu.owned.pop())
    with pytest.raises(pitchcopy.Error):
        pitchcopy.copy(freed, VALUES.ravel())


@pytest.mark.parametrize("upload", [False, True])
def test_a_deferred_copy_keeps_its_host_array(mock, upload):
    stream, host = mock.stream(), np.tile(VALUES if upload else ZEROS, (300, 1))
    expected = np.tile(VALUES, (300, 1))
    device = mock.upload(0 * expected if upload else expected, stream)
    view = host[:]
    reference = weakref.ref(view)
    pitchcopy.copy(*((device, view) if upload else (view, device)), deferred=True)
    del view
    assert reference() is not None
    pitchcopy.synchronize(stream)
    assert reference() is None
    assert np.array_equal(mock.download(device), expected) and np.array_equal(host, expected)
