"""CuPy 12 moves arrays to the mock and back, in the ways that need no kernel."""

import cupy as cp
import cupyx
import numpy as np

assert b"mock" in cp.cuda.runtime.getDeviceProperties(0)["name"]
image = np.random.default_rng(1).random((37, 53), dtype=np.float32)
np.testing.assert_array_equal(cp.asarray(image).get(), image)

on_device = cp.empty(image.shape, image.dtype)
on_device.set(image)
pinned = cupyx.zeros_like_pinned(image)
stream = cp.cuda.Stream()
on_device.data.copy_to_host_async(pinned.ctypes.data, image.nbytes, stream)
assert not pinned.any(), "the download ran before anything waited for it"
stream.record().synchronize()
np.testing.assert_array_equal(pinned, image)
