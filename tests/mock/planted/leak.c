#include "planted.h"

int main(int argc, char **argv) {
    const bool fixed = start(argc, argv);
    CUdeviceptr device = 0;
    for (int frame = 0; frame < 3; ++frame) {
        CHECK(cuMemAlloc(&device, 1000));
        if (fixed || frame == 2)
            CHECK(cuMemFree(device));
    }
    CHECK(cuDevicePrimaryCtxRelease(0));
    return 0;
}
