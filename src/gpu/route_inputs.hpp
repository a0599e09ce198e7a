// Everything besides the transfers that the schedule decides from. Plain values that the caller
// owns; the back end fills them in by asking the driver, and any thread may then read them.
#pragma once

#include "core/transfer.hpp"
#include "gpu/device_profile.hpp"

#include <algorithm>

namespace pitchcopy::gpu {

// What holds for a whole job in one context.
struct RouteInputs {
    const DeviceProfile *device;
    uint32_t flags = 0;               // PC_FLAG_
    uint32_t max_blocks = 0;          // the caller's cap, or 0
    uint32_t max_host_threads = 0;    // the caller's cap, or 0
    unsigned cpus = 1;                // that the process may use
    bool legacy_stream = false;       // the stream is 0
    bool capturing = false;           // the work is recorded into a graph, not run
    bool graph_node = false;          // and that graph is a pc_graph_add node, which may be updated
    bool has_ring = true;             // false once no staging ring could be had
    const char *no_kernels = nullptr; // why the kernels do not load; null if they do, or may

    bool blocking() const noexcept { return (flags & PC_FLAG_ASYNC) == 0; }
    bool deferred() const noexcept { return (flags & PC_FLAG_DEFERRED) != 0 && !capturing; }

    bool operator==(const RouteInputs &) const = default;
};

// What holds for one transfer's memory.
struct MemoryAccess {
    // Why this context's kernels may not touch its device or pinned memory; null if they may.
    const char *out_of_reach = nullptr;
    // Its pageable side starts in pinned memory and runs past the end of it. The driver refuses to
    // copy such a region.
    bool partly_registered = false;
};

// The address at which a kernel finds a byte. For registered host memory it may differ from the
// host's; a GPU back end keeps the difference in the place's second word.
inline uint64_t device_address(const Place &place, uint64_t address) {
    const uint64_t device_minus_host = place.words[1];
    return address + device_minus_host;
}

inline bool is_pageable(const Side &side) {
    return side.place.kind == PC_KIND_PAGEABLE;
}

inline bool has_pageable(const Transfer &transfer) {
    return is_pageable(transfer.dst) || is_pageable(transfer.src);
}

inline bool is_all_pageable(std::span<const Transfer> transfers) {
    return std::all_of(transfers.begin(), transfers.end(), [](const Transfer &transfer) {
        return is_pageable(transfer.dst) && is_pageable(transfer.src);
    });
}

inline bool is_host_to_host(const Transfer &transfer) {
    return is_host(transfer.dst) && is_host(transfer.src);
}

inline bool is_device_to_device(const Transfer &transfer) {
    return !is_host(transfer.dst) && !is_host(transfer.src);
}

} // namespace pitchcopy::gpu
