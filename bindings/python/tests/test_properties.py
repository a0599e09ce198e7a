"""Any element type, views and producers give NumPy's result, or a refusal with nothing written."""

from contextlib import suppress
from math import prod

import numpy as np
import pitchcopy
import pytest
from cuda_driver import bytes_of
from producers import DLPack, OldDLPack, cuda_interface, interface

hypothesis = pytest.importorskip("hypothesis")
from hypothesis import strategies as st  # noqa: E402
from hypothesis.extra import numpy as npst  # noqa: E402

SETTINGS = hypothesis.settings(
    max_examples=200,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
REFUSALS = (TypeError, ValueError, BufferError, pitchcopy.Error)
NUMBERS = [np.dtype(name) for name in "? u1 i2 f2 u4 f4 i8 f8 c8 c16".split()]
UNUSUAL = [np.dtype(name) for name in ">i4 >f8 g S3 U2 V5 M8[s] m8[ns]".split()]
with suppress(ImportError):
    import ml_dtypes

    UNUSUAL += map(np.dtype, [ml_dtypes.bfloat16, ml_dtypes.float8_e5m2, ml_dtypes.int4])


class Subclass(np.ndarray):
    pass


HOST_PRODUCERS = {
    "numpy": np.asarray,
    "subclass": lambda values: values.view(Subclass),
    "buffer": memoryview,
    "interface": interface,
    "dlpack": DLPack,
    "old dlpack": OldDLPack,
}
# These can describe every element type, so a matching pair of them is never refused.
COMPLETE = ["numpy", "subclass", "device", "pinned", "managed"]


@st.composite
def record_types(draw):
    formats = draw(st.lists(st.sampled_from(NUMBERS + UNUSUAL), min_size=1, max_size=4))
    fields = [(f"f{i}", each, draw(st.sampled_from([(), (2,)]))) for i, each in enumerate(formats)]
    whole = np.dtype(fields, align=draw(st.booleans()))
    return whole[draw(st.lists(st.sampled_from(whole.names), min_size=1, unique=True))]


element_types = st.sampled_from(NUMBERS) | st.sampled_from(UNUSUAL) | record_types()


@st.composite
def views(draw, shape):
    """The shape of an array, and a function that takes a view of `shape` from it."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, -1, 2, -2][: 3 if len(shape) > 5 else 5])) for _ in shape]
    whole = [max(shape[axis], 1) * abs(step) for axis, step in zip(order, steps, strict=True)]
    slices = (*(slice(None, None, step) for step in steps), ...)
    ends = (*map(slice, shape), ...)
    return whole, lambda values: values[slices].transpose(np.argsort(order))[ends]


class Side:
    """A view of random bytes through a producer, and a NumPy twin to work the answer out on."""

    def __init__(self, data, gpu, dtype, shape, producers):
        self.gpu, self.producer = gpu, data.draw(st.sampled_from(producers))
        whole, take = data.draw(views(shape))
        rng = np.random.default_rng(data.draw(st.integers(0, 9)))
        # NumPy's own copies may turn any byte but 0 of a bool into 1.
        top = 2 if "?" in repr(dtype) or dtype.kind == "b" else 256
        raw = rng.integers(0, top, prod(whole) * dtype.itemsize, np.uint8)
        self.expected = raw.copy()
        self.twin = take(self.expected.view(dtype).reshape(whole))
        self.whole = raw.view(dtype).reshape(whole)
        if self.producer == "device":
            self.whole = gpu.upload(self.whole)
            self.array = self.whole.apply(take)
        elif self.producer in ("pinned", "managed"):
            self.whole = getattr(gpu, self.producer)(self.whole)
            self.array = take(self.whole)
        else:
            wrap = HOST_PRODUCERS.get(self.producer, cuda_interface)
            try:
                self.array = wrap(take(self.whole))
            except ValueError:  # NumPy has no buffer format for this type
                self.array = take(self.whole)

    def check(self):
        if self.producer == "device":
            self.gpu.download(self.whole)
        actual = self.whole.mirror if self.producer == "device" else self.whole
        assert bytes_of(actual).tobytes() == self.expected.tobytes()


def copy_fields(dst, src, dst_index=..., src_index=...):
    """numpy.copyto, which for some records copies the padding too, and for some does not."""
    if dst.dtype.names is None:
        dst[dst_index] = src[src_index]
    for name in dst.dtype.names or ():
        copy_fields(dst[name], src[name], dst_index, src_index)


def check_a_copy(data, gpu, producers):
    shape = data.draw(
        npst.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=5)
        | npst.array_shapes(min_dims=9, max_dims=11, min_side=2, max_side=2)
    )
    dtype = data.draw(element_types)
    src_type = data.draw(st.just(dtype) | st.just(dtype) | element_types)
    dst, src = Side(data, gpu, dtype, shape, producers), Side(data, gpu, src_type, shape, producers)
    sides = (dst.producer, src.producer)
    try:
        pitchcopy.copy(dst.array, src.array)
    except REFUSALS:
        assert dtype != src_type or not (dtype in NUMBERS or set(sides) <= set(COMPLETE))
    else:
        # A bare interface says only "untyped bytes" of a type that it cannot name.
        if dtype != src_type or dtype.kind == "V":
            named = {"interface", "system"}.isdisjoint(sides)
            hypothesis.assume(named or all(map(interface_can_name, (dtype, src_type))))
        assert dtype == src_type
        copy_fields(dst.twin, src.twin)
    dst.check()
    src.check()


def interface_can_name(dtype):
    try:
        return "ml_dtypes" not in dtype.type.__module__ and all(
            interface_can_name(dtype[name].base) for name in dtype.descr and dtype.names or ()
        )
    except ValueError:  # fields out of order have no `descr`
        return False


@SETTINGS
@hypothesis.given(st.data())
def test_host_producers(data):
    check_a_copy(data, None, list(HOST_PRODUCERS))


@SETTINGS
@hypothesis.given(data=st.data())
def test_gpu_producers(gpu, data):
    check_a_copy(data, gpu, [*COMPLETE, "device", "dlpack", "system"])


@SETTINGS
@hypothesis.given(data=st.data())
def test_indexed_copies(gpu, data):
    block = data.draw(npst.array_shapes(min_dims=0, max_dims=2, min_side=1, max_side=4))
    dtype, skip_negative = data.draw(element_types), data.draw(st.booleans())
    lengths = data.draw(st.tuples(st.integers(1, 6), st.integers(1, 6)))
    layers = data.draw(st.integers(1, 2))
    dsts, srcs = (
        [Side(data, gpu, dtype, (length, *block), COMPLETE) for _ in range(layers)]
        for length in lengths
    )
    on_device = data.draw(st.booleans())
    beyond = 2 if on_device else 0
    to, sources = (st.integers(-n - beyond, n + beyond - 1) for n in lengths)
    to = data.draw(st.lists(to, unique_by=lambda i: i % lengths[0], min_size=1))
    sources = data.draw(st.lists(sources, min_size=len(to), max_size=len(to)))
    width = data.draw(st.sampled_from(["i4", "i8"]))
    place = gpu.upload if on_device else np.asarray
    rejected = gpu.upload(np.zeros(1, np.int64))

    pitchcopy.copy_indexed(
        [side.array for side in dsts],
        [side.array for side in srcs],
        place(np.array(to, width)),
        place(np.array(sources, width)),
        skip_negative,
        rejected=rejected,
    )
    pairs = [pair for pair in zip(to, sources, strict=True) if not skip_negative or min(pair) >= 0]
    good = [pair for pair in pairs if all(-n <= i < n for i, n in zip(pair, lengths, strict=True))]
    assert gpu.download(rejected)[0] == len(pairs) - len(good)
    for dst, src in zip(dsts, srcs, strict=True):
        for i, j in good:
            copy_fields(dst.twin, src.twin, slice(i, i + 1 or None), slice(j, j + 1 or None))
        dst.check()
        src.check()


@SETTINGS
@hypothesis.given(data=st.data())
def test_lists(gpu, data):
    shapes = npst.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)
    pairs = [
        (Side(data, gpu, dtype, shape, COMPLETE), Side(data, gpu, dtype, shape, COMPLETE))
        for dtype, shape in data.draw(st.lists(st.tuples(element_types, shapes), max_size=3))
    ]
    pitchcopy.copy_many([dst.array for dst, _ in pairs], [src.array for _, src in pairs])
    for dst, src in pairs:
        copy_fields(dst.twin, src.twin)
        dst.check()
