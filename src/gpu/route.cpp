#include "gpu/route.hpp"

#include "gpu/cost_model.hpp"
#include "gpu/pitched_calls.hpp"

namespace pitchcopy::gpu {
namespace {

struct Choice {
    Route route;
    const char *reason;
};

// Empty, except in the tuning benchmark.
const std::optional<Route> &route_forced_by_sweep() {
    return forced().route;
}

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
    const bool many_narrow_rows =
        rows >= limits.staged_from_rows && transfer.row_bytes < limits.staged_to_row;
    return rows < limits.staged_from_odd_rows ||
           ((transfer.row_bytes | pitches) % 16 == 0 && !many_narrow_rows &&
            rows / transfer.extent[0] < limits.staged_from_slices);
}

Choice route_pageable(const Transfer &transfer, MemoryAccess access, const RouteInputs &inputs,
                      bool batched) {
    // The driver would read a pageable source during the call, not when the stream gets there.
    if (inputs.capturing)
        return {Route::staged, "a graph packs pageable memory in its own buffer, in stream order"};
    if (inputs.deferred())
        return {Route::staged, "host threads pack pageable memory when the stream gets there"};

    const bool one_call = !batched && !access.partly_registered &&
                          count_pitched_calls(transfer, inputs.device->max_pitch) == 1;
    if (one_call && (route_forced_by_sweep() ? route_forced_by_sweep() == Route::engine
                                             : driver_stages_well(transfer)))
        return {Route::engine, "small pageable copies are as quick in the driver"};
    if (!inputs.has_ring)
        return {Route::staged, "no pinned ring can be had, so rows are packed in pageable memory"};
    if (access.partly_registered)
        return {Route::staged, "the driver refuses a region that is only partly registered"};
    if (batched)
        return {Route::staged, "many pageable copies share staging chunks"};
    if (!one_call)
        return {Route::staged, "the driver would need many calls, so host threads pack the rows"};
    return {Route::staged, "host threads pack some chunks while others cross PCIe"};
}

Route fastest_over_pcie(const Transfer &transfer, const RouteInputs &inputs, bool may_launch,
                        bool may_stage) {
    if (route_forced_by_sweep() && (route_forced_by_sweep() != Route::staged || may_stage))
        return route_forced_by_sweep() == Route::kernel && !may_launch ? Route::engine
                                                                       : *route_forced_by_sweep();
    const Thresholds &limits = thresholds();
    const uint64_t calls = count_pitched_calls(transfer, inputs.device->max_pitch);
    // Most copies have too few rows, too close together, to make up for a kernel's slower start.
    const auto span = byte_range(transfer, is_host(transfer.dst) ? transfer.dst : transfer.src);
    if (calls == 1 && rows_per_copy(transfer) < limits.engine_to_rows &&
        static_cast<uint64_t>(span.end - span.begin) < limits.engine_to_span)
        return Route::engine;

    const DirectCosts direct = direct_costs(transfer, calls, *inputs.device);
    const bool kernel = may_launch && direct.kernel_ns < direct.engine_ns;
    if (may_stage) {
        const double staged = staged_ns(transfer, inputs);
        const double with_margin =
            staged * static_cast<double>(limits.staging_margin_percent) / 100 +
            static_cast<double>(limits.staging_margin_ns);
        if (with_margin < direct.engine_ns && (!kernel || staged < direct.kernel_ns))
            return Route::staged;
    }
    return kernel ? Route::kernel : Route::engine;
}

Choice route_pinned(const Transfer &transfer, const char *no_kernels, const RouteInputs &inputs,
                    bool batched) {
    if (batched && no_kernels == nullptr)
        return {Route::kernel, "one launch serves every copy"};
    // A plain async copy only queues, so host threads can have no part in it.
    const bool may_stage = (inputs.blocking() || inputs.deferred()) && inputs.has_ring && !batched;
    switch (fastest_over_pcie(transfer, inputs, no_kernels == nullptr, may_stage)) {
    case Route::staged:
        return {Route::staged, "host threads gather sparse pinned rows faster than PCIe can"};
    case Route::kernel:
        return {Route::kernel, "the copy engine is slow on narrow rows, and on many calls"};
    default:
        return {Route::engine, no_kernels == nullptr
                                   ? "the copy engine moves these rows as fast as PCIe allows"
                                   : no_kernels};
    }
}

// Only a kernel can read indices in device memory. Any other answer makes rewrite_for_indices, in
// schedule.cpp, bring them to the host first, and says how the blocks that they name will then go.
Choice route_indexed(const Transfer &transfer, const char *no_kernels) {
    if (no_kernels == nullptr && !has_pageable(transfer))
        return {Route::kernel, "the kernel reads and checks the indices in stream order"};
    if (is_host_to_host(transfer))
        return {Route::host, "both sides are host memory"};
    if (has_pageable(transfer))
        return {Route::staged, "host threads pack the pageable blocks that the indices name"};
    return {Route::engine, no_kernels};
}

Choice route_for(const Transfer &transfer, MemoryAccess access, const char *no_kernels,
                 const RouteInputs &inputs, bool batched) {
    if (transfer.indexing != nullptr)
        return route_indexed(transfer, no_kernels);
    if (is_host_to_host(transfer))
        return {Route::host, "both sides are host memory"};
    if (has_pageable(transfer))
        return route_pageable(transfer, access, inputs, batched);
    if (has_array(transfer))
        return {Route::engine, no_kernels};
    if (is_host(transfer.dst) || is_host(transfer.src))
        return route_pinned(transfer, no_kernels, inputs, batched);
    if (no_kernels != nullptr)
        return {Route::engine, no_kernels};
    if (route_forced_by_sweep() == Route::engine)
        return {Route::engine, "forced"};
    return {Route::kernel, "within a device, a kernel runs at the speed of memory"};
}

// Null if a kernel may touch the transfer's device and pinned memory.
const char *why_no_kernels(const Transfer &transfer, MemoryAccess access,
                           const RouteInputs &inputs) noexcept {
    if (has_array(transfer))
        return "only the driver knows an array's layout";
    if ((inputs.flags & PC_FLAG_NO_KERNELS) != 0)
        return "PC_FLAG_NO_KERNELS is set";
    return access.out_of_reach != nullptr ? access.out_of_reach : inputs.no_kernels;
}

} // namespace

[[gnu::hot, gnu::flatten]] RouteChoice choose_route(const Transfer &transfer, MemoryAccess access,
                                                    const RouteInputs &inputs,
                                                    bool batched) noexcept {
    const char *no_kernels = why_no_kernels(transfer, access, inputs);
    const Choice choice = route_for(transfer, access, no_kernels, inputs, batched);
    return {choice.route, choice.reason, no_kernels == nullptr};
}

} // namespace pitchcopy::gpu
