"""A pitched 3D round trip through NVIDIA's cuda-bindings, for scripts/checks/mock-clients."""

import ctypes
import random
import sys

from cuda.bindings import driver as cu

WIDTH, HEIGHT, DEPTH, SLICE_HEIGHT = 480, 100, 10, 128


def call(function, *arguments):
    result, *values = function(*arguments)
    if result != cu.CUresult.CUDA_SUCCESS:
        sys.exit(f"{function.__name__} gave {result!r}")
    return values[0] if len(values) == 1 else values


def box(host_side, host, device_side, device, pitch):
    copy = cu.CUDA_MEMCPY3D()
    copy.WidthInBytes, copy.Height, copy.Depth = WIDTH, HEIGHT, DEPTH
    fields = {
        f"{host_side}MemoryType": cu.CUmemorytype.CU_MEMORYTYPE_HOST,
        f"{host_side}Host": host,
        f"{host_side}Pitch": WIDTH,
        f"{host_side}Height": HEIGHT,
        f"{device_side}MemoryType": cu.CUmemorytype.CU_MEMORYTYPE_DEVICE,
        f"{device_side}Device": device,
        f"{device_side}Pitch": pitch,
        f"{device_side}Height": SLICE_HEIGHT,
    }
    for name, value in fields.items():
        setattr(copy, name, value)
    return copy


def main():
    call(cu.cuInit, 0)
    gpu = call(cu.cuDeviceGet, 0)
    assert b"mock" in call(cu.cuDeviceGetName, 64, gpu)
    call(cu.cuCtxSetCurrent, call(cu.cuDevicePrimaryCtxRetain, gpu))

    data = random.Random(1).randbytes(WIDTH * HEIGHT * DEPTH)
    source = ctypes.create_string_buffer(data, len(data))
    device, pitch = call(cu.cuMemAllocPitch, WIDTH, SLICE_HEIGHT * DEPTH, 4)
    pinned = call(cu.cuMemAllocHost, len(data))
    stream = call(cu.cuStreamCreate, 0)
    call(cu.cuMemcpy3D, box("src", ctypes.addressof(source), "dst", device, pitch))
    call(cu.cuMemcpy3DAsync, box("dst", pinned, "src", device, pitch), stream)
    assert ctypes.string_at(pinned, len(data)) != data
    call(cu.cuStreamSynchronize, stream)
    assert ctypes.string_at(pinned, len(data)) == data

    last_row = int(device) + ((DEPTH - 1) * SLICE_HEIGHT + HEIGHT - 1) * pitch
    call(cu.cuMemcpyDtoH, pinned, last_row, WIDTH)
    assert pitch > WIDTH and ctypes.string_at(pinned, WIDTH) == data[-WIDTH:]

    call(cu.cuStreamDestroy, stream)
    call(cu.cuMemFreeHost, pinned)
    call(cu.cuMemFree, device)
    call(cu.cuDevicePrimaryCtxRelease, gpu)


if __name__ == "__main__":
    main()
