/* The runtime, opened at run time so that one program serves the stand-in and NVIDIA's alike. */
#ifndef TESTS_MOCK_RUNTIME_H
#define TESTS_MOCK_RUNTIME_H

#include "../answers/table.h"

#define CUDA_ENABLE_DEPRECATED
#include <cuda_runtime_api.h>

void *runtime_symbol(const char *name);
const char *error_name(cudaError_t error);
/* Notes the error's name, and clears the thread's last error. */
void answer_error(const char *question, cudaError_t error);

/* CALL gives a function's result. NEED fails the test unless that is success. ASK notes it. */
#define RUNTIME(name) ((__typeof__(name) *)runtime_symbol(QUOTE(name)))
#define CALL(name, ...) RUNTIME(name)(__VA_ARGS__)
#define NEED(name, ...) assert_string_equal(error_name(CALL(name, __VA_ARGS__)), "cudaSuccess")
#define ASK(what, name, ...) answer_error(about(#name, what), CALL(name, __VA_ARGS__))

char *device_bytes(size_t size);
char *pinned_bytes(size_t size);
cudaStream_t runtime_stream(void);
/* Of floats. */
cudaArray_t float_array(size_t width, size_t height, size_t depth);

/* In the order in which they run: the first needs a fresh runtime, and the last ruins it. */
/* clang-format off */
#define RUNTIME_PROBES(X)                                                                          \
    X(start_up) X(last_error) X(texts) X(devices) X(allocation) X(pointers) X(linear_copies)       \
    X(plane_copies) X(volume_copies) X(fills) X(arrays) X(array_copies) X(streams) X(events)       \
    X(graphs) X(kernels) X(contexts) X(sticky_error)
/* clang-format on */

#define DECLARE_PROBE(name) void probe_##name(void **state);
RUNTIME_PROBES(DECLARE_PROBE)

#endif
