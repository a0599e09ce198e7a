#include "backends/cuda/exec/explain.hpp"

#include "backends/cuda/exec/compiled_plan.hpp"
#include "backends/cuda/exec/run.hpp"
#include "backends/cuda/exec/scratch.hpp"
#include "core/overlap_split.hpp"
#include "core/text.hpp"

#include <cinttypes>

namespace pitchcopy::cuda {
namespace {

void add_counts(Text &text, std::span<const Transfer> transfers, uint64_t calls,
                const char *reason) {
    uint64_t copies = 0;
    for (const Transfer &transfer : transfers)
        copies += transfer.indexing != nullptr ? transfer.indexing->count : transfer.count;
    text.add(": %" PRIu64 " cop%s in %" PRIu64 " driver call%s: %s\n", copies,
             copies == 1 ? "y" : "ies", calls, calls == 1 ? "" : "s", reason);
}

const char *kernel_name(const gpu::Step &step) {
    if (step.single != nullptr)
        return step.single->body_name();
    if (step.has_indexing())
        return "indexed";
    return step.tables.empty() ? "batch" : gpu::name_of(step.tables.front().main_body);
}

void explain_steps(const gpu::Schedule &schedule, Text &text) {
    using gpu::Route;
    for (const Route route : {Route::kernel, Route::staged, Route::engine, Route::host}) {
        for (const gpu::Step &step : schedule.steps()) {
            if (step.route != route)
                continue;
            text.add("%s", gpu::name_of(route));
            if (route == Route::kernel)
                text.add(" (%s)", kernel_name(step));
            add_counts(text, step.transfers, step.driver_calls, step.reason);
        }
    }
}

// Like a run, it falls back if there is no ring to be had.
void explain_part(const ContextPlan &part, const ContextSelection &selection, Text &text) {
    Context &context = part.context();
    const ContextGuard guard(context, selection.current());
    if (!part.schedule().uses_ring() ||
        resources_of(context).rings.lease(selection.stream_in(context)))
        return explain_steps(part.schedule(), text);
    gpu::RouteInputs inputs = part.inputs();
    note_no_staging(inputs, false);
    explain_steps(ContextPlan(part.transfers(), context, inputs).schedule(), text);
}

void explain_plan(const CompiledPlan &plan, std::span<const Transfer> transfers,
                  const ContextSelection &selection, Text &text);

void explain_passes(gpu::Rewrite rewrite, std::span<const Transfer> transfers,
                    const ContextSelection &selection, Text &text) {
    const OverlapSplit split(transfers, 0,
                             Scratch::imagined_place(rewrite.kind, transfers, selection));
    for (const std::span<const Transfer> pass : {split.reads(), split.writes()})
        explain_plan(CompiledPlan(pass, selection), pass, selection, text);
    text.add("in two passes, through %" PRIu64 " bytes of scratch memory: %s\n",
             scratch_bytes(transfers), rewrite.reason);
}

void explain_plan(const CompiledPlan &plan, std::span<const Transfer> transfers,
                  const ContextSelection &selection, Text &text) {
    const gpu::Rewrite rewrite = plan.rewrite();
    if (rewrite.kind == gpu::RewriteKind::none)
        plan.check_limits();
    else if (rewrite.kind != gpu::RewriteKind::download_indices)
        return explain_passes(rewrite, transfers, selection, text);
    for (const ContextPlan &part : plan.parts())
        explain_part(part, selection, text);
    if (rewrite.kind != gpu::RewriteKind::none)
        text.add("and in more calls, which depend on the indices: %s\n", rewrite.reason);
}

} // namespace

void explain(const pc_job &job, char *buffer, size_t capacity) {
    Text text({buffer, capacity});
    const std::span<const Transfer> transfers = transfers_of(job);
    if (needs_no_driver(job)) {
        text.add("host");
        return add_counts(text, transfers, 0, "no side is memory that the driver knows");
    }
    require_symbols(transfers);
    const CaptureModeGuard relaxed;
    const ContextSelection selection(*job.options, Purpose::run);
    if (overlaps(job))
        return explain_passes(gpu::rewrite_for_overlap(transfers), transfers, selection, text);
    std::optional<CompiledPlan> one_off;
    explain_plan(plan_for(job, selection, one_off), transfers, selection, text);
}

} // namespace pitchcopy::cuda
