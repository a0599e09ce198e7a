/* Each program here is an ordinary CUDA program with one bug, which the argument "fixed" mends. */
#ifndef TESTS_MOCK_PLANTED_H
#define TESTS_MOCK_PLANTED_H

#include <cuda.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check(call, #call)

static inline void check(CUresult result, const char *call) {
    if (result == CUDA_SUCCESS)
        return;
    fprintf(stderr, "%s failed with %d\n", call, result);
    exit(EXIT_FAILURE);
}

/* Returns whether the bug is to be mended. */
static inline bool start(int argc, char **argv) {
    CUcontext context = NULL;
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
    return argc > 1 && strcmp(argv[1], "fixed") == 0;
}

#endif
