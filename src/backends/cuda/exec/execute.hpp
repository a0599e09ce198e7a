// Carries out a schedule's steps in one context. It decides nothing: it gets what the steps need,
// and then queues or runs each by its route. The context is current. Any thread may call these.
#pragma once

#include "backends/cuda/enqueue/launch.hpp"
#include "backends/cuda/exec/context_resources.hpp"
#include "gpu/schedule.hpp"

namespace pitchcopy::cuda {

// A staging ring, and for a deferred copy its thread, held for one call.
struct StagingLease {
    RingLease ring;
    DeferredThread::Hold thread;
};

// These two get what a schedule uses, and return true. Or they note in `inputs` that it cannot be
// had, and return false: the caller then asks for a new schedule.
bool load_kernels(Context &context, gpu::RouteInputs &inputs);
bool lease_ring(const StreamContext &target, gpu::RouteInputs &inputs, StagingLease &lease);
// What lease_ring notes: that there is no ring, or a ring but no thread for a deferred copy.
void note_no_staging(gpu::RouteInputs &inputs, bool has_ring) noexcept;

// The steps are within the limits, and their kernels and ring have been had. Nothing is written
// before all else that they need has been had too.
void execute(std::span<const gpu::Step> steps, const gpu::RouteInputs &inputs, const Tables &tables,
             Ring *ring, const StreamContext &target);

// Schedules and executes a transfer that is_single, with no lock and no allocation on the usual
// routes. If the schedule calls for a rewrite, it does nothing and returns that.
gpu::Rewrite execute_single(const Transfer &transfer, gpu::RouteInputs inputs,
                            const StreamContext &target);

// Runs code that may write to the destination. Any failure in it becomes PC_ERR_DRIVER or
// PC_ERR_INTERNAL, since every other status promises the caller that nothing was written.
template <class Body>
void writing(Body body) {
    try {
        body();
    } catch (Failure &thrown) {
        if (thrown.error.status != PC_ERR_INTERNAL)
            thrown.error.status = PC_ERR_DRIVER;
        throw;
    } catch (const std::bad_alloc &) {
        fail(PC_ERR_INTERNAL, "out of host memory after the copy had begun");
    }
}

} // namespace pitchcopy::cuda
