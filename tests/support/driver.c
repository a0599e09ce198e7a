#include "driver.h"

#include "expect.h"
#include "process.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define QUOTE(name) #name

enum { MAX_DEVICES = 16 };

driver_table driver;
static void *library;
static int devices;
static CUcontext primary[MAX_DEVICES];

void driver_expect(CUresult result, const char *name, const char *file, int line) {
    if (result != CUDA_SUCCESS)
        fail_at(file, line, "%s gave driver result %d. %s", name, (int)result,
                on_mock() ? MOCK(pc_mock_last_refusal)() : "");
}

void *driver_symbol(const char *name) {
    return library ? dlsym(library, name) : NULL;
}

bool on_mock(void) {
    return MOCK(pc_mock_calls) != NULL;
}

bool kernels_expected(void) {
    return on_mock() ? getenv("PITCHCOPY_TEST_EMULATION") != NULL : LIBRARY_HAS_KERNELS;
}

static bool wanted(const char *which) {
    const char *value = getenv("PITCHCOPY_TEST_DRIVER");
    return value && strcmp(value, which) == 0;
}

static _Noreturn void wrong_driver(const char *what) {
    fprintf(stderr, "PITCHCOPY_TEST_DRIVER is %s, but %s\n", getenv("PITCHCOPY_TEST_DRIVER"), what);
    exit(EXIT_FAILURE);
}

static _Noreturn void no_gpu(const char *why) {
    if (wanted("mock"))
        wrong_driver(why);
    skip_program(why);
}

void driver_open(void) {
    /* Streams that share a hardware queue would wait for one that a test holds up. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
    library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        no_gpu("there is no CUDA driver");
    if (wanted("mock") && !on_mock())
        wrong_driver("another driver answered");
    if (wanted("gpu") && on_mock())
        wrong_driver("the mock answered");
#define DRIVER_RESOLVE(name) *(void **)&driver.name = dlsym(library, QUOTE(name));
    DRIVER_FUNCTIONS(DRIVER_RESOLVE)
#undef DRIVER_RESOLVE
}

void configure_mock(const char *name, const char *value) {
    driver_open();
    if (on_mock())
        EXPECT(MOCK(pc_mock_configure)(name, value) == 0);
}

static void initialise(void) {
    driver_open();
    if (driver.cuInit(0) != CUDA_SUCCESS || driver.cuDeviceGetCount(&devices) != CUDA_SUCCESS ||
        devices == 0)
        no_gpu("there is no GPU");
}

void driver_start(void) {
    initialise();
    CU(cuCtxSetCurrent, primary_context(0));
}

void driver_probe(void) {
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        initialise();
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status))
        exit(EXIT_FAILURE);
    if (WEXITSTATUS(status) != EXIT_SUCCESS)
        exit(WEXITSTATUS(status));
}

int device_count(void) {
    return devices;
}

CUcontext primary_context(int device) {
    assert_in_range(device, 0, MAX_DEVICES - 1);
    if (!primary[device])
        CU(cuDevicePrimaryCtxRetain, &primary[device], device);
    return primary[device];
}

CUcontext current_context(void) {
    CUcontext context = NULL;
    CU(cuCtxGetCurrent, &context);
    return context;
}

void need_two_devices(void) {
    EXPECT(devices >= 2 || !on_mock());
    skip_unless(devices >= 2, "this needs two devices");
}

bool set_peer_access(bool on) {
    static bool is_on;
    int possible = 0;
    CU(cuDeviceCanAccessPeer, &possible, 0, 1);
    for (int device = 0; possible && on != is_on && device < 2; device++) {
        CUcontext popped = NULL;
        CU(cuCtxPushCurrent, primary_context(device));
        if (on)
            CU(cuCtxEnablePeerAccess, primary_context(1 - device), 0);
        else
            CU(cuCtxDisablePeerAccess, primary_context(1 - device));
        CU(cuCtxPopCurrent, &popped);
    }
    is_on = on;
    return possible || !on;
}

void reset_primary_context(int device) {
    CU(cuDevicePrimaryCtxReset, device);
    primary[device] = NULL;
    CU(cuCtxSetCurrent, primary_context(device));
}

CUstream stream_new(void) {
    CUstream stream = NULL;
    CU(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    return stream;
}
