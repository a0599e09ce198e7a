// Which route a transfer takes, and why. Arithmetic alone.
#pragma once

#include "backends/cuda/driver/context.hpp"
#include "core/transfer.hpp"
#include "gpu/thresholds.hpp"

namespace pitchcopy::cuda {

struct Circumstances {
    const DeviceTraits &traits;
    const char *no_kernels; // why not, or null
    bool together;          // one of a plan's many, or in a graph node
    bool capturing;         // or in a graph node
    bool partly_registered; // the pageable side starts in pinned memory
    bool may_stage_pinned;
    uint32_t max_host_threads;
};

struct Decision {
    Route route;
    const char *reason;
    bool wanted_module = false; // a kernel was the first choice, but none could be loaded
};

Decision choose_route(const Transfer &transfer, const Circumstances &given) noexcept;

// For a transfer between a staging buffer and the device.
bool kernel_places_chunk(const Transfer &transfer, const DeviceTraits &traits) noexcept;

const char *name_of(Route route) noexcept;

} // namespace pitchcopy::cuda
