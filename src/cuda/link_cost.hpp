// What each route would take to move a transfer between pinned and device memory. Only the order of
// the three matters.
#pragma once

#include "core/transfer.hpp"

#include <limits>

namespace pitchcopy::cuda {

struct LinkCosts {
    double engine_ns, kernel_ns;
    double staged_ns = std::numeric_limits<double>::infinity();
    // Of a staged copy: what a kernel can move in place while the link would wait for the host.
    double direct_share = 0;
};

LinkCosts link_costs(const Transfer &transfer, uint64_t engine_calls,
                     uint32_t max_host_threads) noexcept;

// How many threads pay for packing so many bytes, given the caller's cap or 0.
unsigned staging_threads(uint64_t bytes, uint64_t host_traffic, uint32_t max_host_threads) noexcept;

} // namespace pitchcopy::cuda
