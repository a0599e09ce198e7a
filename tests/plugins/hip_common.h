/* For tests of the HIP plugin on the mock's HIP face, which is given two devices. */
#ifndef TESTS_PLUGINS_HIP_COMMON_H
#define TESTS_PLUGINS_HIP_COMMON_H

#include "common.h"

#include <hip/hip_runtime_api.h>
#include <hip_mock.h>

#define HIP(call) EXPECT((call) == hipSuccess)

static inline pc_options hip_options(uint32_t flags, hipStream_t stream) {
    return (pc_options){.struct_size = sizeof(pc_options),
                        .flags = flags,
                        .stream = (pc_stream)stream,
                        .backend = load(path_of("HIP_PLUGIN"))};
}

static inline uint8_t *hip_memory(pc_memory memory, int32_t ordinal, size_t size) {
    load(path_of("HIP_PLUGIN"));
    return allocate(memory, device_of("hip", ordinal), size);
}

static inline hipStream_t hip_stream(void) {
    hipStream_t stream = NULL;
    HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
}

#endif
