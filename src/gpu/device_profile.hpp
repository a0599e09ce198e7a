// What the schedule needs to know of one GPU and of its interconnect to the host. A plain value,
// made once for each context from the driver's attributes; any thread may read it.
#pragma once

#include <cstdint>

namespace pitchcopy::gpu {

// As the driver reports them. One that it does not report is 0.
struct DeviceAttributes {
    int multiprocessors, max_pitch;
    int compute_capability_major;
    int memory_clock_khz, memory_bus_bits;
    bool integrated, pageable_memory_access;
};

struct DeviceProfile {
    uint32_t multiprocessors;
    uint64_t max_pitch; // of the driver's 2D and 3D copies
    // The GPU can address pageable memory, so the driver's async copy may return before it is done
    // with it.
    bool reads_pageable;
    double memory_bytes_per_ns;       // device memory: reads and writes together
    double interconnect_bytes_per_ns; // PCIe, one way
};

DeviceProfile profile_from(const DeviceAttributes &attributes) noexcept;

} // namespace pitchcopy::gpu
