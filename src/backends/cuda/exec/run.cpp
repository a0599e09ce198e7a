#include "backends/cuda/exec/run.hpp"

#include "backends/cuda/exec/compiled_plan.hpp"
#include "backends/cuda/exec/downloaded_indices.hpp"
#include "backends/cuda/exec/scratch.hpp"
#include "backends/host/backend.hpp"
#include "backends/host/copy.hpp"
#include "core/overlap_split.hpp"

#include <algorithm>

namespace pitchcopy::cuda {
namespace {

using gpu::RewriteKind;

void run_plan(const CompiledPlan &plan, std::span<const Transfer> transfers,
              const ContextSelection &selection);

void run_once(std::span<const Transfer> transfers, const ContextSelection &selection) {
    if (!transfers.empty())
        run_plan(CompiledPlan(transfers, selection), transfers, selection);
}

// The same call, done with pageable memory when it returns, for copies of memory that is ours.
pc_options without_deferral(const ContextSelection &selection) {
    pc_options options = selection.options();
    options.flags &= ~PC_FLAG_DEFERRED;
    return options;
}

[[gnu::noinline]] void run_through_scratch(RewriteKind kind, std::span<const Transfer> transfers,
                                           const ContextSelection &given) {
    const CaptureModeGuard relaxed;
    const Scratch scratch(kind, transfers, given);
    const OverlapSplit split(transfers, scratch.address(), scratch.place());
    const bool pageable = kind == RewriteKind::pageable_scratch;
    const pc_options options = pageable ? without_deferral(given) : given.options();
    const ContextSelection selection(options, Purpose::run);
    const CompiledPlan reads(split.reads(), selection), writes(split.writes(), selection);
    if (writes.rewrite().kind == RewriteKind::none)
        writes.check_limits();
    // The copy was promised its place behind the stream's earlier work, deferred copies included.
    if (options.flags != given.options().flags && !given.capturing())
        given.wait_for_stream(transfers.front());
    run_plan(reads, split.reads(), selection);
    writing([&] { run_plan(writes, split.writes(), selection); });
}

// Outside a capture the call waits for the indices, and the copies that they name join the rest of
// the job. In a capture those copies are all between host memory, and a host node makes them.
[[gnu::noinline]] void run_with_downloaded_indices(const CompiledPlan &plan,
                                                   const ContextSelection &selection) {
    std::vector<std::shared_ptr<DownloadedIndices>> indexed;
    std::vector<Transfer> downloads, rest, counters;
    for (const ContextPlan &part : plan.parts()) {
        for (const gpu::Step &step : part.schedule().steps()) {
            if (!step.has_indexing() || step.route == gpu::Route::kernel) {
                rest.insert(rest.end(), step.transfers.begin(), step.transfers.end());
                continue;
            }
            indexed.push_back(std::make_shared<DownloadedIndices>(step.transfers));
        }
    }

    pc_options own_options = without_deferral(selection);
    if (!selection.capturing())
        own_options.flags &= ~PC_FLAG_ASYNC;
    const ContextSelection own_copies(own_options, Purpose::run);
    const auto take_in = [&](const std::shared_ptr<DownloadedIndices> &indices) {
        if (selection.capturing()) {
            const ContextGuard guard(*selection.stream_owner(), selection.current());
            add_host_node(selection.stream_in(*selection.stream_owner()),
                          [indices, threads = own_options.max_host_threads] {
                              host::copy(indices->resolve(), threads);
                          });
        } else {
            const std::span<const Transfer> copies = indices->resolve();
            rest.insert(rest.end(), copies.begin(), copies.end());
        }
    };
    // Each counter goes back before the next copy's is read, since they may be the same one.
    for (const std::shared_ptr<DownloadedIndices> &indices : indexed) {
        downloads.clear();
        counters.clear();
        indices->add_downloads(downloads);
        indices->add_counter_upload(counters);
        const auto download_and_count = [&] {
            run_once(downloads, own_copies);
            take_in(indices);
            run_once(counters, own_copies);
        };
        // Outside a capture, nothing is written or queued for the destination yet.
        if (selection.capturing())
            writing(download_and_count);
        else
            download_and_count();
    }
    if (selection.capturing())
        writing([&] { run_once(rest, selection); });
    else
        run_once(rest, selection);
}

void run_plan(const CompiledPlan &plan, std::span<const Transfer> transfers,
              const ContextSelection &selection) {
    const RewriteKind kind = plan.rewrite().kind;
    if (kind == RewriteKind::none) {
        plan.check_limits();
        plan.run(selection);
    } else if (kind == RewriteKind::download_indices) {
        run_with_downloaded_indices(plan, selection);
    } else {
        run_through_scratch(kind, transfers, selection);
    }
}

[[gnu::noinline]] void run_many(const pc_job &job, const ContextSelection &selection) {
    const CaptureModeGuard relaxed;
    const std::span<const Transfer> transfers = transfers_of(job);
    if (overlaps(job))
        return run_through_scratch(gpu::rewrite_for_overlap(transfers).kind, transfers, selection);
    std::optional<CompiledPlan> one_off;
    run_plan(plan_for(job, selection, one_off), transfers, selection);
}

// The first of the distinct `contexts` runs it.
void run_single_in(std::span<Context *const> contexts, const Transfer &transfer,
                   const ContextSelection &selection) {
    Context &runner = *contexts.front();
    selection.begin(contexts);
    gpu::Rewrite rewrite;
    {
        const ContextGuard guard(runner, selection.current());
        rewrite = execute_single(transfer, selection.route_inputs(&runner.profile),
                                 selection.stream_in(runner));
    }
    if (rewrite.kind == RewriteKind::none && !selection.blocking() && contexts.size() == 1)
        return;
    if (rewrite.kind != RewriteKind::none)
        return run_through_scratch(rewrite.kind, {&transfer, 1}, selection);
    writing([&] {
        const CaptureModeGuard relaxed;
        selection.end(contexts, queues_work(transfer));
    });
}

[[gnu::noinline]] void run_single_across_contexts(const Transfer &transfer,
                                                  const ContextSelection &selection) {
    const CaptureModeGuard relaxed;
    ContextSelection::Involved involved = selection.contexts_for(transfer);
    auto *end = involved.begin() + 1;
    for (Context *context : std::span(involved).subspan(1)) {
        if (context != nullptr && std::find(involved.begin(), end, context) == end)
            *end++ = context;
    }
    run_single_in({involved.begin(), end}, transfer, selection);
}

} // namespace

void require_symbols(std::span<const Transfer> transfers) {
    require_driver();
    const Driver &driver = cu();
    if (driver.missing(Need::copy_2d) == nullptr && driver.missing(Need::copy_3d) == nullptr)
        return;
    for (const Transfer &transfer : transfers) {
        if (queues_work(transfer))
            driver.require(transfer.form == PC_FORM_2D ? Need::copy_2d : Need::copy_3d);
    }
}

bool needs_no_driver(const pc_job &job) noexcept {
    if (job.count == 0)
        return true;
    const std::span<const Transfer> transfers = transfers_of(job);
    if (!is_default_stream(job.options->stream) || !gpu::is_all_pageable(transfers) ||
        std::any_of(transfers.begin(), transfers.end(), queues_work))
        return false;
    CUcontext current = nullptr;
    if (job.options->stream == 0 || lost_to_fork() || !cu().present())
        return true;
    const CUresult result = cu().cuCtxGetCurrent.attempt(&current);
    return result == CUDA_ERROR_NOT_INITIALIZED || result == CUDA_ERROR_DEINITIALIZED ||
           (result == CUDA_SUCCESS && current == nullptr);
}

[[gnu::hot, gnu::flatten]] void run(const pc_job &job) {
    if (needs_no_driver(job))
        return host::run_job(job);
    require_symbols(transfers_of(job));
    const ContextSelection selection(*job.options, Purpose::run,
                                     current_context_for(*job.transfers));
    Context *const stream_owner = selection.stream_owner();
    if (job.count != 1 || !gpu::is_single(*job.transfers) || overlaps(job))
        run_many(job, selection);
    else if (selection.needs_no_other_context(*job.transfers))
        run_single_in({&stream_owner, 1}, *job.transfers, selection);
    else
        run_single_across_contexts(*job.transfers, selection);
}

} // namespace pitchcopy::cuda
