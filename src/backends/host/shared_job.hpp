// Shares a job's transfers among the caller and workers of the thread pool. Any thread may call;
// the job's state lives on its stack, and nothing is allocated.
#pragma once

#include "backends/host/loops.hpp"

namespace pitchcopy::host {

// Each thread starts on its own stretch of the job, the same one each time so that its cache is of
// use, and then helps with the others'. `threads` is from 1 to `threads::max_threads`.
void copy_shared(std::span<const Transfer> transfers, unsigned threads, Stores stores) noexcept;

} // namespace pitchcopy::host
