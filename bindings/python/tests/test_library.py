"""fill, pinned and pitched arrays, explain, prepare and info."""

import gc
import weakref

import numpy as np
import pitchcopy
import pytest
from producers import DLPack, OldDLPack

VALUES = np.arange(1, 5 * 7 * 3 + 1, dtype=np.uint16).reshape(5, 7, 3)


@pytest.mark.parametrize(
    "dtype, value",
    [
        ("?", np.True_),
        ("u1", 255),
        ("i8", -(2**63)),
        ("i4", np.uint8(7)),
        ("f2", 0.1),
        ("f4", -np.inf),
        ("f8", 3),
        ("c8", 1 - 2j),
        (">i4", 258),
        ("S3", b"ab"),
        ("M8[s]", np.datetime64("2001-02-03")),
        ("i2,f4", (1, 2.5)),
        ("f4", np.array(2.5, "f4")),
    ],
)
def test_fill(gpu, dtype, value):
    host, expected = np.zeros((4, 6), dtype), np.zeros((4, 6), dtype)
    device = gpu.upload(host)
    expected[1:, ::-2] = value
    pitchcopy.fill(host[1:, ::-2], value)
    pitchcopy.fill(device[1:, ::-2], value)
    assert np.array_equal(host, expected) and np.array_equal(gpu.download(device), expected)


@pytest.mark.parametrize(
    "dtype, value, error",
    [
        ("u1", 256, OverflowError),
        ("u8", -1, OverflowError),
        ("f2", 1e9, OverflowError),
        ("i4", 1.5, TypeError),
        (">i4", 1.5, TypeError),
        ("f4", 1j, TypeError),
        ("f4", "1", TypeError),
        ("?", 2, TypeError),
        ("f4", np.array(1.0), TypeError),
        ("f8", np.ones(3), ValueError),
        ("O", 1, TypeError),
    ],
)
def test_fill_refuses_what_it_cannot_hold(dtype, value, error):
    dst = np.zeros(3, dtype)
    with pytest.raises(error):
        pitchcopy.fill(dst, value)
    assert not dst.any()


@pytest.mark.parametrize("value", [0, -1.5, 0.1, 257.0, 259.0, np.inf, np.nan])
def test_fill_of_a_type_known_by_name_alone(gpu, value):
    expected = np.full(3, value, pytest.importorskip("ml_dtypes").bfloat16)
    array = pitchcopy.pinned_empty(3, "bfloat16")
    pitchcopy.fill(array, value)
    assert np.asarray(array).tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    "name, fits, value, error",
    [
        (">i2", -32768, np.int64(70000), OverflowError),
        (">f4", float("inf"), 1e300, OverflowError),
        (">c8", 1j, 1e300j, OverflowError),
        ("g", 1.5, None, TypeError),
        ("g", 1e300, "1.5", TypeError),
        ("G", 1j, "1.5", TypeError),
        ("i8", 5, np.timedelta64(5, "ns"), TypeError),
        ("int4", -8, 100, OverflowError),
        ("int4", 7, 1.5, TypeError),
        ("bfloat16", 2.0**127, 3.4e38, OverflowError),
        ("float8_e4m3fn", 448, float("inf"), OverflowError),
        ("float4_e2m1fn", 6, 11, OverflowError),
        ("float4_e2m1fn", 0.5, float("nan"), OverflowError),
    ],
)
def test_fill_is_as_strict_for_unusual_numbers(name, fits, value, error):
    dtype = getattr(pytest.importorskip("ml_dtypes"), name) if len(name) > 3 else name
    dst = np.zeros(2, dtype)
    pitchcopy.fill(dst, fits)
    with pytest.raises(error, match="cannot hold|out of bounds"):
        pitchcopy.fill(dst, value)
    assert dst.tolist() == [fits] * 2


def test_a_recorded_fill_keeps_its_value(gpu):
    stream = gpu.stream()
    dst = gpu.upload(np.zeros((4, 6), "i8"), stream)
    pitchcopy.prepare()
    with gpu.capture(stream) as replay:
        pitchcopy.fill(dst[:2], 123456789)
        pitchcopy.fill(dst[2:], 987654321)
    reused = [bytes([i]) * 8 for i in range(200)]
    replay()
    assert reused and gpu.download(dst)[:, 0].tolist() == [123456789] * 2 + [987654321] * 2


@pytest.mark.parametrize("dtype", ["uint16", "u2", np.uint16, np.dtype("u2")])
@pytest.mark.parametrize("row_axes", [1, 2, 3])
def test_a_round_trip_through_pinned_and_pitched_arrays(gpu, dtype, row_axes):
    pinned = pitchcopy.pinned_empty(VALUES.shape, dtype)
    pitched = pitchcopy.pitched_empty(VALUES.shape, dtype, row_axes=row_axes)
    assert pitched.pitch % 256 == 0 and (pitched.pitch in pitched.strides) == (row_axes < 3)
    pitchcopy.copy(pitched, VALUES)
    pitchcopy.copy(pinned[::-1, ..., 1], DLPack(pitched[:, :, -2]))
    assert np.array_equal(np.asarray(pinned)[::-1, :, 1], VALUES[..., 1])
    with pytest.raises(TypeError, match="on a device"):
        np.asarray(pitched)


@pytest.mark.parametrize(
    "take", [np.asarray, np.from_dlpack, lambda a: np.from_dlpack(OldDLPack(a))]
)
def test_a_consumer_keeps_the_memory(mock, take):
    def frees():
        mock.library.pc_mock_calls.restype = int
        return mock.library.pc_mock_calls(b"cuMemFreeHost")

    pinned = pitchcopy.pinned_empty((2, 3), "int32")
    pitchcopy.fill(pinned, 7)
    pinned.__dlpack__()  # never consumed
    before, view = frees(), take(pinned[1])
    del pinned
    gc.collect()
    assert frees() == before and view.tolist() == [7, 7, 7]
    del view
    assert frees() == before + 1


@pytest.mark.parametrize("make", [pitchcopy.pinned_empty, pitchcopy.pitched_empty])
def test_unusual_arrays(gpu, make):
    assert make(0, "bool").shape == (0,) and make((), "bfloat16").strides == ()
    src = np.array([(1, 2.5)] * 3, "i2,f4")
    array, back = make(3, src.dtype), np.zeros_like(src)
    pitchcopy.copy(array, src)
    pitchcopy.copy(back, array)
    assert np.array_equal(back, src)
    with pytest.raises(BufferError):
        array.__dlpack__()
    with pytest.raises(TypeError, match="holds bfloat16 and src holds float16"):
        pitchcopy.copy(make(3, "bfloat16"), np.zeros(3, "f2"))
    for index in (3, -4, (0, 0), True):
        with pytest.raises(IndexError):
            array[index]
    with pytest.raises(ValueError, match="negative"):
        make((2, -1), "int8")
    with pytest.raises(TypeError, match="not plain bytes"):
        make(2, object)


def test_garbage_is_collected_before_memory_runs_out(mock):
    size = pitchcopy.info().devices[0].memory_bytes * 2 // 3
    cycle = [pitchcopy.pitched_empty((size >> 20, 1 << 20), "uint8")]
    cycle.append(cycle)
    first = weakref.ref(cycle[0])
    del cycle
    second = pitchcopy.pitched_empty((size >> 20, 1 << 20), "uint8")
    assert first() is None
    with pytest.raises(pitchcopy.Error) as failure:
        pitchcopy.pitched_empty(second.shape, "uint8")
    assert failure.value.status is pitchcopy.Status.OUT_OF_MEMORY


def test_explain_checks_and_copies_nothing(gpu):
    dst = gpu.upload(0 * VALUES)
    on_host = pitchcopy.explain(0 * VALUES, VALUES)
    assert "host" in on_host and pitchcopy.explain(dst, VALUES) != on_host
    with pytest.raises(pitchcopy.Error, match="overlap"):
        pitchcopy.explain(dst[1:], dst[:-1])
    assert not gpu.download(dst).any()


def test_info_and_prepare(gpu):
    info = pitchcopy.info()
    device = info.devices[0]
    assert info.problem is None and ("mock" in device.name) == gpu.is_mock
    assert f"pitchcopy {info.version}\n" in str(info) and f"  0: {device.name}, " in str(info)
    with pytest.raises(pitchcopy.Error, match="device"):
        pitchcopy.prepare(len(info.devices))


def test_every_public_name_has_a_docstring():
    assert all(getattr(pitchcopy, name).__doc__ for name in pitchcopy.__all__)
