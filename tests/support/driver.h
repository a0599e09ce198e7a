/* The CUDA driver as the tests reach it: opened at run time, so that one program serves the mock
 * and a GPU alike. */
#ifndef TESTS_SUPPORT_DRIVER_H
#define TESTS_SUPPORT_DRIVER_H

#include <cuda.h>
#include <pitchcopy.h>
#include <pitchcopy/mock.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Toolkit 13 declares only a later form, which drivers before 12.5 lack. */
CUresult cuCtxCreate_v2(CUcontext *context, unsigned int flags, CUdevice device);

/* cuda.h maps each name to its versioned symbol. */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuInit)                                                                                      \
    X(cuDriverGetVersion)                                                                          \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceTotalMem)                                                                            \
    X(cuDeviceCanAccessPeer)                                                                       \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuDevicePrimaryCtxReset)                                                                     \
    X(cuCtxCreate_v2)                                                                              \
    X(cuCtxDestroy)                                                                                \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxSetCurrent)                                                                             \
    X(cuCtxPushCurrent)                                                                            \
    X(cuCtxPopCurrent)                                                                             \
    X(cuCtxSynchronize)                                                                            \
    X(cuCtxEnablePeerAccess)                                                                       \
    X(cuCtxDisablePeerAccess)                                                                      \
    X(cuPointerGetAttribute)                                                                       \
    X(cuMemGetInfo)                                                                                \
    X(cuMemAlloc)                                                                                  \
    X(cuMemAllocManaged)                                                                           \
    X(cuMemAllocAsync)                                                                             \
    X(cuMemAllocHost)                                                                              \
    X(cuMemFree)                                                                                   \
    X(cuMemFreeAsync)                                                                              \
    X(cuMemFreeHost)                                                                               \
    X(cuMemHostRegister)                                                                           \
    X(cuMemHostUnregister)                                                                         \
    X(cuMemAddressReserve)                                                                         \
    X(cuMemAddressFree)                                                                            \
    X(cuMemCreate)                                                                                 \
    X(cuMemRelease)                                                                                \
    X(cuMemMap)                                                                                    \
    X(cuMemUnmap)                                                                                  \
    X(cuMemSetAccess)                                                                              \
    X(cuMemGetAllocationGranularity)                                                               \
    X(cuMemcpyHtoDAsync)                                                                           \
    X(cuMemcpyDtoHAsync)                                                                           \
    X(cuMemcpy3D)                                                                                  \
    X(cuMemsetD8Async)                                                                             \
    X(cuArray3DCreate)                                                                             \
    X(cuArrayDestroy)                                                                              \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy)                                                                             \
    X(cuStreamQuery)                                                                               \
    X(cuStreamSynchronize)                                                                         \
    X(cuStreamGetFlags)                                                                            \
    X(cuStreamGetCtx)                                                                              \
    X(cuLaunchHostFunc)                                                                            \
    X(cuStreamWaitValue32)                                                                         \
    X(cuStreamBeginCapture)                                                                        \
    X(cuThreadExchangeStreamCaptureMode)                                                           \
    X(cuStreamEndCapture)                                                                          \
    X(cuGraphCreate)                                                                               \
    X(cuGraphDestroy)                                                                              \
    X(cuGraphGetNodes)                                                                             \
    X(cuGraphNodeGetType)                                                                          \
    X(cuGraphChildGraphNodeGetGraph)                                                               \
    X(cuGraphKernelNodeGetParams)                                                                  \
    X(cuGraphAddEmptyNode)                                                                         \
    X(cuGraphInstantiateWithFlags)                                                                 \
    X(cuGraphLaunch)                                                                               \
    X(cuGraphExecDestroy)

/* A function that the driver lacks is NULL. */
typedef struct driver_table {
#define DRIVER_FIELD(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    DRIVER_FUNCTIONS(DRIVER_FIELD)
#undef DRIVER_FIELD
} driver_table;
extern driver_table driver;

/* CU(cuMemFree, pointer) fails the test unless the driver has the function and it succeeds. */
#define CU(name, ...)                                                                              \
    driver_expect(driver.name ? driver.name(__VA_ARGS__) : CUDA_ERROR_NOT_FOUND, #name, __FILE__,  \
                  __LINE__)
void driver_expect(CUresult result, const char *name, const char *file, int line);

/* Loads the driver without initialising it, and checks it against PITCHCOPY_TEST_DRIVER (mock or
 * gpu). With no driver, the program exits as skipped. */
void driver_open(void);
/* Opens the driver and, if it is the mock, sets what PITCHCOPY_MOCK_<name> would. */
void configure_mock(const char *name, const char *value);
/* Also initialises it and makes device 0's primary context current; skips with no device. */
void driver_start(void);
/* Skips as driver_start would, but leaves this process's driver untouched, for tests that fork. */
void driver_probe(void);
/* NULL if there is no driver, or it does not export the name. */
void *driver_symbol(const char *name);

/* One of the mock's controls, as in MOCK(pc_mock_calls)(NULL). */
#define MOCK(name) ((__typeof__(name) *)driver_symbol(#name))

bool on_mock(void);
/* Whether the library can launch kernels here: on a GPU, or on the mock with their emulation. */
bool kernels_expected(void);
int device_count(void);
CUcontext primary_context(int device);
CUcontext current_context(void);
/* Skips the running test on a machine with one GPU. */
void need_two_devices(void);
/* Between devices 0 and 1, both ways. False if they cannot be peers. */
bool set_peer_access(bool on);
/* Resets the device's primary context, and leaves it live again and current. */
void reset_primary_context(int device);

/* A non-blocking stream in the current context. */
CUstream stream_new(void);

static inline pc_options blocking_on(CUstream stream) {
    pc_options options = {sizeof options, 0, (pc_stream)stream, 0, 0, 0, 0};
    return options;
}

static inline pc_options async_on(CUstream stream) {
    pc_options options = blocking_on(stream);
    options.flags = PC_FLAG_ASYNC;
    return options;
}

static inline pc_options deferred_on(CUstream stream) {
    pc_options options = async_on(stream);
    options.flags |= PC_FLAG_DEFERRED;
    return options;
}

#ifdef __cplusplus
}
#endif

#endif
