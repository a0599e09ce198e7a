#include "backends/cuda/exec/explain.hpp"

#include "backends/cuda/exec/compiled_plan.hpp"
#include "backends/cuda/exec/run.hpp"
#include "backends/cuda/staging/staged.hpp"
#include "core/split.hpp"
#include "core/text.hpp"

#include <cinttypes>

namespace pitchcopy::cuda {
namespace {

void add_line(Text &text, uint64_t copies, uint64_t calls, const char *reason) {
    text.add(": %" PRIu64 " cop%s in %" PRIu64 " driver call%s: %s\n", copies,
             copies == 1 ? "y" : "ies", calls, calls == 1 ? "" : "s", reason);
}

// The body that most of the bytes go through.
const char *main_body(const Part &part) {
    const Transfer *largest = nullptr;
    for (const auto &[transfer, decision] : part.routed) {
        if (decision.route == Route::kernel &&
            (largest == nullptr || total_bytes(*transfer) > total_bytes(*largest)))
            largest = transfer;
    }
    if (largest == nullptr)
        return "none";
    const Transfer box = box_at(*largest, 0, kernels::max_descriptor_bytes, largest->count);
    return name_of(launch_config_for(box, part.context->traits.multiprocessors).params.desc.body);
}

uint64_t calls_on(Route route, const Part &part, const StreamContext &lane) {
    if (route == Route::staged) {
        return (part.uploads.empty() ? 0 : staged_calls(part.uploads, lane)) +
               (part.downloads.empty() ? 0 : staged_calls(part.downloads, lane));
    }
    return route == Route::engine ? part.engine_calls : route == Route::kernel ? 1 : 0;
}

void explain_part(const Part &part, const ContextSelection &venue, Text &text) {
    const ContextGuard guard(*part.context, venue.current());
    for (const Route route : {Route::kernel, Route::staged, Route::engine, Route::host}) {
        uint64_t copies = 0;
        const char *reason = nullptr;
        for (const auto &[transfer, decision] : part.routed) {
            if (decision.route == route) {
                copies += transfer->count;
                reason = reason != nullptr ? reason : decision.reason;
            }
        }
        if (copies == 0)
            continue;
        const StreamContext lane = venue.lane_in(*part.context);
        const bool ringless =
            route == Route::staged && !lane.capturing && !lane.context.rings.lease(lane);
        text.add("%s", name_of(ringless ? without_ring.route : route));
        if (route == Route::kernel)
            text.add(" (%s)", main_body(part));
        add_line(text, copies, calls_on(route, part, lane),
                 ringless ? without_ring.reason : reason);
    }
}

} // namespace

void explain(const pc_job &job, char *buffer, size_t capacity) {
    Text text({buffer, capacity});
    if (needs_no_driver(job)) {
        uint64_t copies = 0;
        for (const Transfer &transfer : transfers_of(job))
            copies += transfer.count;
        text.add("host");
        return add_line(text, copies, 0, "no side is memory that the driver knows");
    }
    require_symbols(transfers_of(job));
    const CaptureModeGuard relaxed;
    const ContextSelection venue(*job.options, Purpose::run);
    Programs passing;
    for (const Part &part : program_for(job, venue, passing).parts()) {
        part.check_limits(venue.capturing());
        explain_part(part, venue, text);
    }
}

} // namespace pitchcopy::cuda
