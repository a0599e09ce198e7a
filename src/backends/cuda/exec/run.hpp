// The table's `run`.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy::cuda {

// Fails unless the driver has what these forms need, whichever route they would take.
void require_symbols(std::span<const Transfer> transfers);

// Pageable memory on a default stream, in a thread with no context, has nothing to wait for.
bool needs_no_driver(const pc_job &job) noexcept;

void run(const pc_job &job);

} // namespace pitchcopy::cuda
