/* A program that links the CUDA driver and has never heard of pitchcopy. test_preload.py runs each
 * of its scenarios alone and under the preload, on the mock or on a GPU, and compares what they
 * print. A scenario also checks whatever it can by itself. */
#ifndef TESTS_PRELOAD_CLIENT_H
#define TESTS_PRELOAD_CLIENT_H

#include <cuda.h>
#include <dlfcn.h>
#include <pitchcopy/mock.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Toolkit 13 declares only a later form, which drivers before 12.5 lack. */
CUresult cuCtxCreate_v2(CUcontext *context, unsigned int flags, CUdevice device);

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Each ends the program unless it holds. */
#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, 0, __FILE__, __LINE__))
#define CU(call) check_result(call, #call, __FILE__, __LINE__)
__attribute__((noreturn)) void check_failed(const char *what, int code, const char *file, int line);
void check_result(CUresult result, const char *what, const char *file, int line);

/* One of the mock's controls; NULL on a GPU. */
#define MOCK(name) ((__typeof__(name) *)dlsym(RTLD_DEFAULT, #name))

/* A pageable copy of this size is worth taking, and so is one of this many rows of 4 bytes. */
enum { LARGE = 8 << 20, MANY_ROWS = 1 << 17 };

/* Makes the first device's primary context current. */
void start_driver(void);

uint64_t random_below(uint64_t limit);
void fill_randomly(void *bytes, size_t size);
uint64_t checksum(const void *bytes, size_t size);

/* Pageable memory with random contents. */
uint8_t *pageable_new(size_t size);
uint8_t *pinned_new(size_t size);
CUdeviceptr device_new(size_t size);
CUstream stream_new(void);

/* These two go through pinned memory, which the preload leaves alone, and wait for the context. */
void device_write(CUdeviceptr dst, const void *src, size_t size);
void device_read(void *dst, CUdeviceptr src, size_t size);
bool device_holds(CUdeviceptr memory, const void *expected, size_t size);

/* MANY_ROWS rows of 4 bytes, from a pitch of 16 to adjacent rows. Both sides are unified. */
CUDA_MEMCPY2D narrow_rows(CUdeviceptr dst, CUdeviceptr src);
/* What that makes of `src`. The caller frees it. */
uint8_t *narrow_rows_of(const uint8_t *src);

#define SCENARIOS(X)                                                                               \
    X(every_form)                                                                                  \
    X(random_calls)                                                                                \
    X(left_alone)                                                                                  \
    X(halos_on_the_device)                                                                         \
    X(many_shapes)                                                                                 \
    X(capture)                                                                                     \
    X(only_queues)                                                                                 \
    X(uploads_behind_other_work)                                                                   \
    X(stream_order)                                                                                \
    X(default_streams)                                                                             \
    X(first_copy_beside_busy_stream)                                                               \
    X(synchronous_memory)                                                                          \
    X(one_round_trip)                                                                              \
    X(counts_threads)                                                                              \
    X(new_contexts)                                                                                \
    X(forks)                                                                                       \
    X(exits_with_work_queued)                                                                      \
    X(many_threads)                                                                                \
    X(calls_pitchcopy_too)                                                                         \
    X(no_context)                                                                                  \
    X(sticky_error)                                                                                \
    X(each_call_fails)                                                                             \
    X(small_copies_ask_nothing)
#define DECLARE(name) void name(void);
SCENARIOS(DECLARE)
#undef DECLARE

#endif
