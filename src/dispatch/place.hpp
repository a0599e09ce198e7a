// Finds where a request's sides are, and checks what the driver would have: kind, bounds and
// access. Any thread may call these; they keep no state of their own.
#pragma once

#include "core/request.hpp"
#include "dispatch/locate.hpp"
#include "dispatch/registry.hpp"

#include <vector>

namespace pitchcopy {

// An allocation, mapping or array that a request relies on, as it was found.
struct AllocationUse {
    uint64_t address; // the first byte of it, or the handle
    pc_location location;
    const Role *role;
    uint64_t copy; // the first of the request's that touches it
};

// Null for a pageable side.
struct Owners {
    const Backend *dst, *src;
};

// Managed memory is of both kinds.
inline bool is_as_declared(pc_kind kind, pc_memory declared) {
    if (declared == PC_MEMORY_DEVICE)
        return kind != PC_KIND_PAGEABLE && kind != PC_KIND_PINNED;
    return declared != PC_MEMORY_HOST || kind != PC_KIND_DEVICE;
}

struct Placement {
    LocateContext context;
    std::vector<AllocationUse> *uses; // gains what the request relies on; may be null
    LocationCache *cache;             // may be null
};

// For a call that copies at once.
inline Placement placement_for(const pc_options &options, LocationCache *cache) {
    const pc_stream stream = (options.flags & PC_FLAG_ASYNC) != 0 ? options.stream : 0;
    return {{named_backend(options.backend), stream}, nullptr, cache};
}

// The request is checked and not empty. Fills in the place of each side.
Owners place(Request &request, const Placement &placement);

// One side that is no array: `side` of `shape`, at the region's pointer and at each of its offsets.
// Returns its owner and fills in side.place; for pageable memory, null and nothing.
const Backend *place_linear(const Region &region, const Transfer &shape, Side &side,
                            const Placement &placement);

// The one of the two that is not null, if any is. Two different ones are refused.
inline const Backend *sole_backend(const Backend *first, const char *first_is,
                                   const Backend *second, const char *second_is) {
    if (first != nullptr && second != nullptr && first != second)
        fail(PC_ERR_NOT_SUPPORTED,
             "a copy or plan cannot span back ends: %s belongs to %s, and %s to %s", first_is,
             first->table.name, second_is, second->table.name);
    return first != nullptr ? first : second;
}

} // namespace pitchcopy
