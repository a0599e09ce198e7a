"""PyCUDA moves an array to the mock and back, whole and through pitched memory."""

import numpy as np
import pycuda.autoinit
from pycuda import driver

assert "mock" in pycuda.autoinit.device.name()
image = np.random.default_rng(1).random((37, 53), dtype=np.float32)
np.testing.assert_array_equal(driver.from_device_like(driver.to_device(image), image), image)

row = image.strides[0]
pitched, pitch = driver.mem_alloc_pitch(row, len(image), 4)
back = np.zeros_like(image)
upload, download = driver.Memcpy2D(), driver.Memcpy2D()
upload.set_src_host(image)
upload.set_dst_device(pitched)
upload.src_pitch, upload.dst_pitch = row, pitch
download.set_src_device(pitched)
download.set_dst_host(back)
download.src_pitch, download.dst_pitch = pitch, row
for copy in (upload, download):
    copy.width_in_bytes, copy.height = row, len(image)
    copy(aligned=True)
np.testing.assert_array_equal(back, image)
