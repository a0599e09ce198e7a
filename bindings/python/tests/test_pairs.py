"""Each pair of frameworks on a GPU, while one array is still in use on its framework's own stream.

Streams are non-blocking and kernels are loaded beforehand, so nothing orders the work by luck.
"""

from contextlib import nullcontext

import numpy as np
import pitchcopy
import pytest

SHAPE = (64, 96)
CYCLES = 60_000_000
SPIN = f"""extern "C" __global__ void spin() {{
    for (long long start = clock64(); clock64() - start < {CYCLES};) {{}}
}}"""


class NumPy:
    """The methods of every framework here. Those named `late` return with the work still queued."""

    def current(self):
        return nullcontext()

    def full(self, value):
        return np.full(SHAPE, value, np.float32)

    def fill_late(self, array, value):
        array.fill(value)
        return array

    def read_late(self, array):
        return array.copy()

    def fetch(self, array):
        return np.asarray(array)


class PyTorch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")
        self.stream = self.torch.cuda.Stream()

    def current(self):
        return self.torch.cuda.stream(self.stream)

    def full(self, value):
        return self.torch.full(SHAPE, float(value), device="cuda")

    def fill_late(self, array, value):
        self.torch.cuda._sleep(CYCLES)
        return array.fill_(value)

    def read_late(self, array):
        self.torch.cuda._sleep(CYCLES)
        return array + 0

    def fetch(self, array):
        return array.cpu().numpy()


class CuPy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.stream = self.cupy.cuda.Stream(non_blocking=True)
        self.spin = self.cupy.RawKernel(SPIN, "spin")

    def current(self):
        return self.stream

    def full(self, value):
        return self.cupy.full(SHAPE, value, np.float32)

    def fill_late(self, array, value):
        self.spin((1,), (1,), ())
        array.fill(value)
        return array

    def read_late(self, array):
        self.spin((1,), (1,), ())
        return array.copy()

    def fetch(self, array):
        return array.get()


class Numba(NumPy):
    """An array carries its stream, which is CuPy's here, since Numba's own are blocking."""

    def __init__(self):
        self.cuda, self.helper = pytest.importorskip("numba.cuda"), CuPy()
        self.stream = self.cuda.external_stream(self.helper.stream.ptr)

    def full(self, value):
        return self.cuda.to_device(super().full(value), stream=self.stream)

    def fill_late(self, array, value):
        with self.helper.stream:
            self.helper.fill_late(self.helper.cupy.asarray(array), value)
        return array

    def read_late(self, array):
        result = self.cuda.device_array_like(array, stream=self.stream)
        with self.helper.stream:
            self.helper.spin((1,), (1,), ())
        result.copy_to_device(array, stream=self.stream)
        return result

    def fetch(self, array):
        values = array.copy_to_host(stream=self.stream)
        self.stream.synchronize()
        return values


class Jax(NumPy):
    def __init__(self):
        jax = self.jax = pytest.importorskip("jax")

        def slow(array, value):
            def square(matrix, _):
                return jax.numpy.tanh(matrix @ matrix), None

            start = jax.numpy.full((4096, 4096), array[0, 0] + 1)
            ones, _ = jax.lax.scan(square, start, length=40, unroll=True)
            return ones[: SHAPE[0], : SHAPE[1]].round() * value

        self.fill_late = jax.jit(slow)

    def full(self, value):
        return self.jax.device_put(super().full(value))


@pytest.fixture(scope="module")
def frameworks(real_gpu, driver):
    made = {}

    def get(kind):
        if kind not in made:
            one = made[kind] = kind()
            with one.current():
                one.fetch(one.read_late(one.fill_late(one.full(0), 1)))
        return made[kind]

    pitchcopy.prepare()
    yield get
    pitchcopy.trim()
    driver.call("cuCtxSynchronize")


def by_plan(dst, src):
    plan = pitchcopy.Plan()
    plan.add(dst, src)
    plan.run()


def by_indices(dst, src):
    pitchcopy.copy_indexed(dst, src, None, range(SHAPE[0]))


@pytest.mark.parametrize("copy", [pitchcopy.copy, pitchcopy.copy_many, by_indices, by_plan])
@pytest.mark.parametrize("dst_kind", [NumPy, PyTorch, CuPy, Numba])
@pytest.mark.parametrize("src_kind", [NumPy, PyTorch, CuPy, Numba, Jax])
def test_a_source_is_read_once_it_is_finished(frameworks, driver, src_kind, dst_kind, copy):
    source, target = frameworks(src_kind), frameworks(dst_kind)
    with source.current(), target.current():
        src, dst = source.full(0), target.full(0)
        driver.call("cuCtxSynchronize")
        copy(dst, source.fill_late(src, 7))
        assert (target.fetch(dst) == 7).all()


@pytest.mark.parametrize("dst_kind", [PyTorch, CuPy, Numba])
@pytest.mark.parametrize("src_kind", [NumPy, PyTorch, CuPy, Numba, Jax])
def test_a_destination_is_written_once_it_has_been_read(frameworks, driver, src_kind, dst_kind):
    source, target = frameworks(src_kind), frameworks(dst_kind)
    with source.current(), target.current():
        src, dst = source.full(7), target.full(3)
        driver.call("cuCtxSynchronize")
        earlier = target.read_late(dst)
        pitchcopy.copy(dst, src)
        assert (target.fetch(earlier) == 3).all() and (target.fetch(dst) == 7).all()


@pytest.mark.parametrize("dst_kind", [NumPy, PyTorch, CuPy, Numba])
@pytest.mark.parametrize("src_kind", [NumPy, PyTorch, CuPy, Numba])
def test_a_source_may_be_changed_afterwards(frameworks, driver, src_kind, dst_kind):
    source, target = frameworks(src_kind), frameworks(dst_kind)
    with source.current(), target.current():
        src, dst = source.full(7), target.full(0)
        driver.call("cuCtxSynchronize")
        pitchcopy.copy(target.fill_late(target.fill_late(dst, 1), 2), src)
        source.fill_late(src, 9)
        assert (target.fetch(dst) == 7).all()


@pytest.mark.parametrize("name", ["mapped_array", "managed_array"])
def test_numbas_host_arrays(frameworks, name):
    numba, dst = frameworks(Numba), np.zeros(SHAPE, np.float32)
    src = getattr(numba.cuda, name)(SHAPE, np.float32, stream=numba.stream)
    pitchcopy.copy(src, dst)
    pitchcopy.copy(dst, numba.fill_late(src, 7))
    assert (dst == 7).all()
    pitchcopy.copy(src, numba.fill_late(numba.full(0), 9))
    assert (np.asarray(src) == 9).all()
