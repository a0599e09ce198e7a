// The one loop that stages a copy: it feeds the chunks' host halves to a ChunkQueue, and tells a
// DeviceHalves when each device half may run. The back end's stagers are thin wrappers of it.
//
// It runs on the thread that drives the copy, and borrows workers until it returns. The caller owns
// the buffer.
#pragma once

#include "gpu/staging_plan.hpp"

namespace pitchcopy::gpu {

// The GPU's side of a staged copy. Chunks are numbered from 0, started in order, and finish in
// order. An exception from any of these abandons the copy.
class DeviceHalves {
public:
    // The chunk has been packed; or, in a download, its slot is free to be overwritten.
    virtual void start(uint64_t number, const Chunk &chunk) = 0;
    virtual bool has_finished(uint64_t number) = 0;
    // Called when the host has nothing else to do.
    virtual void wait_for(uint64_t number) = 0;

protected:
    ~DeviceHalves() = default;
};

// Returns when the user's host memory is done with. An upload's last device halves may still run.
void stage(const Packing &packing, const StagingPlan &plan, uint64_t buffer, DeviceHalves &device);

// One chunk's host half alone, for a graph's host node.
void copy_host_half(const Packing &packing, const StagingPlan &plan, uint64_t buffer,
                    const Chunk &chunk) noexcept;

} // namespace pitchcopy::gpu
