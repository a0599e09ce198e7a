import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

if find_spec("pitchcopy") is None:
    package = Path(__file__).parents[1]
    built = package / "build" / "lib"
    build = [sys.executable, "setup.py", "--quiet", "build", "--build-lib", built]
    subprocess.run(build, cwd=package, check=True)
    sys.path.insert(0, str(built))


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
