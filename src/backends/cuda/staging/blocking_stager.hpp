// Staging driven by the calling thread: it packs or unpacks, with the workers' help, and queues
// each chunk's device half as its turn comes. Both functions return when the user's host memory is
// done with; an upload's last chunks may still be crossing PCIe.
#pragma once

#include "backends/cuda/staging/device_half.hpp"
#include "backends/cuda/staging/ring.hpp"

namespace pitchcopy::cuda {

// The copy's buffer is this ring, which the caller has leased. For an upload the stream is idle.
void stage_blocking(const StagedCopy &copy, Ring &ring);

// The copy's buffer is pageable, and has one slot, so the host and the GPU take turns.
void stage_unpinned(const StagedCopy &copy);

} // namespace pitchcopy::cuda
