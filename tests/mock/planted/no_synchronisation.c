#include "planted.h"

int main(int argc, char **argv) {
    const bool fixed = start(argc, argv);
    CUdeviceptr device = 0;
    unsigned *host = NULL;
    CHECK(cuMemAlloc(&device, sizeof *host));
    CHECK(cuMemAllocHost((void **)&host, sizeof *host));
    CHECK(cuMemsetD32Async(device, 42, 1, NULL));
    CHECK(cuMemcpyDtoHAsync(host, device, sizeof *host, NULL));
    if (fixed)
        CHECK(cuStreamSynchronize(NULL));
    const unsigned seen = *host;
    printf("read %#x\n", seen);
    CHECK(cuMemFreeHost(host));
    CHECK(cuMemFree(device));
    return seen != 42;
}
