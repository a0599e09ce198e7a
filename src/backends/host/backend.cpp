#include "backends/host/backend.hpp"

#include "backends/host/copy.hpp"
#include "backends/host/loop_set.hpp"
#include "core/error.hpp"
#include "core/overlap_split.hpp"
#include "core/trace.hpp"
#include "threads/task_group.hpp"

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <memory>

namespace pitchcopy::host {
namespace {

constinit std::atomic<const pc_services *> library{nullptr};

struct Reason {
    char text[96];
};

[[gnu::cold]] Reason reason_for(const CopyStrategy &strategy) {
    Reason reason;
    std::snprintf(reason.text, sizeof reason.text,
                  "both sides are host memory; %u thread%s, %s loops, %s stores", strategy.threads,
                  strategy.threads == 1 ? "" : "s", supported_loops(0)->name,
                  strategy.stores == Stores::streaming ? "streaming" : "cached");
    return reason;
}

pc_status locate(uint64_t, pc_memory, pc_location *, pc_error *) {
    return PC_OK;
}

[[gnu::hot]] void copy_and_log(std::span<const Transfer> transfers, uint32_t max_host_threads) {
    const CopyStrategy strategy = strategy_for(transfers, max_host_threads);
    if (const auto log = library.load()->log) {
        const Reason reason = reason_for(strategy);
        for (const Transfer &transfer : transfers)
            log(&transfer, "host", reason.text);
    }
    copy(transfers, strategy);
}

[[gnu::noinline]] void copy_through_scratch(std::span<const Transfer> transfers,
                                            uint32_t max_host_threads) {
    const auto scratch = std::make_unique_for_overwrite<std::byte[]>(scratch_bytes(transfers));
    const OverlapSplit split(transfers, reinterpret_cast<uintptr_t>(scratch.get()), Place{});
    copy_and_log(split.reads(), max_host_threads);
    copy_and_log(split.writes(), max_host_threads);
}

[[gnu::hot]] pc_status run(const pc_job *job, pc_error *error) {
    return guarded(error, [&] { run_job(*job); });
}

pc_status explain(const pc_job *job, char *text, size_t capacity, pc_error *) {
    const CopyStrategy strategy = strategy_for(transfers_of(*job), job->options->max_host_threads);
    uint64_t copies = 0;
    for (const Transfer &transfer : transfers_of(*job))
        copies += transfer.count;
    std::snprintf(
        text, capacity, "host: %" PRIu64 " %s, %" PRIu64 " bytes, 0 driver calls: %s%s", copies,
        copies == 1 ? "copy" : "copies", strategy.bytes, reason_for(strategy).text,
        (job->flags & PC_JOB_OVERLAPS) != 0 ? "; they overlap, so they go through scratch memory"
                                            : "");
    return PC_OK;
}

} // namespace

[[gnu::hot]] void run_job(const pc_job &job) {
    const TraceRange range("pitchcopy: host");
    if ((job.flags & PC_JOB_OVERLAPS) != 0)
        copy_through_scratch(transfers_of(job), job.options->max_host_threads);
    else
        copy_and_log(transfers_of(job), job.options->max_host_threads);
}

pc_status init(uint32_t abi, const pc_services *services, pc_backend *table, pc_error *error) {
    if (abi != PC_BACKEND_ABI) {
        std::snprintf(error->message, sizeof error->message,
                      "the host back end speaks ABI version %u, not %u", PC_BACKEND_ABI, abi);
        return PC_ERR_NOT_SUPPORTED;
    }
    library.store(services);
    table->struct_size = sizeof(pc_backend);
    table->abi = abi;
    table->name = "host";
    table->locate = locate;
    table->run = run;
    table->explain = explain;
    table->trim = threads::end_idle_workers;
    table->features = PC_FEATURE_OVERLAP;
    return PC_OK;
}

} // namespace pitchcopy::host
