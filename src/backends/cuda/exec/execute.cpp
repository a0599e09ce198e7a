#include "backends/cuda/exec/execute.hpp"

#include "backends/cuda/exec/host_copy.hpp"
#include "backends/cuda/exec/memcpy.hpp"
#include "backends/cuda/memory/host_access.hpp"
#include "backends/cuda/memory/kernel_access.hpp"
#include "backends/cuda/memory/pointer.hpp"
#include "backends/cuda/staging/staged.hpp"

#include <optional>

namespace pitchcopy::cuda {
namespace {

constinit std::atomic<void (*)(const pc_transfer *, const char *, const char *)> logger{nullptr};

bool is_pageable(const Side &side) {
    return side.place.kind == PC_KIND_PAGEABLE;
}

const char *why_no_kernels(const Transfer &transfer, const StreamContext &lane) {
    if ((lane.options.flags & PC_FLAG_NO_KERNELS) != 0)
        return "PC_FLAG_NO_KERNELS is set";
    for (const Side *side : {&transfer.dst, &transfer.src}) {
        if (is_array(*side) || is_pageable(*side))
            return "no kernel reaches an array or pageable memory";
        if (const char *why = why_out_of_reach(*side, lane.context))
            return why;
    }
    return nullptr;
}

// The driver is done with pageable memory when it returns only where it has to stage it.
bool must_wait_after(const Transfer &transfer, const StreamContext &lane) {
    return lane.context.traits.reads_pageable && !lane.blocking() &&
           (is_pageable(transfer.dst) || is_pageable(transfer.src));
}

void require_capture_symbols(const Errands &errands) {
    const bool host_tasks =
        !errands.host.empty() || !errands.uploads.empty() || !errands.downloads.empty();
    if (host_tasks)
        cu().cuLaunchHostFunc.require();
    if (host_tasks || (errands.batch != nullptr && errands.batch->has_stored_table()))
        cu().require(Need::holding);
}

void run_with(const Errands &errands, Ring *ring, const StreamContext &lane) {
    if (lane.capturing) {
        require_capture_symbols(errands);
        for (const auto transfers : {errands.host, errands.uploads, errands.downloads})
            require_host_access(transfers);
    }
    uint64_t calls = 0;
    std::array<std::optional<Staging>, 2> stagings;
    for (const bool up : {true, false}) {
        const std::span<const Transfer> transfers = up ? errands.uploads : errands.downloads;
        if (transfers.empty())
            continue;
        calls += stagings[up ? 0 : 1].emplace(transfers, ring, lane).driver_calls();
        if (ring == nullptr && !lane.capturing)
            log_decision(transfers.front(), without_ring);
    }
    for (const Transfer &transfer : errands.engine)
        calls += engine_calls(transfer, lane.context.traits);
    check_engine_calls(calls, lane.capturing);

    writing([&] {
        if (!errands.host.empty())
            run_host(errands.host, lane);
        if (errands.batch != nullptr)
            errands.batch->launch(lane);
        bool wait = false;
        for (const Transfer &transfer : errands.engine) {
            run_engine(transfer, lane);
            wait = wait || must_wait_after(transfer, lane);
        }
        for (const std::optional<Staging> &staging : stagings) {
            if (staging)
                staging->run();
        }
        if (wait)
            cu().cuStreamSynchronize(lane.stream);
    });
}

RingLease ring_for(const StreamContext &lane) {
    return lane.capturing ? nullptr : lane.context.rings.lease(lane);
}

[[gnu::noinline]] void run_as_errand(const Transfer &transfer, Decision decision,
                                     const StreamContext &lane) {
    RingLease ring;
    if (decision.route == Route::staged) {
        ring = ring_for(lane);
        if (!ring && !lane.capturing)
            decision = decide(transfer, lane, false, false);
    }
    log_decision(transfer, decision);
    if (decision.route == Route::kernel)
        return writing([&] { launch_alone(transfer, lane); });
    Errands errands;
    errands.list_for(transfer, decision.route) = {&transfer, 1};
    run_with(errands, ring.get(), lane);
}

} // namespace

Decision decide(const Transfer &transfer, const StreamContext &lane, bool together,
                bool may_stage_pinned) {
    Circumstances given{
        lane.context.traits,
        is_host(transfer.dst) && is_host(transfer.src) ? nullptr : why_no_kernels(transfer, lane),
        together,
        lane.capturing,
        false,
        may_stage_pinned && !lane.capturing,
        lane.options.max_host_threads};
    const Decision first = choose_route(transfer, given);
    if (first.route == Route::kernel) {
        given.no_kernels = lane.context.module.load();
    } else if (first.route == Route::engine &&
               (is_pageable(transfer.dst) || is_pageable(transfer.src))) {
        const Side &side = is_pageable(transfer.dst) ? transfer.dst : transfer.src;
        given.partly_registered = is_known(side.address);
    }
    const bool wanted_module = first.route == Route::kernel && given.no_kernels != nullptr;
    if (!wanted_module && !given.partly_registered)
        return first;
    Decision second = choose_route(transfer, given);
    second.wanted_module = wanted_module;
    return second;
}

void run_errands(const Errands &errands, const StreamContext &lane) {
    const bool staged = !errands.uploads.empty() || !errands.downloads.empty();
    run_with(errands, (staged ? ring_for(lane) : nullptr).get(), lane);
}

[[gnu::hot, gnu::flatten]] void run_alone(const Transfer &transfer, const StreamContext &lane) {
    const Decision decision = decide(transfer, lane, false, true);
    if (decision.route == Route::kernel) {
        log_decision(transfer, decision);
        writing([&] { launch_alone(transfer, lane); });
    } else if (decision.route == Route::engine && !must_wait_after(transfer, lane) &&
               rows_per_copy(transfer) <= most_engine_calls(lane.capturing)) {
        log_decision(transfer, decision);
        writing([&] { run_engine(transfer, lane); });
    } else {
        run_as_errand(transfer, decision, lane);
    }
}

void set_logger(void (*log)(const pc_transfer *, const char *, const char *)) noexcept {
    logger.store(log, std::memory_order_relaxed);
}

void log_decision(const Transfer &transfer, const Decision &decision) noexcept {
    if (const auto log = logger.load(std::memory_order_relaxed))
        log(&transfer, name_of(decision.route), decision.reason);
}

} // namespace pitchcopy::cuda
