#include "backends/cuda/exec/run.hpp"

#include "backends/cuda/exec/compiled_plan.hpp"
#include "backends/cuda/exec/host_copy.hpp"
#include "backends/host/copy.hpp"

#include <algorithm>

namespace pitchcopy::cuda {
namespace {

bool queues_work(const Transfer &transfer) {
    return !is_host(transfer.dst) || !is_host(transfer.src);
}

void run_in_lead(const Transfer &transfer, const ContextSelection &venue) {
    Context *const lead = venue.lead();
    {
        const ContextGuard guard(*lead, venue.current());
        run_alone(transfer, venue.lane_in(*lead));
    }
    if (venue.blocking())
        writing([&] { venue.end({&lead, 1}, queues_work(transfer)); });
}

[[gnu::noinline]] void run_one(const Transfer &transfer, const ContextSelection &venue) {
    std::array<Context *, 4> involved = venue.contexts_for(transfer);
    auto *end = involved.begin() + 1;
    for (Context *context : std::span(involved).subspan(1)) {
        if (context != nullptr && std::find(involved.begin(), end, context) == end)
            *end++ = context;
    }
    const std::span<Context *const> contexts(involved.begin(), end);
    venue.begin(contexts);
    {
        const ContextGuard guard(*contexts.front(), venue.current());
        run_alone(transfer, venue.lane_in(*contexts.front()));
    }
    writing([&] { venue.end(contexts, queues_work(transfer)); });
}

[[gnu::noinline]] void run_many(const pc_job &job, const ContextSelection &venue) {
    Programs passing;
    const Program &program = program_for(job, venue, passing);
    for (const Part &part : program.parts())
        part.check_limits(venue.capturing());
    venue.begin(program.contexts());
    for (const Part &part : program.parts()) {
        const auto run_part = [&] {
            const ContextGuard guard(*part.context, venue.current());
            part.run(venue.lane_in(*part.context));
        };
        if (&part == &program.parts().front())
            run_part();
        else
            writing(run_part);
    }
    const std::span<const Transfer> transfers = transfers_of(job);
    writing([&] {
        venue.end(program.contexts(), std::any_of(transfers.begin(), transfers.end(), queues_work));
    });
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
    if (!is_default_stream(job.options->stream) || !is_all_pageable(transfers_of(job)))
        return false;
    CUcontext current = nullptr;
    if (job.options->stream == 0 || lost_to_fork() || !cu().present())
        return true;
    const CUresult result = cu().cuCtxGetCurrent.attempt(&current);
    return result == CUDA_ERROR_NOT_INITIALIZED || result == CUDA_ERROR_DEINITIALIZED ||
           (result == CUDA_SUCCESS && current == nullptr);
}

[[gnu::hot, gnu::flatten]] void run(const pc_job &job) {
    const std::span<const Transfer> transfers = transfers_of(job);
    if (needs_no_driver(job)) {
        for (const Transfer &transfer : transfers)
            log_decision(transfer, {Route::host, "both sides are pageable memory"});
        return host::copy(transfers, job.options->max_host_threads);
    }
    require_symbols(transfers);
    const CaptureModeGuard relaxed;
    const ContextSelection venue(*job.options, Purpose::run);
    if (transfers.size() != 1 || !runs_alone(transfers.front()))
        run_many(job, venue);
    else if (venue.needs_only_lead(transfers.front()))
        run_in_lead(transfers.front(), venue);
    else
        run_one(transfers.front(), venue);
}

} // namespace pitchcopy::cuda
