#include "backends/cuda/exec/execute.hpp"

#include "backends/cuda/enqueue/memcpy.hpp"
#include "backends/cuda/memory/graph_memory.hpp"
#include "backends/cuda/memory/kernel_access.hpp"
#include "backends/cuda/staging/blocking_stager.hpp"
#include "backends/cuda/staging/captured_stager.hpp"
#include "backends/cuda/staging/stream_ordered_stager.hpp"
#include "backends/host/copy.hpp"
#include "core/log.hpp"
#include "core/trace.hpp"

#include <bit>

namespace pitchcopy::cuda {
namespace {

using gpu::Route;
using gpu::Stager;
using gpu::Step;

bool works_on_host(const Step &step) {
    return step.route == Route::staged || step.route == Route::host;
}

// The buffer that a job's staged steps pass through, one after another.
class StagingBuffer {
public:
    StagingBuffer(std::span<const Step> steps, Ring *ring, const StreamContext &target) {
        uint64_t bytes = 0;
        for (const Step &step : steps) {
            if (step.route == Route::staged && !step.staging.uses_ring())
                bytes = std::max(bytes, step.staging.slot_bytes);
        }
        if (bytes == 0) {
            place = ring != nullptr ? ring->place() : Place{};
            address = place.begin;
        } else if (target.capturing) {
            const std::shared_ptr<Buffer> pinned =
                resources_of(target.context).pinned_buffers.take(std::bit_ceil(bytes));
            hold_in_graph(target, pinned);
            place = pinned->place();
            address = place.begin;
        } else {
            pageable_ = std::make_unique_for_overwrite<unsigned char[]>(bytes);
            address = reinterpret_cast<uint64_t>(pageable_.get());
        }
    }

    uint64_t address = 0;
    Place place{};

private:
    std::unique_ptr<unsigned char[]> pageable_;
};

void require_host_nodes(std::span<const Step> steps) {
    for (const Step &step : steps) {
        if (works_on_host(step)) {
            cu().cuLaunchHostFunc.require();
            cu().require(Need::holding);
            require_host_access(step.transfers);
        }
    }
}

// The log's lines and the profiler's range, around one step.
class StepScope {
public:
    explicit StepScope(const Step &step) noexcept
        : range_(range_names[static_cast<size_t>(step.route)]) {
        if (!logging())
            return;
        for (const Transfer &transfer : step.transfers)
            log_route(&transfer, gpu::name_of(step.route), step.reason);
    }

private:
    static constexpr std::array range_names{"pitchcopy: engine", "pitchcopy: kernel",
                                            "pitchcopy: staged", "pitchcopy: host"};
    TraceRange range_;
};

// The routes that only queue work on the GPU.
void queue_on_device(const Step &step, const Tables &tables, const StreamContext &target) {
    if (step.route == Route::engine) {
        for (const Transfer &transfer : step.transfers)
            queue_memcpy(transfer, target);
    }
    if (step.single != nullptr)
        launch(*step.single, target);
    for (const gpu::TableLaunch &table : step.tables)
        launch(table, tables, 0, 0, target);
    for (const gpu::IndexedLaunch &indexed : step.indexed)
        launch(indexed, tables, target);
}

void stage(const StagedCopy &copy, Ring *ring) {
    switch (copy.step.staging.stager) {
    case Stager::calling_thread:
        return stage_blocking(copy, *ring);
    case Stager::stream_ordered:
        return stage_in_stream_order(copy, *ring);
    case Stager::captured:
        return stage_in_graph(copy);
    case Stager::unpinned:
        return stage_unpinned(copy);
    }
}

void copy_on_host(const Step &step, uint32_t max_threads, Ring *ring, const StreamContext &target) {
    if (target.capturing)
        copy_on_host_in_graph(step.transfers, max_threads, target);
    else if (step.deferred)
        copy_on_host_in_stream_order(step.transfers, max_threads, *ring, target.stream);
    else
        host::copy(step.transfers, max_threads);
}

template <class Body>
void run_step(const Step &step, const StreamContext &target, Body body) {
    const StepScope scope(step);
    writing([&] {
        if (step.sync_before)
            cu().cuStreamSynchronize(target.stream);
        body();
        if (step.sync_after)
            cu().cuStreamSynchronize(target.stream);
    });
}

} // namespace

[[gnu::hot]] bool load_kernels(Context &context, gpu::RouteInputs &inputs) {
    inputs.no_kernels = context.module.load();
    return inputs.no_kernels == nullptr;
}

[[gnu::noinline]] bool lease_ring(const StreamContext &target, gpu::RouteInputs &inputs,
                                  StagingLease &lease) {
    if (!lease.ring)
        lease.ring = resources_of(target.context).rings.lease(target);
    if (lease.ring && inputs.deferred())
        lease.thread = lease.ring->deferred_thread.hold(target.stream);
    if (lease.ring && (lease.thread || !inputs.deferred()))
        return true;
    note_no_staging(inputs, lease.ring != nullptr);
    return false;
}

void note_no_staging(gpu::RouteInputs &inputs, bool has_ring) noexcept {
    inputs.has_ring = has_ring;
    // A deferred copy waits instead, and so keeps its place behind the stream's earlier work.
    if (inputs.deferred())
        inputs.flags &= ~(PC_FLAG_DEFERRED | PC_FLAG_ASYNC);
}

[[gnu::hot, gnu::noinline]] void execute(std::span<const Step> steps,
                                         const gpu::RouteInputs &inputs, const Tables &tables,
                                         Ring *ring, const StreamContext &target) {
    if (target.capturing)
        require_host_nodes(steps);
    const StagingBuffer buffer(steps, ring, target);
    for (const Step &step : steps) {
        run_step(step, target, [&] {
            if (step.route == Route::staged)
                stage({step, inputs, tables, target, buffer.address, buffer.place}, ring);
            else if (step.route == Route::host)
                copy_on_host(step, inputs.max_host_threads, ring, target);
            else
                queue_on_device(step, tables, target);
        });
    }
}

[[gnu::hot, gnu::flatten]] gpu::Rewrite
execute_single(const Transfer &transfer, gpu::RouteInputs inputs, const StreamContext &target) {
    const gpu::MemoryAccess access = memory_access(transfer, target.context, false);
    // Merely queueing work spoils nobody's capture, so the commonest copies do without this.
    std::optional<CaptureModeGuard> relaxed;
    for (StagingLease lease;;) {
        const gpu::SingleSchedule schedule(transfer, access, inputs);
        const Step &step = schedule.step;
        const bool only_queues = !works_on_host(step) && !gpu::has_pageable(transfer) &&
                                 (!step.uses_kernels() || target.context.module.is_loaded());
        if (!only_queues && !relaxed)
            relaxed.emplace();
        if (step.uses_kernels() && !load_kernels(target.context, inputs))
            continue;
        if (schedule.rewrite.kind != gpu::RewriteKind::none)
            return schedule.rewrite;
        gpu::check_driver_calls(step.driver_calls, inputs.capturing);
        if (step.uses_ring() && !lease_ring(target, inputs, lease))
            continue;
        if (works_on_host(step))
            execute({&step, 1}, inputs, {}, lease.ring.get(), target);
        else
            run_step(step, target, [&] { queue_on_device(step, {}, target); });
        return {};
    }
}

} // namespace pitchcopy::cuda
