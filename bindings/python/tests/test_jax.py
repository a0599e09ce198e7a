"""Against JAX, on whichever device it has."""

import numpy as np
import pitchcopy
import pytest
from producers import DLPack

jax = pytest.importorskip("jax")

NAMES = "float32 int8 bool bfloat16 float8_e4m3fn float8_e5m2 complex64".split()


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    if request.param == "gpu":
        request.getfixturevalue("real_gpu")
    try:
        return jax.devices(request.param)[0]
    except RuntimeError:
        pytest.skip("this JAX has no GPU")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("wrap", [lambda array: array, DLPack])
def test_an_array_is_a_source_alone(device, wrap, name):
    values = np.arange(6).reshape(2, 3).astype(jax.numpy.dtype(name))
    array, dst = jax.device_put(values.copy(), device), np.zeros_like(values)
    with pytest.raises(ValueError, match="read-only"):
        pitchcopy.copy(wrap(array), dst)
    pitchcopy.copy(dst, wrap(array))
    assert dst.tobytes() == values.tobytes()


def test_a_tracer_is_refused(device):
    with pytest.raises(TypeError, match="outside jit"):
        jax.jit(lambda x: pitchcopy.copy(np.zeros(3, "f4"), x))(np.ones(3, "f4"))


def test_packed_elements_are_refused(device):
    values = np.arange(6).astype(jax.numpy.int4)
    with pytest.raises(TypeError, match="int4: use astype"):
        pitchcopy.copy(values, jax.device_put(values, device))
