// What each route would take to move a transfer between pinned and device memory. The figures are
// rough, and serve to choose between them.
#pragma once

#include "core/transfer.hpp"

#include <limits>

namespace pitchcopy::cuda {

struct LinkCosts {
    double engine_ns, kernel_ns;
    double staged_ns = std::numeric_limits<double>::infinity();
    double packing_ns = 0, link_ns = 0; // of staging: the threads' work, and the bytes' crossing
};

LinkCosts link_costs(const Transfer &transfer, uint64_t engine_calls,
                     uint32_t max_host_threads) noexcept;

// By a margin.
bool staging_beats_engine(const LinkCosts &costs) noexcept;

// How much of a staged copy, up to 1, should go by a route that would take `direct_ns` for it all.
// Workers are `late` if they must first be woken.
double direct_share(const LinkCosts &costs, double direct_ns, bool late) noexcept;

// How many threads pay for packing so many bytes, given the caller's cap or 0.
unsigned staging_threads(uint64_t bytes, uint64_t host_traffic, uint32_t max_host_threads) noexcept;

} // namespace pitchcopy::cuda
