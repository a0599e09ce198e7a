/* The same five bugs, written with the runtime API. Usage: runtime BUG [fixed] */
#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check(call, #call)

static void check(cudaError_t error, const char *call) {
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "%s failed: %s\n", call, cudaGetErrorString(error));
    exit(EXIT_FAILURE);
}

/* Many rounds, as the bytes must be stale every time. */
static int no_synchronisation(bool fixed) {
    enum { ROUNDS = 200 };
    void *device = NULL;
    unsigned char *host = NULL;
    int stale = 0;
    CHECK(cudaMalloc(&device, 1));
    CHECK(cudaMallocHost((void **)&host, 1));
    for (int round = 0; round < ROUNDS; ++round) {
        CHECK(cudaMemsetAsync(device, round, 1, NULL));
        CHECK(cudaMemcpyAsync(host, device, 1, cudaMemcpyDeviceToHost, NULL));
        if (fixed)
            CHECK(cudaStreamSynchronize(NULL));
        stale += *host != round;
        CHECK(cudaDeviceSynchronize());
    }
    printf("stale %d times of %d\n", stale, ROUNDS);
    CHECK(cudaFreeHost(host));
    CHECK(cudaFree(device));
    return stale != 0;
}

static int cpu_read(bool fixed) {
    unsigned char *device = NULL;
    unsigned char seen = 0;
    CHECK(cudaMalloc((void **)&device, 1));
    CHECK(cudaMemset(device, 42, 1));
    CHECK(cudaDeviceSynchronize());
    if (fixed)
        CHECK(cudaMemcpy(&seen, device, 1, cudaMemcpyDeviceToHost));
    else
        seen = *device;
    CHECK(cudaFree(device));
    return seen != 42;
}

static int row_past_the_end(bool fixed) {
    static const char image[101][480];
    void *device = NULL;
    size_t pitch = 0;
    CHECK(cudaMallocPitch(&device, &pitch, 480, 100));
    CHECK(cudaMemcpy2D(device, pitch, image, 480, 480, fixed ? 100 : 101, cudaMemcpyHostToDevice));
    CHECK(cudaFree(device));
    return 0;
}

static int use_after_free(bool fixed) {
    void *old = NULL;
    void *next = NULL;
    CHECK(cudaMalloc(&old, 4096));
    CHECK(cudaFree(old));
    CHECK(cudaMalloc(&next, 4096));
    CHECK(cudaMemset(fixed ? next : old, 0, 4096));
    CHECK(cudaFree(next));
    return 0;
}

static int leak(bool fixed) {
    void *device = NULL;
    for (int frame = 0; frame < 3; ++frame) {
        CHECK(cudaMalloc(&device, 1000));
        if (fixed || frame == 2)
            CHECK(cudaFree(device));
    }
    CHECK(cudaDeviceReset());
    return 0;
}

int main(int argc, char **argv) {
    const bool fixed = argc > 2 && strcmp(argv[2], "fixed") == 0;
#define RUN_IF_NAMED(bug)                                                                          \
    if (argc > 1 && strcmp(argv[1], #bug) == 0)                                                    \
    return bug(fixed)
    RUN_IF_NAMED(no_synchronisation);
    RUN_IF_NAMED(cpu_read);
    RUN_IF_NAMED(row_past_the_end);
    RUN_IF_NAMED(use_after_free);
    RUN_IF_NAMED(leak);
    return 2;
}
