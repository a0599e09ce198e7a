"""What an array means beyond its bytes is honoured or refused, and a type has one name."""

import array
import ctypes

import numpy as np
import pitchcopy
import pytest
from producers import DLPack, interface

RECORD = np.dtype([("a", "i4"), ("b", "f8"), ("c", "u2", 3)])


def records(first):
    values = np.zeros((4, 3), RECORD)
    for step, name in enumerate(RECORD.names):
        values[name].flat = first + 100 * step + np.arange(values[name].size)
    return values


def by_plan(dst, src):
    plan = pitchcopy.Plan()
    plan.add(dst, src)
    assert len(plan) == 1
    plan.run()


def by_indexed_plan(dst, src):
    plan = pitchcopy.Plan()
    plan.add_indexed(dst, src, range(4), range(4))
    assert len(plan) == 4
    plan.run()


@pytest.mark.parametrize("fields", [["a", "c"], ["c", "a"], ["b"], ["a", "b"]])
@pytest.mark.parametrize(
    "copy",
    [
        pitchcopy.copy,
        pitchcopy.copy_many,
        lambda dst, src: pitchcopy.copy_indexed(dst, src, None, [0, 1, 2, 3]),
        by_plan,
        by_indexed_plan,
    ],
)
def test_fields_outside_a_view_are_kept(copy, fields):
    dst, expected, src = records(0), records(0), records(1000)
    np.copyto(expected[fields], src[fields][::-1])
    copy(dst[fields], src[fields][::-1])
    assert dst.tobytes() == expected.tobytes()


def test_gaps_are_kept_through_an_interface_and_in_nested_records():
    inner = {"names": ["x"], "formats": ["u1"], "offsets": [1], "itemsize": 3}
    dtype = np.dtype([("p", inner, 2), ("q", "u1")])
    for wrap in (np.asarray, interface):
        dst = np.zeros(7, np.uint8)
        pitchcopy.copy(wrap(dst.view(dtype)), np.arange(1, 8, dtype=np.uint8).view(dtype))
        assert dst.tolist() == [0, 2, 0, 0, 5, 0, 7]


def test_errors_number_pairs_of_records_as_the_caller_does():
    dst, src = records(0)[["a", "c"]], records(1000)[["a", "c"]]
    with pytest.raises(pitchcopy.Error) as refusal:
        pitchcopy.copy_many([dst[0], dst[1], dst[2], dst[1]], src)
    assert {refusal.value.index, refusal.value.other_index} == {1, 3}


@pytest.mark.parametrize(
    "dtype, typestr",
    [
        ("u1", "u1"),
        ("u1", ">u1"),
        ("f4", "f4"),
        ("f4", "=f4"),
        ("?", "<b1"),
        ("S3", "<S3"),
        ("U2", "=U2"),
        ("M8[s]", "M8[s]"),
        ("m8[ms]", "=m8[1ms]"),
    ],
)
def test_spellings_of_a_type_string(dtype, typestr):
    src = np.arange(1, 5).astype(dtype)
    dst = np.zeros_like(src)
    pitchcopy.copy(dst, interface(src, typestr=typestr))
    assert np.array_equal(dst, src)


@pytest.mark.parametrize(
    "dtype, src",
    [
        (">i4", (ctypes.c_int32.__ctype_be__ * 2)(1, 2)),
        ("l", (ctypes.c_long * 2)(1, 2)),
        ("g", (ctypes.c_longdouble * 2)(1, 2)),
        ("q", array.array("l", [1, 2])),
        ("U1", memoryview(np.array(["1", "2"]))),
        ("i4,i4", memoryview(np.array([1, 2]).astype("i4,i4"))),
    ],
)
def test_spellings_of_a_buffer_format(dtype, src):
    dst = np.zeros(2, dtype)
    pitchcopy.copy(dst, src)
    assert np.array_equal(dst, np.array([1, 2]).astype(dtype))


def test_titles_and_metadata_are_no_part_of_a_type():
    dst = np.zeros(2, [(("title", "x"), np.dtype("i4", metadata={"note": 1}))])
    for wrap in (np.asarray, interface):
        dst.fill(0)
        pitchcopy.copy(wrap(dst), np.array([(1,), (2,)], [("x", "i4")]))
        assert dst["x"].tolist() == [1, 2]


@pytest.mark.parametrize("scalar", [np.float32(2), np.datetime64("2001-02-03"), records(5)[1, 1]])
def test_a_numpy_scalar_is_a_source_alone(scalar):
    dst = np.zeros((), scalar.dtype)
    with pytest.raises(ValueError, match="read-only"):
        pitchcopy.copy(scalar, dst)
    pitchcopy.copy(dst, scalar)
    assert dst == scalar


def test_a_mask_is_never_dropped():
    plain, masked = np.zeros(3), np.ma.array([1.0, 2, 3], mask=[0, 1, 0])
    for dst, src in [(plain, masked), (masked, plain)]:
        with pytest.raises(TypeError, match="mask"):
            pitchcopy.copy(dst, src)
    assert not plain.any() and masked.data.all()
    pitchcopy.copy(plain, np.ma.array([1.0, 2, 3], mask=False))
    assert plain.all()


def test_a_unit_is_never_dropped():
    class Quantity(np.ndarray):
        def __array_function__(self, *arguments):
            return NotImplemented

    def quantity(value, unit):
        result = np.full(3, value).view(Quantity)
        result.unit = unit
        return result

    dst = quantity(0.0, "m")
    for src in (quantity(1.0, "km"), np.ones(3)):
        with pytest.raises(TypeError, match="dst holds float64 m and src holds float64"):
            pitchcopy.copy(dst, src)
    pitchcopy.copy(dst, quantity(2.0, "m"))
    assert dst.tolist() == [2, 2, 2]


def test_plain_subclasses(tmp_path):
    mapped = np.memmap(tmp_path / "values", np.int64, "w+", shape=(2, 3))
    pitchcopy.copy(mapped, np.arange(6).reshape(3, 2).view(np.recarray).T)
    assert mapped.tolist() == [[0, 2, 4], [1, 3, 5]]


@pytest.mark.parametrize("name", ["__cuda_array_interface__", "__array_interface__"])
def test_dlpack_serves_when_an_interface_raises(name):
    def refuse(self):
        raise KeyError("no type string")

    dst = np.zeros(3)
    pitchcopy.copy(dst, type("Both", (DLPack,), {name: property(refuse)})(np.ones(3)))
    assert dst.all()
    with pytest.raises(KeyError, match="no type string"):
        pitchcopy.copy(dst, type("One", (), {name: property(refuse)})())


def test_the_types_of_ml_dtypes_are_all_distinct():
    ml_dtypes = pytest.importorskip("ml_dtypes")
    kinds = [
        k for k in vars(ml_dtypes).values() if isinstance(k, type) and issubclass(k, np.generic)
    ]
    assert len(kinds) > 10
    for kind in kinds:
        src = np.array([1, 0, 1]).astype(kind)
        dst = np.zeros_like(src)
        for other in [*kinds, f"V{src.itemsize}", f"u{src.itemsize}"]:
            if other is not kind:
                with pytest.raises(TypeError, match="does not convert"):
                    pitchcopy.copy(np.zeros(3, other), src)
        pitchcopy.copy(dst, src)
        assert dst.tobytes() == src.tobytes()
