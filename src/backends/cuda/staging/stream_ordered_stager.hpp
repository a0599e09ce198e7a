// Staging for PC_FLAG_DEFERRED. The caller queues every chunk's device half at once, each behind a
// wait for the host, and returns. The ring's thread does the host halves when the stream gets
// there, from its own copy of the transfers.
//
// The caller has leased the ring, and holds its thread. If either function fails, nothing touches
// the user's memory afterwards.
#pragma once

#include "backends/cuda/staging/device_half.hpp"
#include "backends/cuda/staging/ring.hpp"

namespace pitchcopy::cuda {

void stage_in_stream_order(const StagedCopy &copy, Ring &ring);

// A host to host copy, which the same thread makes while the stream waits.
void copy_on_host_in_stream_order(std::span<const Transfer> transfers, uint32_t max_host_threads,
                                  Ring &ring, CUstream stream);

} // namespace pitchcopy::cuda
