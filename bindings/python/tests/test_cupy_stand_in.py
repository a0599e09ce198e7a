"""Against a stand-in for CuPy, which does not start on the mock."""

import sys
import weakref
from types import SimpleNamespace
from typing import Any

import numpy as np
import pitchcopy
import pytest
from cuda_driver import DeviceArray, Driver
from pitchcopy import _views

VALUES = np.arange(1, 24 * 40 + 1, dtype=np.float32).reshape(24, 40)
ZEROS = np.zeros_like(VALUES)
CURRENT = SimpleNamespace(ptr=0, asked=0)


class ndarray:
    def __init__(self, array: DeviceArray | np.ndarray) -> None:
        if isinstance(array, DeviceArray):
            layout, self.__cuda_array_interface__ = array.layout, array.__cuda_array_interface__
        else:
            layout, self.__cuda_array_interface__ = array, array.__array_interface__
        self.dtype, self.shape, self.strides = layout.dtype, layout.shape, layout.strides
        self.data = SimpleNamespace(ptr=self.__cuda_array_interface__["data"][0])


class Derived(ndarray):
    """Read by _views.py, with which the extension must agree."""


def get_current_stream() -> SimpleNamespace:
    CURRENT.asked += 1
    return CURRENT


@pytest.fixture(autouse=True)
def cupy(mock: Driver, monkeypatch: pytest.MonkeyPatch) -> None:
    cuda = SimpleNamespace(get_current_stream=get_current_stream)
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(ndarray=ndarray, cuda=cuda))
    CURRENT.ptr = 0
    # The extension learns of each type at its first copy.
    pitchcopy.copy(ndarray(mock.upload(ZEROS)), VALUES)
    CURRENT.asked = 0


@pytest.fixture(params=[ndarray, Derived])
def wrap(request: pytest.FixtureRequest) -> Any:
    return request.param


def test_the_extension_reads_both_arrays_and_asks_for_one_stream(
    mock: Driver, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.delattr(_views, "READERS")
    dst = ndarray(mock.upload(ZEROS))
    pitchcopy.copy(dst, ndarray(mock.upload(VALUES)))
    pitchcopy.copy(dst, VALUES, stream=0)
    assert CURRENT.asked == 1


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "f2", "f4", "i8", "c16", ">i4", "f4,u1"])
@pytest.mark.parametrize("index", [..., np.s_[::-2, 3:], np.s_[1, 2, ...], np.s_[:0]])
def test_views_agree_with_numpy(mock: Driver, wrap: type, dtype: str, index: Any) -> None:
    values = VALUES.astype(int).astype(dtype)
    expected, back = np.zeros_like(values), np.zeros_like(values)
    expected[index] = values[index]
    first, second = mock.upload(back), mock.upload(back.T)
    pitchcopy.copy(wrap(first[index]), values[index])
    pitchcopy.copy(wrap(second.T[index]), wrap(first[index]))
    pitchcopy.copy(back[index], wrap(second.T[index]))
    assert np.array_equal(mock.download(first), expected) and np.array_equal(back, expected)


def test_refusals(mock: Driver, wrap: type) -> None:
    memory = mock.upload(ZEROS)
    array = wrap(memory)
    with pytest.raises(TypeError, match="dst holds float32 and src holds int32"):
        pitchcopy.copy(array, VALUES.astype("i4"))
    with pytest.raises(TypeError, match="dst holds float32 and src holds >f4"):
        pitchcopy.copy(array, VALUES.astype(">f4"))
    with pytest.raises(ValueError, match=r"dst has shape \(24, 40\) and src has shape \(40, 24\)"):
        pitchcopy.copy(array, VALUES.T)
    with pytest.raises(ValueError, match="dst is read-only"):
        pitchcopy.copy(np.broadcast_to(VALUES, VALUES.shape), array)
    array.shape = (25, 40)
    with pytest.raises(pitchcopy.Error) as refusal:
        pitchcopy.copy(array, np.ones((25, 40), "f4"))
    assert refusal.value.status is pitchcopy.Status.OUT_OF_BOUNDS
    assert not mock.download(memory).any()


def test_axes_of_extent_1_do_not_count_against_the_rank(mock: Driver, wrap: type) -> None:
    values = VALUES.reshape(VALUES.shape + (1,) * 8)
    dst = mock.upload(0 * values)
    pitchcopy.copy(wrap(dst), values)
    assert np.array_equal(mock.download(dst), values)


def test_a_view_of_pinned_memory_may_be_read_on_return(mock: Driver, wrap: type) -> None:
    CURRENT.ptr, dst = mock.stream(), mock.pinned(ZEROS)
    pitchcopy.copy(wrap(dst), wrap(mock.upload(VALUES)))
    assert np.array_equal(dst, VALUES)


@pytest.mark.parametrize("named", [False, True])
def test_only_a_named_stream_keeps_the_arrays(mock: Driver, wrap: type, named: bool) -> None:
    stream, memory = mock.stream(), mock.upload(ZEROS)
    CURRENT.ptr = mock.stream() if named else stream
    dst = wrap(memory)
    reference = weakref.ref(dst)
    pitchcopy.copy(dst, wrap(mock.upload(VALUES)), stream=stream if named else None)
    del dst
    assert (reference() is not None) == named
    assert not mock.download(memory).any()
    mock.synchronize(stream)
    assert np.array_equal(mock.download(memory), VALUES)


def test_a_failure_to_find_the_stream_is_raised(
    mock: Driver, wrap: type, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.delattr(CURRENT, "ptr")
    with pytest.raises(AttributeError, match="ptr"):
        pitchcopy.copy(wrap(mock.upload(ZEROS)), VALUES)
