// Sharing a job's transfers among threads, without allocating.
#pragma once

#include "backends/host/loops.hpp"

namespace pitchcopy::host {

// Each thread starts on its own stretch of the job, the same one each time so that its cache is of
// use, and then helps with the others'. `threads` is from 1 to `threads::max_threads`.
void copy_shared(std::span<const Transfer> transfers, unsigned threads, Stores stores) noexcept;

} // namespace pitchcopy::host
