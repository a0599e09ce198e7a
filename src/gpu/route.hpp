// The first half of the schedule: which route one transfer takes, and why. schedule.cpp is its only
// caller, and groups the answers into steps. Pure arithmetic; any thread may call it.
#pragma once

#include "gpu/route_inputs.hpp"
#include "gpu/thresholds.hpp"

namespace pitchcopy::gpu {

struct RouteChoice {
    Route route;
    const char *reason;
    bool kernels_allowed; // for a staged transfer: whether a kernel may make its device half
};

// `batched` says that the transfer is one of many in a job, or in a graph node, and so can share a
// launch or a staging chunk with others.
RouteChoice choose_route(const Transfer &transfer, MemoryAccess access, const RouteInputs &inputs,
                         bool batched) noexcept;

} // namespace pitchcopy::gpu
