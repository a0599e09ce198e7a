#include "backends/cuda/staging/stream_ordered_stager.hpp"

#include "backends/host/copy.hpp"
#include "core/owned_transfers.hpp"
#include "gpu/stager.hpp"

namespace pitchcopy::cuda {
namespace {

// The host passes this step when chunk `number`'s device half may run.
uint32_t may_run(uint64_t number) {
    return static_cast<uint32_t>(number + 1);
}

// The stream passes this step when that device half has finished.
uint32_t has_run(uint64_t number) {
    return static_cast<uint32_t>(DeferredJob::arrival + number + 1);
}

// The device halves are queued already, so starting one only lets the stream go on.
class ThroughCounters final : public gpu::DeviceHalves {
public:
    explicit ThroughCounters(const DeferredJob &job) noexcept : job_(job) {}

    void start(uint64_t number, const gpu::Chunk &) override {
        job_.pass_host_step(may_run(number));
    }
    bool has_finished(uint64_t number) override { return job_.stream_has_passed(has_run(number)); }
    void wait_for(uint64_t number) override { job_.wait_for_stream(has_run(number)); }

private:
    const DeferredJob &job_;
};

// The job is submitted before anything is queued, since a long copy can fill the driver's queue,
// and the call then goes on only as the stream does.
template <class Queue>
void defer(uint32_t steps, DeferredJob::Work work, Ring &ring, CUstream stream, Queue queue) {
    const std::shared_ptr<DeferredJob> job = ring.deferred_thread.submit(steps, std::move(work));
    try {
        job->queue_stream_step(DeferredJob::arrival, stream);
        queue(*job);
        ring.mark(0, stream);
    } catch (...) {
        // What was queued runs to its end. The thread would wait for the rest for ever.
        cu().cuStreamSynchronize.attempt(stream);
        ring.deferred_thread.abandon_all();
        throw;
    }
}

uint64_t count_chunks(const gpu::Packing &packing, gpu::ChunkSizes sizes) {
    uint64_t chunks = 0;
    for (gpu::Chunk chunk; !packing.is_last(chunk); ++chunks)
        chunk = packing.chunk_after(chunk, sizes);
    return chunks;
}

// Waits and writes that nobody would notice are left out: a download's first chunks find their
// slots free, and nothing follows an upload's last chunks into theirs.
void queue_chunks(const StagedCopy &copy, uint64_t chunks, const DeferredJob &job) {
    const gpu::StagingPlan &plan = copy.step.staging;
    const bool up = copy.packing.uploads();
    CUstream stream = copy.target.stream;
    gpu::Chunk chunk;
    for (uint64_t number = 0; number < chunks; ++number) {
        chunk = copy.packing.chunk_after(chunk, plan.chunk_sizes);
        if (up || number >= plan.slots)
            job.queue_wait_for_host(may_run(number), stream);
        copy.queue_device_half(number, chunk);
        if (!up || number + plan.slots < chunks)
            job.queue_stream_step(has_run(number), stream);
    }
    if (!up)
        job.queue_wait_for_host(job.last_step(), stream);
}

} // namespace

void stage_in_stream_order(const StagedCopy &copy, Ring &ring) {
    const uint64_t chunks = count_chunks(copy.packing, copy.step.staging.chunk_sizes);
    const auto host_halves = [transfers = std::make_shared<OwnedTransfers>(copy.step.transfers),
                              plan = copy.step.staging, buffer = copy.buffer](DeferredJob &job) {
        ThroughCounters device(job);
        gpu::stage({transfers->view(), plan.order}, plan, buffer, device);
    };
    defer(has_run(chunks), host_halves, ring, copy.target.stream,
          [&](const DeferredJob &job) { queue_chunks(copy, chunks, job); });
}

void copy_on_host_in_stream_order(std::span<const Transfer> transfers, uint32_t max_host_threads,
                                  Ring &ring, CUstream stream) {
    const auto copy = [owned = std::make_shared<OwnedTransfers>(transfers), max_host_threads](
                          DeferredJob &) { host::copy(owned->view(), max_host_threads); };
    defer(1, copy, ring, stream,
          [&](const DeferredJob &job) { job.queue_wait_for_host(job.last_step(), stream); });
}

} // namespace pitchcopy::cuda
