// One context's share of a job: routing its transfers, and running them.
#pragma once

#include "backends/cuda/exec/launch.hpp"
#include "gpu/schedule.hpp"

namespace pitchcopy::cuda {

// Asks the driver what choose_route needs to know. Loads the kernels only if they are chosen.
Decision decide(const Transfer &transfer, const StreamContext &lane, bool together,
                bool may_stage_pinned);

// What becomes of a staged copy that gets no ring.
constexpr Decision without_ring{Route::engine, "no pinned ring can be had, so the driver copies "
                                               "from a packed private buffer"};

// The transfers that take no kernel.
template <class List>
struct ByRoute {
    List host{}, uploads{}, downloads{}, engine{};

    List &list_for(const Transfer &transfer, Route route) {
        if (route == Route::staged)
            return is_host(transfer.src) ? uploads : downloads;
        return route == Route::host ? host : engine;
    }
};

struct Errands : ByRoute<std::span<const Transfer>> {
    const Batch *batch = nullptr;
};

// Refuses what is past a limit. Nothing is written before all that is needed has been had.
void run_errands(const Errands &errands, const StreamContext &lane);

// A transfer that runs_alone. It allocates nothing.
void run_alone(const Transfer &transfer, const StreamContext &lane);

// Called before any use, with the table's services.
void set_logger(void (*log)(const pc_transfer *, const char *, const char *)) noexcept;
void log_decision(const Transfer &transfer, const Decision &decision) noexcept;

// Once a byte may have been written, the header allows only two statuses.
template <class Body>
void writing(Body body) {
    try {
        body();
    } catch (Failure &thrown) {
        thrown.error.status = PC_ERR_DRIVER;
        throw;
    } catch (const std::bad_alloc &) {
        fail(PC_ERR_INTERNAL, "out of host memory after the copy had begun");
    }
}

} // namespace pitchcopy::cuda
