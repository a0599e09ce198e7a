#include "backends/cuda/staging/sharing.hpp"

#include "backends/cuda/exec/execute.hpp"
#include "backends/cuda/exec/memcpy.hpp"
#include "backends/cuda/staging/stream_ordered_stager.hpp"
#include "core/simplify.hpp"
#include "gpu/cost_model.hpp"
#include "threads/task_group.hpp"

#include <optional>

namespace pitchcopy::cuda {
namespace {

// The route that the copy would take were it not staged, if that is one driver call.
std::optional<Route> direct_route(const Packing &packing, const StreamContext &lane) {
    const Transfer &transfer = packing.transfers().front();
    if (packing.transfers().size() != 1 || packing.bytes() > Ring::bytes || !runs_alone(transfer) ||
        has_array(transfer) || transfer.rank == 0)
        return std::nullopt;
    const Route route = decide(transfer, lane, false, false).route;
    if (route == Route::engine && engine_calls(transfer, lane.context.traits) > 1)
        return std::nullopt;
    return route;
}

void run_direct(const Transfer &transfer, Route route, const StreamContext &lane) {
    if (route == Route::kernel)
        launch_alone(transfer, lane);
    else
        run_engine(transfer, lane);
}

// A copy that found the workers asleep, and came about when the last such was due to end, is from a
// caller that copies back to back. They are woken in time for its next.
void rouse_if_back_to_back(unsigned workers, double due_ns) {
    static constinit std::atomic<threads::Clock::time_point> last{};
    const threads::Clock::time_point now = threads::Clock::now();
    const auto gap = now - last.exchange(now);
    const std::chrono::nanoseconds due(static_cast<int64_t>(due_ns));
    if (gap > due / 2 && gap < 2 * due + threads::threshold::spin)
        threads::rouse_workers(workers, gap);
}

} // namespace

void run_shared(const Packing &packing, Ring &ring, const StreamContext &lane) {
    const unsigned workers = relay_workers(packing, lane);
    const std::optional<Route> route = direct_route(packing, lane);
    if (!route)
        return run_relay(packing, {}, stream_keeps_up(ring, lane), ring, lane);

    const Transfer &whole = packing.transfers().front();
    const LinkCosts costs = link_costs(whole, 1, lane.options.max_host_threads);
    const double direct_ns = route == Route::kernel ? costs.kernel_ns : costs.engine_ns;
    const double late_share = direct_share(costs, direct_ns, true);
    const bool asleep = 2 * threads::workers_awake() < workers;
    const bool keeps_up = !(asleep && late_share == 1) && stream_keeps_up(ring, lane);
    const double share = asleep || !keeps_up ? late_share : direct_share(costs, direct_ns, false);
    if (asleep)
        rouse_if_back_to_back(workers, share * direct_ns);
    if (share == 1) {
        log_decision(whole, {*route, "the host threads would come too late to help"});
        return run_direct(whole, *route, lane);
    }

    const uint64_t steps = whole.extent[whole.rank - 1];
    const auto direct_steps = static_cast<uint64_t>(share * static_cast<double>(steps));
    if (direct_steps == 0)
        return run_relay(packing, {}, keeps_up, ring, lane);
    const uint64_t split = direct_steps * (total_bytes(whole) / steps);
    Transfer direct = box_at(whole, 0, split, 1);
    Transfer packed = box_at(whole, split, total_bytes(whole) - split, 1);
    simplify(direct);
    simplify(packed);
    const auto meanwhile = [&] { run_direct(direct, *route, lane); };
    run_relay(Packing({&packed, 1}, packing.kernels()), std::cref(meanwhile), keeps_up, ring, lane);
}

} // namespace pitchcopy::cuda
