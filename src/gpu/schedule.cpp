#include "gpu/schedule.hpp"

#include "core/error.hpp"
#include "core/saturate.hpp"
#include "gpu/pitched_calls.hpp"
#include "gpu/route.hpp"

#include <algorithm>
#include <array>
#include <cinttypes>

namespace pitchcopy::gpu {
namespace {

// Promised in docs/guarantees.md: from this size, even an async upload reads its pageable source
// only after the stream's earlier work.
constexpr uint64_t ordered_upload_bytes = 256 << 10;

void plan_engine_step(Step &step, const RouteInputs &inputs) {
    for (const Transfer &transfer : step.transfers) {
        step.driver_calls = saturated_sum(step.driver_calls,
                                          count_pitched_calls(transfer, inputs.device->max_pitch));
        // The driver reads a small pageable source at once, whatever is queued before it.
        step.sync_before |= is_pageable(transfer.src) &&
                            (inputs.blocking() || total_bytes(transfer) >= ordered_upload_bytes);
        step.sync_after |=
            !inputs.blocking() && inputs.device->reads_pageable && has_pageable(transfer);
    }
}

[[gnu::noinline]] void plan_staged_step(Step &step, bool kernels_allowed,
                                        const RouteInputs &inputs) {
    step.staging = plan_staging(step.transfers, kernels_allowed, inputs);
    step.driver_calls = count_staging_calls(step.transfers, step.staging, inputs,
                                            most_driver_calls(inputs.capturing));
    const Stager stager = step.staging.stager;
    step.deferred = stager == Stager::stream_ordered;
    // Earlier work may still be writing the source: a host function can, even if it is pageable.
    // With no ring, waiting here and not inside a pageable copy leaves the driver's buffers free.
    step.sync_before = stager == Stager::unpinned ||
                       (stager == Stager::calling_thread && is_host(step.transfers.front().src));
}

// A pageable copy on the legacy default stream is not ordered with it; pitchcopy.h says so.
void plan_host_step(Step &step, const RouteInputs &inputs) {
    step.driver_calls = inputs.capturing ? 1 : 0;
    step.deferred = inputs.deferred();
    step.sync_before = !inputs.capturing && !step.deferred &&
                       !(inputs.legacy_stream && is_all_pageable(step.transfers));
}

// All of a step but its launches.
Step step_for(std::span<const Transfer> transfers, const RouteChoice &choice,
              const RouteInputs &inputs) {
    Step step{choice.route, choice.reason, transfers};
    if (step.route == Route::kernel)
        step.driver_calls = step.has_indexing() ? count_indexed_launches(transfers) : 1;
    else if (step.route == Route::host)
        plan_host_step(step, inputs);
    else if (step.has_indexing())
        step.driver_calls = 0; // until the indices are known
    else if (step.route == Route::engine)
        plan_engine_step(step, inputs);
    else
        plan_staged_step(step, choice.kernels_allowed, inputs);
    return step;
}

// With no kernel, a flip or a transpose takes a driver call for each element. The CPU can do it
// instead, between a download and an upload. That waits, so an async copy does it only where it
// would otherwise be refused. PC_FLAG_NO_KERNELS asks for the copy engines alone.
Rewrite rewrite_for_calls(const Step &step, const RouteInputs &inputs) {
    if (step.route != Route::engine || step.driver_calls < thresholds().through_host_from_calls ||
        (inputs.flags & PC_FLAG_NO_KERNELS) != 0 || step.has_indexing())
        return {};
    uint64_t bytes = 0, copies = 0;
    for (const Transfer &transfer : step.transfers) {
        bytes += total_bytes(transfer);
        copies += transfer.count;
    }
    // Each copy would still take a call to download and one to upload, and its bytes about 1 ns.
    const uint64_t calls_saved = step.driver_calls - std::min(step.driver_calls, 2 * copies);
    const bool refused = step.driver_calls > most_driver_calls(inputs.capturing);
    const bool slower = inputs.blocking() && calls_saved > bytes / thresholds().engine_call_ns +
                                                               thresholds().through_host_from_calls;
    if (calls_saved == 0 || !(refused || slower))
        return {};
    return {RewriteKind::pageable_scratch,
            "no kernel can run, and the CPU rearranges the rows in fewer driver calls"};
}

// A graph cannot wait for indices. There, a host node reads them and moves the blocks between
// pageable memory and pinned scratch memory, which a kernel reaches.
Rewrite rewrite_for_indices(const Step &step, bool kernels_allowed, const RouteInputs &inputs) {
    if (!step.has_indexing() || step.route == Route::kernel)
        return {};
    if (!inputs.capturing || step.route == Route::host)
        return {RewriteKind::download_indices,
                "the host needs the indices, so they are downloaded"};
    if (step.route == Route::staged && kernels_allowed)
        return {RewriteKind::pinned_scratch, "a graph gathers pageable blocks in pinned memory"};
    const char *why = "no one launch can reach all of the buffers";
    if (step.route == Route::engine)
        why = step.reason;
    else if ((inputs.flags & PC_FLAG_NO_KERNELS) != 0)
        why = "PC_FLAG_NO_KERNELS is set";
    else if (inputs.no_kernels != nullptr)
        why = inputs.no_kernels;
    fail(PC_ERR_NOT_SUPPORTED,
         "a captured copy with indices in device memory needs a kernel, and has none: %s", why);
}

// The buffers of an indexed copy go one way, even if their memory is of different kinds.
RouteChoice choice_for_both(const RouteChoice &one, const RouteChoice &other) {
    if (one.route != other.route)
        return {Route::staged, "no one launch can reach all of the buffers", false};
    return {one.route, one.reason, one.kernels_allowed && other.kernels_allowed};
}

// Transfers that are scheduled as one step.
struct Group {
    RouteChoice choice;
    std::vector<size_t> members;
};

// A step for each route; for staging, one for each direction, with and without kernels. The buffers
// of an indexed copy stay together, as a step of their own.
std::vector<Group> group_by_route(std::span<const Transfer> transfers,
                                  std::span<const MemoryAccess> access, const RouteInputs &inputs,
                                  bool batched) {
    std::vector<Group> groups;
    std::array<size_t, 16> group_of_kind{}; // 1 + its number
    for (size_t number = 0; number < transfers.size(); ++number) {
        const Transfer &transfer = transfers[number];
        const RouteChoice choice = choose_route(transfer, access[number], inputs, batched);
        if (transfer.indexing != nullptr) {
            if (number == 0 || transfers[number - 1].indexing != transfer.indexing)
                groups.push_back({choice, {}});
            groups.back().choice = choice_for_both(groups.back().choice, choice);
            groups.back().members.push_back(number);
            continue;
        }
        size_t kind = static_cast<size_t>(choice.route);
        if (choice.route == Route::staged)
            kind += (is_host(transfer.src) ? 4 : 0) + (choice.kernels_allowed ? 8 : 0);
        if (group_of_kind[kind] == 0) {
            groups.push_back({choice, {}});
            group_of_kind[kind] = groups.size();
        }
        groups[group_of_kind[kind] - 1].members.push_back(number);
    }
    return groups;
}

// A host step waits for the stream, so it goes before anything is queued. Staging holds the caller,
// so it goes last, and the GPU works on the rest meanwhile.
int turn_of(Route route) {
    return route == Route::host ? 0 : route == Route::staged ? 3 : route == Route::kernel ? 1 : 2;
}

} // namespace

Rewrite rewrite_for_overlap(std::span<const Transfer> transfers) noexcept {
    const bool on_host =
        std::any_of(transfers.begin(), transfers.end(), [](const Transfer &transfer) {
            return is_host_to_host(transfer) && transfer.indexing == nullptr;
        });
    return {on_host ? RewriteKind::pageable_scratch : RewriteKind::device_scratch,
            "sources and destinations overlap, so every source is read first"};
}

[[gnu::hot, gnu::flatten]] SingleSchedule::SingleSchedule(const Transfer &transfer,
                                                          MemoryAccess access,
                                                          const RouteInputs &inputs) noexcept
    : step(step_for({&transfer, 1}, choose_route(transfer, access, inputs, false), inputs)),
      rewrite(rewrite_for_calls(step, inputs)) {
    if (step.route == Route::kernel)
        step.single = &launch_.emplace(transfer, inputs);
}

Schedule::Schedule(std::span<const Transfer> transfers, std::span<const MemoryAccess> access,
                   const RouteInputs &inputs) {
    // A node is always a batch kernel, which the driver lets an instantiated graph swap for
    // another.
    if (transfers.size() == 1 && is_single(transfers.front()) && !inputs.graph_node) {
        single_.emplace(transfers.front(), access.front(), inputs);
        steps_.push_back(single_->step);
        rewrite_ = single_->rewrite;
        driver_calls_ = single_->step.driver_calls;
        return;
    }
    const bool batched =
        inputs.graph_node || transfers.size() != 1 || transfers.front().dst.offsets != nullptr;
    std::vector<Group> groups = group_by_route(transfers, access, inputs, batched);
    if (groups.empty() && inputs.graph_node && inputs.no_kernels == nullptr &&
        (inputs.flags & PC_FLAG_NO_KERNELS) == 0)
        groups.push_back({{Route::kernel, "an empty node can be given copies later", true}, {}});

    for (const Group &group : groups) {
        std::span<const Transfer> members = transfers;
        if (groups.size() > 1) {
            std::vector<Transfer> &gathered = groups_.emplace_back();
            gathered.reserve(group.members.size());
            for (const size_t number : group.members)
                gathered.push_back(transfers[number]);
            members = gathered;
        }
        const Step &step = steps_.emplace_back(step_for(members, group.choice, inputs));
        driver_calls_ = saturated_sum(driver_calls_, step.driver_calls);
        for (const Rewrite rewrite :
             {rewrite_for_indices(step, group.choice.kernels_allowed, inputs),
              rewrite_for_calls(step, inputs)}) {
            if (rewrite.kind > rewrite_.kind)
                rewrite_ = rewrite;
        }
    }
    std::sort(steps_.begin(), steps_.end(), [](const Step &left, const Step &right) {
        return turn_of(left.route) < turn_of(right.route);
    });
    if (rewrite_.kind == RewriteKind::none &&
        driver_calls_ <= most_driver_calls(inputs.capturing)) {
        for (Step &step : steps_)
            add_launches(step, inputs);
    }
}

void Schedule::add_launches(Step &step, const RouteInputs &inputs) {
    if (step.route == Route::kernel && step.has_indexing()) {
        add_indexed_launches(step.transfers, inputs, indexed_launches_.emplace_back(), tables_);
        step.indexed = indexed_launches_.back();
    } else if (step.route == Route::kernel) {
        tables_.reserve(tables_.size() + step.transfers.size() * (kernels::record_bytes(0, false) +
                                                                  sizeof(kernels::Entry)));
        TableBuilder table(tables_, inputs);
        for (const Transfer &transfer : step.transfers)
            table.add(transfer);
        step.tables = table_launches_.emplace_back(1, table.finish());
    } else if (step.route == Route::staged && needs_chunk_tables(step.transfers, step.staging)) {
        add_chunk_tables(step.transfers, step.staging, inputs, table_launches_.emplace_back(),
                         tables_);
        step.tables = table_launches_.back();
    }
}

bool Schedule::uses_kernels() const noexcept {
    // A rewrite through pinned scratch memory is chosen on the strength of the kernels too.
    return rewrite_.kind == RewriteKind::pinned_scratch ||
           std::any_of(steps_.begin(), steps_.end(),
                       [](const Step &step) { return step.uses_kernels(); });
}

bool Schedule::uses_ring() const noexcept {
    return std::any_of(steps_.begin(), steps_.end(),
                       [](const Step &step) { return step.uses_ring(); });
}

bool Schedule::needs_tables_on_device() const noexcept {
    for (const Step &step : steps_) {
        for (const TableLaunch &launch : step.tables) {
            if (!launch.is_inline())
                return true;
        }
        for (const IndexedLaunch &launch : step.indexed) {
            if (launch.dst_in_tables || launch.src_in_tables)
                return true;
        }
    }
    return false;
}

void refuse_driver_calls(uint64_t calls, bool capturing) {
    const uint64_t most = most_driver_calls(capturing);
    fail(PC_ERR_NOT_SUPPORTED,
         "this takes at least %" PRIu64 " %s, past the limit of 2^%d (%" PRIu64 ")", calls,
         capturing ? "graph nodes" : "driver calls", std::countr_zero(most), most);
}

const char *name_of(Route route) noexcept {
    constexpr std::array names{"engine", "kernel", "staged", "host"};
    return names[static_cast<size_t>(route)];
}

} // namespace pitchcopy::gpu
