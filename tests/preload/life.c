/* Contexts that come and go, forks, exits, threads and failures. */
#include "client.h"

#include <pitchcopy.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Two copies that are worth taking. */
static void round_trip(CUstream stream) {
    uint8_t *sent = pageable_new(LARGE), *back = pageable_new(LARGE);
    const CUdeviceptr device = device_new(LARGE);
    CU(cuMemcpyHtoDAsync(device, sent, LARGE, stream));
    CU(cuMemcpyDtoHAsync(back, device, LARGE, stream));
    CHECK(memcmp(sent, back, LARGE) == 0);
    CU(cuMemFree(device));
    free(sent);
    free(back);
}

void one_round_trip(void) {
    start_driver();
    round_trip(NULL);
    CHECK(chdir("/") == 0);
}

void counts_threads(void) {
    struct stat tasks;
    one_round_trip();
    CHECK(stat("/proc/self/task", &tasks) == 0);
    printf("%ld\n", (long)tasks.st_nlink - 2);
}

void new_contexts(void) {
    start_driver();
    round_trip(NULL);
    CU(cuDevicePrimaryCtxReset(0));
    start_driver();
    round_trip(NULL);

    /* The program's last release ends the primary context, so nobody else has retained it. */
    unsigned flags = 0;
    int active = 0;
    CU(cuCtxSetCurrent(NULL));
    CU(cuDevicePrimaryCtxRelease(0));
    CU(cuDevicePrimaryCtxRelease(0));
    CU(cuDevicePrimaryCtxGetState(0, &flags, &active));
    CHECK(!active);

    for (int i = 0; i < 2; i++) {
        CUcontext created = NULL, current = NULL;
        CU(cuCtxCreate_v2(&created, 0, 0));
        round_trip(NULL);
        CU(cuCtxPopCurrent(&current));
        CHECK(current == created);
        CU(cuCtxGetCurrent(&current));
        CHECK(current == NULL);
        CU(cuCtxDestroy(created));
    }
}

static void in_child(void (*body)(void)) {
    int status = 0;
    CHECK(fflush(stdout) == 0);
    const pid_t child = fork();
    if (child == 0) {
        body();
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static CUdeviceptr parents_memory;

static void copy_without_a_driver(void) {
    CUcontext context = NULL;
    uint8_t *pageable = pageable_new(LARGE);
    printf("%d\n", cuMemcpyHtoD(parents_memory, pageable, LARGE));
    printf("%d\n", cuDevicePrimaryCtxRetain(&context, 0));
    free(pageable);
}

void forks(void) {
    in_child(one_round_trip);
    start_driver();
    round_trip(NULL);
    parents_memory = device_new(LARGE);
    in_child(copy_without_a_driver);
    round_trip(NULL);
}

static void copy_during_exit(void) {
    static uint8_t pageable[LARGE];
    printf("%d\n", cuMemcpyHtoD(parents_memory, pageable, LARGE));
}

void exits_with_work_queued(void) {
    CHECK(atexit(copy_during_exit) == 0); /* runs after the driver's own handler */
    start_driver();
    uint8_t *pageable = pageable_new(LARGE);
    parents_memory = device_new(LARGE);
    const CUDA_MEMCPY2D rows = narrow_rows(device_new(LARGE), parents_memory);
    CUstream stream = stream_new();
    CU(cuMemcpyHtoDAsync(parents_memory, pageable, LARGE, stream));
    free(pageable);
    for (int i = 0; i < 3; i++)
        CU(cuMemcpy2DAsync(&rows, stream));
}

static void *round_trips(void *number) {
    for (uintptr_t i = 0; i < (uintptr_t)number; i++)
        random_below(2); /* so that each thread has other bytes */
    start_driver();
    CUstream stream = stream_new();
    for (int i = 0; i < 3; i++)
        round_trip(i == 0 ? CU_STREAM_PER_THREAD : stream);
    return NULL;
}

/* They also race to start the context. */
void many_threads(void) {
    pthread_t threads[6];
    for (uintptr_t i = 0; i < COUNT(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, round_trips, (void *)i) == 0);
    for (size_t i = 0; i < COUNT(threads); i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

/* The library hands its copy to the driver, and the preload must not see that. */
void calls_pitchcopy_too(void) {
    void *library = dlopen(getenv("PITCHCOPY_LIBRARY"), RTLD_NOW);
    CHECK(library != NULL);
    start_driver();
    uint8_t *pinned = pinned_new(LARGE), *expected = narrow_rows_of(pinned);
    const CUdeviceptr device = device_new(LARGE);
    const pc_memcpy2d_params rows = {.struct_size = sizeof rows,
                                     .element_size = 4,
                                     .width = 1,
                                     .height = MANY_ROWS,
                                     .src_pitch = 16,
                                     .dst_pitch = 4,
                                     .src_size = LARGE,
                                     .dst_size = LARGE};
    const pc_options engine = {sizeof engine, PC_FLAG_NO_KERNELS | PC_FLAG_ASYNC, 0, 0, 1, 0, 0};
    __typeof__(pc_memcpy2d) *copy = (__typeof__(copy))dlsym(library, "pc_memcpy2d");
    CHECK(copy((void *)device, pinned, &rows, &engine, NULL) == PC_OK);
    round_trip(NULL);
    CHECK(device_holds(device, expected, 4 * MANY_ROWS));
    free(expected);
}

/* The library could find a context by the memory, but the driver refuses these. */
void no_context(void) {
    uint8_t *pageable = pageable_new(LARGE);
    printf("%d\n", cuMemcpyHtoD(4096, pageable, LARGE));
    start_driver();
    const CUdeviceptr device = device_new(LARGE);
    const CUDA_MEMCPY2D rows = narrow_rows(device_new(LARGE), device);
    CUstream stream = stream_new();
    CU(cuCtxSetCurrent(NULL));
    printf("%d\n", cuMemcpyHtoD(device, pageable, LARGE));
    printf("%d\n", cuMemcpy2DAsync(&rows, NULL));
    printf("%d\n", cuMemcpyDtoHAsync(pageable, device, LARGE, stream));
    free(pageable);
}

/* On the mock alone. */
void sticky_error(void) {
    start_driver();
    uint8_t *pageable = pageable_new(LARGE);
    const CUdeviceptr device = device_new(LARGE);
    const CUDA_MEMCPY2D rows = narrow_rows(device_new(LARGE), device);
    round_trip(NULL);
    CHECK(MOCK(pc_mock_set_sticky_error)(CUDA_ERROR_ILLEGAL_ADDRESS) == 0);
    CHECK(cuMemcpyHtoD(device, pageable, LARGE) == CUDA_ERROR_ILLEGAL_ADDRESS);
    CHECK(cuMemcpyDtoHAsync(pageable, device, LARGE, NULL) == CUDA_ERROR_ILLEGAL_ADDRESS);
    CHECK(cuMemcpy2DAsync(&rows, NULL) == CUDA_ERROR_ILLEGAL_ADDRESS);
    MOCK(pc_mock_set_shut_down)(1);
    CHECK(cuMemcpyHtoD(device, pageable, LARGE) == CUDA_ERROR_DEINITIALIZED);
    free(pageable);
}

/* On the mock and under the preload alone. Whichever of the library's driver calls fails, the
 * program's copy succeeds. Prints how many were failed. */
void each_call_fails(void) {
    start_driver();
    uint8_t *sent = pageable_new(LARGE), *back = pageable_new(LARGE);
    const CUdeviceptr device = device_new(LARGE);
    int failures = 0;
    for (int downloads = 0; downloads < 2; downloads++) {
        for (uint64_t call = 1, failed = 1; failed != 0; call++) {
            fill_randomly(sent, LARGE);
            if (downloads)
                device_write(device, sent, LARGE);
            CHECK(MOCK(pc_mock_fail)(NULL, call, CUDA_ERROR_OUT_OF_MEMORY) == 0);
            CU(downloads ? cuMemcpyDtoH(back, device, LARGE) : cuMemcpyHtoD(device, sent, LARGE));
            failed = MOCK(pc_mock_clear_faults)();
            failures += (int)failed;
            CHECK(downloads ? memcmp(back, sent, LARGE) == 0 : device_holds(device, sent, LARGE));
        }
    }
    printf("%d\n", failures);
    free(sent);
    free(back);
}
