"""Numba moves arrays to the mock and back, in the ways that need no kernel."""

import numpy as np
from numba import cuda

assert "mock" in str(cuda.get_current_device().name)
image = np.random.default_rng(1).random((37, 53), dtype=np.float32)
on_device = cuda.to_device(image)
np.testing.assert_array_equal(on_device.copy_to_host(), image)

stream = cuda.stream()
other = cuda.device_array_like(image, stream=stream)
other.copy_to_device(on_device, stream=stream)
pinned = cuda.pinned_array_like(image)
pinned[:] = 0
other.copy_to_host(pinned, stream=stream)
assert not pinned.any(), "the download ran before anything waited for it"
stream.synchronize()
np.testing.assert_array_equal(pinned, image)
