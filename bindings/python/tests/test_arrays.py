"""What counts as an array, and what is refused. None of this needs a driver."""

import array
import ctypes
import pickle
import random
import re
from pathlib import Path

import numpy as np
import pitchcopy
import pytest
from pitchcopy import Status
from producers import DLPack, OldDLPack, interface


def random_view(rng, shape):
    """A function that takes such a view, and the shape of the array to take it from."""
    order = rng.sample(range(len(shape)), len(shape))
    steps = [rng.choice([1, 1, 2, -1, -3]) for _ in shape]
    whole = [shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)]
    slices = (*(slice(None, None, step) for step in steps), ...)
    return lambda values: values[slices].transpose(np.argsort(order)), whole


@pytest.mark.parametrize("wrap", [np.asarray, memoryview, interface, DLPack, OldDLPack])
def test_random_views_agree_with_numpy(wrap):
    rng = random.Random(1)
    for _ in range(100):
        shape = [rng.randint(1, 5) for _ in range(rng.randint(0, 4))]
        dtype = rng.choice(["?", "u1", "i2", "f2", "f4", "i8", "c8", "c16"])
        dst_view, dst_shape = random_view(rng, shape)
        src_view, src_shape = random_view(rng, shape)
        src = np.random.default_rng(2).integers(0, 99, src_shape).astype(dtype)
        dst, expected = np.ones(dst_shape, dtype), np.ones(dst_shape, dtype)
        dst_view(expected)[...] = src_view(src)
        pitchcopy.copy(wrap(dst_view(dst)), src_view(src))
        assert np.array_equal(dst, expected)
        dst.fill(1)
        pitchcopy.copy(dst_view(dst), wrap(src_view(src)))
        assert np.array_equal(dst, expected)


@pytest.mark.parametrize("dtype", ["M8[s]", ">i4", "U3", "S5", "g", [("x", "f4"), ("y", "u1", 3)]])
def test_unusual_elements(dtype):
    src = np.arange(12).astype(dtype)
    dst = np.zeros_like(src)
    pitchcopy.copy(dst, src[::-1])
    assert np.array_equal(dst, src[::-1])


def test_standard_library_buffers():
    dst = (ctypes.c_int32 * 3)()
    pitchcopy.copy(dst, array.array("i", [1, 2, 3]))
    assert list(dst) == [1, 2, 3]
    text = bytearray(b"......")
    pitchcopy.copy(memoryview(text)[::-2], b"abc")
    assert text == b".c.b.a"


def test_a_broadcast_source_fills():
    dst = np.zeros((3, 4))
    pitchcopy.copy(dst[:, 1:3], np.broadcast_to(7.0, (3, 2)))
    assert dst.tolist() == [[0, 7, 7, 0]] * 3


def test_an_empty_array_is_a_no_op():
    dst = np.ones((4, 4))
    pitchcopy.copy(dst[:0], np.empty((0, 4)))
    pitchcopy.copy(bytearray(), b"")
    assert dst.all()


@pytest.mark.parametrize("shape", [(0,), (11,), (13,), (1,), (3, 4), ()])
def test_shapes_must_match(shape):
    dst = np.zeros(shape)
    with pytest.raises(ValueError, match=r"src has shape \(12,\)"):
        pitchcopy.copy(dst, np.ones(12))
    assert not dst.any()


@pytest.mark.parametrize("size", [0, 47])
def test_a_short_buffer_is_refused(size):
    values = np.ones(12, np.float32)
    short = interface(values, data=bytearray(size))
    for dst, src in [(short, values), (values, short)]:
        with pytest.raises(pitchcopy.Error) as refusal:
            pitchcopy.copy(dst, src)
        assert refusal.value.status in (Status.OUT_OF_BOUNDS, Status.INVALID_VALUE)
    assert values.all() and not any(short.__array_interface__["data"])


@pytest.mark.parametrize(
    "one, other",
    [("f4", "i4"), ("f4", "f8"), ("<i4", ">i4"), ("M8[s]", "M8[ms]"), ("f4,i4", "i4,f4")],
)
def test_element_types_must_match(one, other):
    with pytest.raises(TypeError, match="does not convert"):
        pitchcopy.copy(np.zeros(3, one), np.zeros(3, other))


@pytest.mark.parametrize("dtype", ["O", "i4,O", [("a", [("b", "O")])], np.dtypes.StringDType()])
def test_object_references_are_refused(dtype):
    with pytest.raises(TypeError, match="not plain bytes"):
        pitchcopy.copy(np.zeros(3, dtype), np.zeros(3, dtype))


@pytest.mark.parametrize("wrap", [np.asarray, interface, DLPack, bytes])
def test_a_read_only_destination_is_refused(wrap):
    dst = np.zeros(3, np.uint8)
    dst.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        pitchcopy.copy(wrap(dst), b"abc")
    assert not dst.any()


def test_overlap_is_refused():
    values = np.arange(8)
    with pytest.raises(pitchcopy.Error, match="overlap") as refusal:
        pitchcopy.copy(values[1:], values[:-1])
    for error in (refusal.value, pickle.loads(pickle.dumps(refusal.value))):
        assert error.status is Status.OVERLAP and error.index is None
    assert values.tolist() == list(range(8))


def test_axes_of_extent_1_do_not_count_against_the_rank():
    dst = np.zeros((2,) * 8 + (1,) * 4)
    pitchcopy.copy(dst, np.ones_like(dst))
    assert dst.all()
    deep = interface(dst, shape=(1,) * 65, strides=None)
    with pytest.raises(pitchcopy.Error, match="rank") as refusal:
        pitchcopy.copy(deep, deep)
    assert refusal.value.status is Status.NOT_SUPPORTED


@pytest.mark.parametrize("order", ["dense", "exchanged", "shuffled"])
@pytest.mark.parametrize("how", ["copy", "plan", "many", "indexed", "indexed plan"])
def test_many_axes(order, how):
    axes = list(range(20 if how in ("copy", "plan") else 14))
    if order == "exchanged":
        axes[3], axes[11] = 11, 3
    elif order == "shuffled":
        random.Random(3).shuffle(axes)
    src = np.arange(1 << len(axes), dtype=np.int32).reshape((2,) * len(axes)).transpose(axes)
    dst, plan = np.zeros(src.shape, np.int32), pitchcopy.Plan()
    {
        "copy": lambda: pitchcopy.copy(dst, src),
        "plan": lambda: plan.add(dst, src),
        "many": lambda: pitchcopy.copy_many(dst, src),
        "indexed": lambda: pitchcopy.copy_indexed(dst, src, [1, 0], [1, 0]),
        "indexed plan": lambda: plan.add_indexed(dst, src, [1, 0], [1, 0]),
    }[how]()
    plan.run()
    assert np.array_equal(dst, src)


def test_an_empty_array_of_many_axes():
    dst = np.ones((3,) * 10)
    pitchcopy.copy(dst[:0], np.zeros((3,) * 10).T[:0])
    assert dst.all()


def test_overlap_may_be_allowed():
    values = np.arange(12).reshape(6, 2)
    pitchcopy.copy(values[1:], values[:-1, ::-1], allow_overlap=True)
    assert values.tolist() == [[0, 1], [1, 0], [3, 2], [5, 4], [7, 6], [9, 8]]
    with pytest.raises(pitchcopy.Error) as refusal:
        twice = np.lib.stride_tricks.as_strided(values, (2, 2), (8, 8))
        pitchcopy.copy(twice, np.ones((2, 2), int), allow_overlap=True)
    assert refusal.value.status is Status.OVERLAP and values[0, 0] == 0


def test_bad_arguments():
    with pytest.raises(TypeError, match="list is no array"):
        pitchcopy.copy(bytearray(1), [1])
    with pytest.raises(TypeError, match="not a CUDA stream"):
        pitchcopy.copy(bytearray(1), b"a", True)
    with pytest.raises(TypeError, match="needs dst and src"):
        pitchcopy.copy(src=b"a")
    with pytest.raises(TypeError, match="at most 7"):
        pitchcopy.copy(*[0] * 8)
    with pytest.raises(ValueError, match="both blocking and deferred"):
        pitchcopy.copy(bytearray(1), b"a", blocking=True, deferred=True)
    for keyword in ("dst", "colour"):
        with pytest.raises(TypeError, match=keyword):
            pitchcopy.copy(bytearray(1), b"a", **{keyword: 0})
    for option in ("stream", "max_blocks", "max_host_threads"):
        with pytest.raises(ValueError, match=f"{option} -1"):
            pitchcopy.copy(bytearray(1), b"a", **{option: -1})


def test_constants_are_the_headers():
    """The extension takes its structs from the header, so only these are written twice."""
    header = (Path(__file__).parents[3] / "include" / "pitchcopy.h").read_text()
    defined = {name: int(value) for name, value in re.findall(r"define PC_ERR_(\w+) (\d+)", header)}
    assert defined == {status.name: status.value for status in Status}
