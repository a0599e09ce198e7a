#include "planted.h"

int main(int argc, char **argv) {
    const bool fixed = start(argc, argv);
    CUdeviceptr old = 0;
    CUdeviceptr next = 0;
    CHECK(cuMemAlloc(&old, 4096));
    CHECK(cuMemFree(old));
    /* A GPU would hand out the same address again, and the bug would go unseen. */
    CHECK(cuMemAlloc(&next, 4096));
    CHECK(cuMemsetD8(fixed ? next : old, 0, 4096));
    CHECK(cuMemFree(next));
    return 0;
}
