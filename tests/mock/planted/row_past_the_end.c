#include "planted.h"

int main(int argc, char **argv) {
    const bool fixed = start(argc, argv);
    static const char image[101][480];
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = image,
                          .srcPitch = 480,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .WidthInBytes = 480,
                          .Height = fixed ? 100 : 101};
    CHECK(cuMemAllocPitch(&copy.dstDevice, &copy.dstPitch, 480, 100, 4));
    CHECK(cuMemcpy2D(&copy));
    CHECK(cuMemFree(copy.dstDevice));
    return 0;
}
