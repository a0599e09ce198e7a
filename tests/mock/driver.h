/* The driver, opened at run time so that one program serves the mock and a GPU alike. The mock's
 * tests use nothing of the library, as the mock does not. */
#ifndef TESTS_MOCK_DRIVER_H
#define TESTS_MOCK_DRIVER_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <cuda.h>
#include <pitchcopy/mock.h>

/* Toolkit 13 declares only a later form. */
#if CUDA_VERSION >= 13000
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);
#endif

/* CMocka gives every test a state, which these do not use. */
#define NO_STATE void **state __attribute__((unused)) /* NOLINT(bugprone-macro-parentheses) */

#define COUNT(array) (sizeof(array) / sizeof *(array)) /* NOLINT(bugprone-sizeof-expression) */
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* TRY gives a function's result. MUST fails the test unless that is success. */
#define QUOTE(name) #name
#define FUNCTION(name) ((__typeof__(name) *)needed_symbol(QUOTE(name)))
#define TRY(name, ...) FUNCTION(name)(__VA_ARGS__)
#define MUST(name, ...) GIVES(CUDA_SUCCESS, name, __VA_ARGS__)
#define GIVES(result, name, ...)                                                                   \
    expect_result(TRY(name, __VA_ARGS__), result, #name, __FILE__, __LINE__)

bool open_driver(void);
void *optional_symbol(const char *name);
void *needed_symbol(const char *name);
bool on_mock(void);
const char *name_of(CUresult result);
void expect_result(int result, int wanted, const char *call, const char *file, int line);

/* Initialises the driver, and makes the device's primary context current. */
CUcontext use_device(int device);
CUdeviceptr device_memory(size_t size);
unsigned char *pinned_memory(size_t size);
CUstream new_stream(unsigned flags);
CUevent new_event(void);
CUgraph new_graph(void);
CUgraphExec instantiate(CUgraph graph);
CUarray new_array(CUarray_format format, unsigned channels, size_t width, size_t height,
                  size_t depth);

/* Maps 2 MiB of a device's memory, which lasts until it is unmapped. */
void map_granule(CUdeviceptr address, int device);
void map_granule_at(CUdeviceptr address, CUmemLocation location);
/* Toolkits before 12.2 lack these types of location. */
#define HOST_AT_LARGE ((CUmemLocationType)2)
#define HOST_NUMA ((CUmemLocationType)3)
void set_access(CUdeviceptr address, size_t size, int device, CUmemAccess_flags flags);

static inline CUdeviceptr address_of(const void *pointer) {
    return (CUdeviceptr)pointer;
}

/* 480 bytes x 16 x 4 at pitch 512, which fills 32,768 bytes of unified memory. */
enum { WIDTH = 480, PITCH = 512, ROWS = 16, SLICES = 4, VOLUME = PITCH * ROWS * SLICES };
CUDA_MEMCPY3D volume_copy(CUdeviceptr dst, CUdeviceptr src);
/* The same bytes as 480 x 64. */
CUDA_MEMCPY2D plane_copy(CUdeviceptr dst, CUdeviceptr src);
unsigned char byte_at(CUdeviceptr address);

/* Holds a stream up with a host function, until released or for about `milliseconds`. */
typedef struct hold {
    atomic_int started, released, ended;
    int milliseconds;
} hold;
enum { LONG_WAIT = 10000 };
void hold_stream(hold *state, CUstream stream, int milliseconds);
/* False if the flag is still 0 after about that long. */
bool await_flag(atomic_int *flag, int milliseconds);
void raise_flag(void *flag);

void on_new_thread(void *(*body)(void *), void *argument);

/* Two kernels, "move" and "move_too", that each copy one word: PTX on a GPU, emulated on the mock.
 */
typedef struct move {
    CUdeviceptr dst, src;
} move;
CUfunction load_kernel(const char *name);
CUresult launch_move(CUfunction kernel, unsigned blocks, CUstream stream, move argument);

#endif
