/* Times large copies on the mock beside memcpy. Fails if one runs at less than half its speed. */
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROW = 4096, PADDED = ROW + 512, ROW_COUNT = 32768, REPEATS = 7 };
static const size_t size = (size_t)PADDED * ROW_COUNT;
static const size_t moved = (size_t)ROW * ROW_COUNT;

static double seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double lesser(double a, double b) {
    return a < b ? a : b;
}

/* The two take turns, so that both see the same load. */
static bool compare(const char *name, CUdeviceptr dst, CUdeviceptr src, size_t pitch,
                    char *const plain[2]) {
    CUDA_MEMCPY2D copy = plane_copy(dst, src);
    copy.WidthInBytes = ROW;
    copy.Height = ROW_COUNT;
    copy.srcPitch = copy.dstPitch = pitch;
    double mock = 1e9;
    double reference = 1e9;
    for (int i = 0; i < REPEATS; ++i) {
        const double start = seconds();
        MUST(cuMemcpy2D, &copy);
        MUST(cuStreamSynchronize, NULL);
        const double middle = seconds();
        memcpy(plain[1], plain[0], moved);
        mock = lesser(mock, middle - start);
        reference = lesser(reference, seconds() - middle);
    }
    printf("%-20s %-8s %6.2f GB/s %6.2f GB/s %6.2f\n", name, pitch == ROW ? "dense" : "pitched",
           (double)moved / mock / 1e9, (double)moved / reference / 1e9, reference / mock);
    return mock <= 2 * reference;
}

int main(void) {
    if (!open_driver() || !on_mock()) {
        fputs("the mock is not preloaded\n", stderr);
        return EXIT_FAILURE;
    }
    use_device(0);
    char *const plain[2] = {malloc(size), malloc(size)};
    if (!plain[0] || !plain[1])
        abort();
    memset(plain[0], 1, size);
    const CUdeviceptr device[2] = {device_memory(size), device_memory(size)};
    const CUdeviceptr pinned = address_of(pinned_memory(size));
    MUST(cuMemcpyHtoD, device[0], plain[0], size);

    bool fast = true;
    printf("%-29s %11s %11s %6s\n", "128 MiB", "mock", "memcpy", "ratio");
    for (size_t pitch = ROW; pitch <= PADDED; pitch += PADDED - ROW) {
        fast &= compare("pageable to device", device[0], address_of(plain[0]), pitch, plain);
        fast &= compare("device to device", device[1], device[0], pitch, plain);
        fast &= compare("device to pinned", pinned, device[1], pitch, plain);
    }
    const bool exact = memcmp((const void *)pinned, plain[1], ROW) == 0;
    free(plain[0]);
    free(plain[1]);
    return !(fast && exact);
}
