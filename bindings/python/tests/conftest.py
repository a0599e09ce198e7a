import os

import pytest

# JAX would otherwise take most of the GPU's memory from the other frameworks.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture(scope="session")
def driver():
    from cuda_driver import Driver

    try:
        return Driver()
    except OSError as error:
        pytest.skip(f"there is no GPU, and the mock is not preloaded: {error}")


@pytest.fixture
def gpu(driver):
    import pitchcopy

    yield driver
    pitchcopy.trim()
    driver.free_all()


@pytest.fixture
def mock(gpu):
    """Its queued work runs only when something waits for it, so a missing wait always shows."""
    if not gpu.is_mock:
        pytest.skip("this needs the mock driver")
    return gpu


@pytest.fixture(scope="session")
def real_gpu(driver):
    if driver.is_mock:
        pytest.skip("the CUDA runtime does not start on the mock")
