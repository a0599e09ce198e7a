"""A large round trip through NVIDIA's cuda-bindings, which finds the driver by cuGetProcAddress."""

import random

from cuda.bindings import driver


def checked(answer):
    result, *values = answer
    assert result == driver.CUresult.CUDA_SUCCESS, result
    return values[0] if values else None


SIZE = 16 << 20
checked(driver.cuInit(0))
context = checked(driver.cuDevicePrimaryCtxRetain(checked(driver.cuDeviceGet(0))))
checked(driver.cuCtxSetCurrent(context))
device = checked(driver.cuMemAlloc(SIZE))
sent, back = random.Random(0).randbytes(SIZE), bytearray(SIZE)
checked(driver.cuMemcpyHtoD(device, sent, SIZE))
checked(driver.cuMemcpyDtoH(back, device, SIZE))
assert back == sent
