// Rough times for a transfer by each route. They serve to choose between routes, not to promise a
// speed. Pure arithmetic; any thread may call it.
#pragma once

#include "gpu/route_inputs.hpp"
#include "gpu/thresholds.hpp"

namespace pitchcopy::gpu {

// For a transfer between host and device memory, were the host side pinned.
struct DirectCosts {
    double engine_ns; // the copy engine, in `engine_calls` driver calls
    double kernel_ns; // a zero-copy kernel
};
DirectCosts direct_costs(const Transfer &transfer, uint64_t engine_calls,
                         const DeviceProfile &device) noexcept;

// The same transfer, packed by host threads that must first be woken.
double staged_ns(const Transfer &transfer, const RouteInputs &inputs) noexcept;

// How many CPU threads are worth using, the caller's included, to pack or unpack `bytes` whose
// host side touches `host_traffic` bytes of cache lines.
unsigned staging_threads(uint64_t bytes, uint64_t host_traffic, bool downloads,
                         const RouteInputs &inputs) noexcept;

// Any transfer by the given route. With Route::engine, this is the driver's own copy.
double estimated_ns(const Transfer &transfer, Route route, const RouteInputs &inputs) noexcept;

} // namespace pitchcopy::gpu
