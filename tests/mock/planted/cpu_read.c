#include "planted.h"

int main(int argc, char **argv) {
    const bool fixed = start(argc, argv);
    CUdeviceptr device = 0;
    unsigned seen = 0;
    CHECK(cuMemAlloc(&device, sizeof seen));
    CHECK(cuMemsetD32(device, 42, 1));
    CHECK(cuCtxSynchronize());
    if (fixed)
        CHECK(cuMemcpyDtoH(&seen, device, sizeof seen));
    else
        seen = *(const unsigned *)device;
    CHECK(cuMemFree(device));
    return seen != 42;
}
