/* Control of pitchcopy's mock CUDA driver, a stand-alone libcuda.so.1.
 *
 * Only the mock exports these functions. A program that also runs on real drivers looks them up:
 *
 *     __typeof__(pc_mock_fail) *fail = dlsym(RTLD_DEFAULT, "pc_mock_fail");
 *
 * All are thread-safe and work before cuInit. Result codes are CUresult values. Driver functions
 * go by their exported names, such as "cuMemAlloc_v2". */
#ifndef PITCHCOPY_MOCK_H
#define PITCHCOPY_MOCK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every byte of fresh memory. */
#define PC_MOCK_POISON 0xcd

/* Makes the n-th call of `function` from now on (1 is the next) return `code` and do nothing else.
 * With n = 0 every call fails. With a NULL function, calls of all functions are counted together.
 * Faults add up. cuGetErrorName and cuGetErrorString are neither counted nor failed.
 * Returns 0, or CUDA_ERROR_NOT_FOUND for a name that the mock does not know. */
int pc_mock_fail(const char *function, uint64_t n, int code);

/* Withdraws all faults. Returns how many calls were failed since the last withdrawal. */
uint64_t pc_mock_clear_faults(void);

/* Calls of `function`, or of all functions for NULL, since the last pc_mock_reset_calls.
 * UINT64_MAX for a name that the mock does not know. */
uint64_t pc_mock_calls(const char *function);
void pc_mock_reset_calls(void);

typedef enum pc_mock_resource {
    PC_MOCK_DEVICE_MEMORY = 0, /* plain, managed, pool and physical (cuMemCreate) memory */
    PC_MOCK_PINNED_MEMORY = 1, /* allocated and registered */
    PC_MOCK_ARRAYS = 2,
    PC_MOCK_STREAMS = 3,
    PC_MOCK_EVENTS = 4,
    PC_MOCK_MODULES = 5,
    PC_MOCK_GRAPHS = 6,
    PC_MOCK_GRAPH_EXECS = 7,
    PC_MOCK_USER_OBJECTS = 8,
    PC_MOCK_CONTEXTS = 9, /* created ones, and active primary ones */
    PC_MOCK_ADDRESS_RANGES = 10
} pc_mock_resource;

/* How many of a resource exist now, and their bytes (0 for what is not memory). */
uint64_t pc_mock_live_count(pc_mock_resource resource);
uint64_t pc_mock_live_bytes(pc_mock_resource resource);

/* While on, every call returns CUDA_ERROR_DEINITIALIZED, as a real driver's do late in exit(). */
void pc_mock_set_shut_down(int on);

/* Gives the calling thread's current context the error that a stray kernel would: later work in it
 * returns `code`, until the context is reset or destroyed or this is called with 0.
 * Returns 0, or why there is no such context. */
int pc_mock_set_sticky_error(int code);

/* Sets what PITCHCOPY_MOCK_<name> sets, overriding the environment: "DEVICES", "MEMORY" and
 * "DRIVER_VERSION" before cuInit; "TRACE", "STRICT", "EAGER", "KERNELS", "LEAKS" and "FAIL" at any
 * time.
 * Returns 0, or CUDA_ERROR_INVALID_VALUE for an unknown name, a bad value or a call too late. */
int pc_mock_configure(const char *name, const char *value);

/* The rule that the calling thread's last refused call broke, with the numbers; "" if none.
 * The text lasts until that thread's next refused call. */
const char *pc_mock_last_refusal(void);

/* A host function that emulates a kernel which takes exactly one struct by value. It runs the whole
 * grid, and returns a CUresult: anything but 0 becomes the context's sticky error. It may call
 * pc_mock_resolve and pc_mock_shared_bytes, and no driver function. */
typedef int (*pc_mock_kernel)(const void *argument, uint32_t blocks, uint32_t threads);

/* From now on every module holds a kernel `name`. May be called from a library's constructor.
 * While no kernel is registered, loading a module gives CUDA_ERROR_NO_BINARY_FOR_GPU,
 * unless it is pitchcopy's own, whose emulation is installed with the mock. */
void pc_mock_register_kernel(const char *name, pc_mock_kernel kernel, size_t argument_bytes);

typedef struct pc_mock_span {
    uint64_t begin, end;  /* device addresses; `end` is one past the last byte */
    unsigned char *bytes; /* where the CPU finds `begin`, until the kernel returns */
    int writable;
} pc_mock_span;

/* Inside a kernel: returns 1 and the exact allocation or mapping around `address`, if the
 * launching context may touch it. Otherwise returns 0. */
int pc_mock_resolve(uint64_t address, pc_mock_span *span);

/* Inside a kernel: the dynamic shared memory that its launch gave each block. Since 1.1. */
uint32_t pc_mock_shared_bytes(void);

#ifdef __cplusplus
}
#endif

#endif
