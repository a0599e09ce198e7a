// The table's `run`: where a checked job enters the CUDA back end. It picks the context, has the
// job scheduled, rewrites it if the schedule says so, and has the steps executed. Any thread may
// call it, and the job stays the caller's.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy::cuda {

void run(const pc_job &job);

// Fails unless the driver has what these forms need, whichever route they would take.
void require_symbols(std::span<const Transfer> transfers);

// Pageable memory on a default stream, in a thread with no context, has nothing to wait for.
bool needs_no_driver(const pc_job &job) noexcept;

inline bool overlaps(const pc_job &job) noexcept {
    return (job.flags & PC_JOB_OVERLAPS) != 0 && job.count != 0;
}

} // namespace pitchcopy::cuda
