// What each route would take to move a transfer between pinned and device memory. Only the order of
// the three matters.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy::cuda {

struct LinkCosts {
    double engine_ns, kernel_ns, staged_ns;
};

LinkCosts link_costs(const Transfer &transfer, uint64_t engine_calls,
                     uint32_t max_host_threads) noexcept;

} // namespace pitchcopy::cuda
