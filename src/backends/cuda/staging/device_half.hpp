// What the three stagers share: a staged step bound to its buffer and stream, and queueing the
// GPU's copy of one chunk between that buffer and device memory. It lives on the calling thread's
// stack and owns nothing.
#pragma once

#include "backends/cuda/enqueue/launch.hpp"
#include "gpu/schedule.hpp"

namespace pitchcopy::cuda {

struct StagedCopy {
    const gpu::Step &step;
    const gpu::RouteInputs &inputs;
    const Tables &tables;
    const StreamContext &target;
    uint64_t buffer;    // the address of slot 0
    Place buffer_place; // blank, if it is pageable
    gpu::Packing packing{step.transfers, step.staging.order};

    void queue_device_half(uint64_t number, const gpu::Chunk &chunk) const;
};

} // namespace pitchcopy::cuda
