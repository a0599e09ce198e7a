#include "gpu/schedule.hpp"

#include "backends/cuda/exec/memcpy.hpp"
#include "gpu/cost_model.hpp"

namespace pitchcopy::cuda {
namespace {

// The driver stages pageable rows in bulk only if their width and pitch are multiples of 16.
bool driver_stages_well(const Transfer &transfer) {
    const Thresholds &limits = thresholds();
    const bool uploads = is_host(transfer.src);
    if (total_bytes(transfer) >=
        (uploads ? limits.staged_up_from_bytes : limits.staged_down_from_bytes))
        return false;
    const uint64_t rows = rows_per_copy(transfer);
    const auto pitches =
        static_cast<uint64_t>(transfer.src.stride[0] | (uploads ? 0 : transfer.dst.stride[0]));
    return rows < limits.staged_from_odd_rows ||
           ((transfer.row_bytes | pitches) % 16 == 0 && rows < limits.staged_from_rows &&
            rows / transfer.extent[0] < limits.staged_from_slices);
}

Decision route_pageable(const Transfer &transfer, const Circumstances &given) {
    if (given.capturing)
        return {Route::staged, "a graph packs pageable memory in its own buffer, in stream order"};
    if (given.partly_registered)
        return {Route::staged, "the driver refuses a region that is only partly registered"};
    if (given.together)
        return {Route::staged, "a plan's pageable copies share slots"};
    if (engine_calls(transfer, given.traits) > 1)
        return {Route::staged, "the driver would need many calls, so the host packs the rows"};
    if (forced().route ? forced().route == Route::engine : driver_stages_well(transfer))
        return {Route::engine, "small pageable copies are as quick in the driver"};
    return {Route::staged, "host threads pack pageable memory while the link carries it"};
}

// The fastest of the three, if all are allowed.
Route fastest_over_link(const Transfer &transfer, const DeviceTraits &traits, bool kernels,
                        bool staging, uint32_t max_host_threads) {
    if (forced().route && (forced().route != Route::staged || staging))
        return forced().route == Route::kernel && !kernels ? Route::engine : *forced().route;
    const uint64_t calls = engine_calls(transfer, traits);
    // Most copies have too few rows, too close together, to make up a kernel's slower start.
    const Reach span = reach(transfer, is_host(transfer.dst) ? transfer.dst : transfer.src);
    if (calls == 1 && rows_per_copy(transfer) < thresholds().engine_to_rows &&
        static_cast<uint64_t>(span.end - span.begin) < thresholds().engine_to_span)
        return Route::engine;
    const LinkCosts costs = link_costs(transfer, calls, max_host_threads);
    const bool kernel = kernels && costs.kernel_ns < costs.engine_ns;
    if (staging && staging_beats_engine(costs) && (!kernel || costs.staged_ns < costs.kernel_ns))
        return Route::staged;
    return kernel ? Route::kernel : Route::engine;
}

Decision route_pinned(const Transfer &transfer, const Circumstances &given) {
    const bool kernels = given.no_kernels == nullptr;
    if (given.together && kernels)
        return {Route::kernel, "one launch serves every copy"};
    switch (fastest_over_link(transfer, given.traits, kernels, given.may_stage_pinned,
                              given.max_host_threads)) {
    case Route::staged:
        return {Route::staged, "host threads gather sparse pinned rows faster than the link"};
    case Route::kernel:
        return {Route::kernel, "the engine is slow on narrow rows, and on many calls"};
    default:
        return {Route::engine, kernels ? "the engine moves these rows as fast as the link allows"
                                       : given.no_kernels};
    }
}

} // namespace

bool kernel_places_chunk(const Transfer &transfer, const DeviceTraits &traits) noexcept {
    const Thresholds &limits = thresholds();
    return total_bytes(transfer) >= (is_host(transfer.src) ? limits.kernel_scatters_from_bytes
                                                           : limits.kernel_gathers_from_bytes) ||
           fastest_over_link(transfer, traits, true, false, 1) == Route::kernel;
}

[[gnu::hot, gnu::flatten]] Decision choose_route(const Transfer &transfer,
                                                 const Circumstances &given) noexcept {
    const Side &dst = transfer.dst;
    const Side &src = transfer.src;
    if (is_host(dst) && is_host(src))
        return {Route::host, "both sides are host memory"};
    if (dst.place.kind == PC_KIND_PAGEABLE || src.place.kind == PC_KIND_PAGEABLE)
        return route_pageable(transfer, given);
    if (has_array(transfer))
        return {Route::engine, "only the driver knows an array's layout"};
    if (is_host(dst) || is_host(src))
        return route_pinned(transfer, given);
    if (given.no_kernels != nullptr)
        return {Route::engine, given.no_kernels};
    if (forced().route == Route::engine)
        return {Route::engine, "forced"};
    return {Route::kernel, "within a device, a kernel runs at the speed of memory"};
}

const char *name_of(Route route) noexcept {
    constexpr std::array names{"engine", "kernel", "staged", "host"};
    return names[static_cast<size_t>(route)];
}

} // namespace pitchcopy::cuda
