// One side of a copy, however its array was read.
#pragma once

#include "driver.hpp"

#include <pitchcopy.h>

#include <optional>

namespace pitchcopy::python {

// _views.py explains the fields.
struct Side {
    void *base() const { return reinterpret_cast<void *>(pointer); }
    uint64_t address() const { return pointer + offset; }

    // For a GPU array whose producer names no device. It may be a view of pinned memory.
    void locate() {
        const Pointer found = look_up(address());
        device = found.device;
        memory = found.on_host ? PC_MEMORY_HOST : PC_MEMORY_DEVICE;
    }

    // 0 and 1 both name the legacy default stream.
    void set_stream(pc_stream handle) { stream = handle == 1 ? 0 : handle; }

    uint64_t element_size = 0;
    uint64_t pointer = 0, offset = 0, size = PC_SIZE_UNKNOWN;
    pc_memory memory = PC_MEMORY_HOST;
    int32_t device = 0;
    std::optional<pc_stream> stream;
    bool pooled = false;
};

// One element, until axes are added.
inline pc_memcpynd_params params_between(const Side &dst, const Side &src) {
    pc_memcpynd_params params{};
    params.struct_size = sizeof params;
    params.flags = PC_ALLOW_EMPTY | PC_ALLOW_BROADCAST;
    params.element_size = dst.element_size;
    params.dst_offset = dst.offset;
    params.src_offset = src.offset;
    params.dst_size = dst.size;
    params.src_size = src.size;
    params.dst_memory = dst.memory;
    params.src_memory = src.memory;
    return params;
}

inline void add_axis(pc_memcpynd_params &params, uint64_t extent, int64_t dst_stride,
                     int64_t src_stride) {
    if (extent == 1)
        return;
    // Axes past the limit are only counted, for the library to refuse.
    const uint64_t slot = params.rank++;
    if (slot < PC_MAX_RANK) {
        params.extent[slot] = extent;
        params.dst_stride[slot] = dst_stride;
        params.src_stride[slot] = src_stride;
    }
}

} // namespace pitchcopy::python
