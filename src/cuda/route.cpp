#include "cuda/route.hpp"

#include "cuda/routes/engine.hpp"
#include "host/copy.hpp"

#include <algorithm>

namespace pitchcopy::cuda {
namespace {

// The runs of adjacent bytes on one side: each is at least one request over the link.
uint64_t runs_on(const Transfer &transfer, const Side &side) {
    uint64_t run = transfer.row_bytes;
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
            if (magnitude(side.stride[axis]) == run) {
                run *= transfer.extent[axis];
                grew = true;
            }
        }
    }
    return total_bytes(transfer) / run;
}

// Rows that lie close together share a request.
uint64_t link_requests(const Transfer &transfer, const Side &side) {
    const Reach span = reach(transfer, side);
    const auto lines = static_cast<uint64_t>(span.end - span.begin) / 128 * transfer.count;
    return std::min(runs_on(transfer, side), lines);
}

Decision route_pageable(const Transfer &transfer, const Circumstances &given) {
    const Thresholds &limits = thresholds();
    if (given.partly_registered)
        return {Route::staged, "the driver refuses a region that is only partly registered"};
    if (forced().route == Route::staged && !given.capturing)
        return {Route::staged, "forced"};
    if (engine_calls(transfer, given.traits) > 1)
        return {Route::staged, "the driver would need many calls, so the host packs the rows"};
    if (given.capturing)
        return {Route::engine, "a graph reads and writes pageable memory when it is launched"};
    if (given.together)
        return {Route::staged, "a plan's pageable copies share slots"};
    const bool slices = transfer.rank > 1 && transfer.extent[1] > 1;
    if (forced().route == Route::engine ||
        (total_bytes(transfer) < limits.staged_from_bytes &&
         rows_per_copy(transfer) < limits.staged_from_rows && !slices))
        return {Route::engine, "small pageable copies are as quick in the driver"};
    return {Route::staged, "host threads pack pageable memory while the link carries it"};
}

bool staging_beats_link(const Transfer &transfer, const Side &side, uint32_t max_host_threads) {
    const Thresholds &limits = thresholds();
    const uint64_t requests = link_requests(transfer, side);
    const uint64_t bytes = total_bytes(transfer);
    return requests >= limits.sparse_from_rows && bytes <= requests * limits.sparse_to_row &&
           host::threads_for(bytes, host::traffic(transfer, side), max_host_threads) >=
               limits.sparse_from_threads;
}

Decision route_pinned(const Transfer &transfer, const Circumstances &given) {
    const Side &side = is_host(transfer.dst) ? transfer.dst : transfer.src;
    if (given.may_stage_pinned &&
        (forced().route ? forced().route == Route::staged
                        : staging_beats_link(transfer, side, given.max_host_threads)))
        return {Route::staged, "host threads gather sparse pinned rows faster than the link"};
    if (given.no_kernels != nullptr)
        return {Route::engine, given.no_kernels};
    if (given.together)
        return {Route::kernel, "one launch serves every copy"};
    if (kernel_beats_engine(transfer, given.traits))
        return {Route::kernel, "the engine is slow on narrow rows, and on many calls"};
    return {Route::engine, "wide rows cross the link at its full rate"};
}

} // namespace

bool kernel_beats_engine(const Transfer &transfer, const DeviceTraits &traits) noexcept {
    if (forced().route == Route::kernel || forced().route == Route::engine)
        return forced().route == Route::kernel;
    const Thresholds &limits = thresholds();
    const auto bytes = static_cast<double>(total_bytes(transfer));
    const auto rows = static_cast<double>(rows_per_copy(transfer) * transfer.count);
    const auto calls = static_cast<double>(engine_calls(transfer, traits));
    const auto requests = static_cast<double>(
        link_requests(transfer, is_host(transfer.dst) ? transfer.dst : transfer.src));
    const auto figure = [](uint64_t value) { return static_cast<double>(value); };
    const double engine_ps =
        (calls - 1) * figure(limits.engine_call_ns) * 1e3 +
        std::max(bytes * 1e6 / figure(limits.engine_rate), rows * figure(limits.engine_row_ps));
    const double kernel_ps = figure(limits.kernel_start_ns) * 1e3 +
                             std::max(bytes * 1e6 / figure(limits.kernel_rate),
                                      requests * figure(limits.kernel_request_ps));
    return kernel_ps < engine_ps;
}

Decision choose_route(const Transfer &transfer, const Circumstances &given) noexcept {
    const Side &dst = transfer.dst;
    const Side &src = transfer.src;
    if (is_host(dst) && is_host(src))
        return {Route::host, "both sides are host memory"};
    if (dst.place.kind == PC_KIND_PAGEABLE || src.place.kind == PC_KIND_PAGEABLE)
        return route_pageable(transfer, given);
    if (is_array(dst) || is_array(src))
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
