// A job of many transfers, scheduled once and run any number of times: for each context that has a
// part in it, the schedule and the tables that were uploaded for it.
//
// A compiled plan refers to the job's transfers, which outlive it. It never changes once made, so
// any number of threads may run it at once.
#pragma once

#include "backends/cuda/exec/context_selection.hpp"
#include "backends/cuda/exec/execute.hpp"

#include <list>
#include <optional>

namespace pitchcopy::cuda {

// What one context runs. That context is current for the constructor and for `run`.
class ContextPlan {
public:
    ContextPlan(std::span<const Transfer> transfers, Context &context,
                const gpu::RouteInputs &inputs);

    Context &context() const noexcept { return context_; }
    std::span<const Transfer> transfers() const noexcept { return transfers_; }
    const gpu::RouteInputs &inputs() const noexcept { return inputs_; }
    const gpu::Schedule &schedule() const noexcept { return *schedule_; }

    // The schedule is within the limits, and calls for no rewrite.
    void run(const StreamContext &target) const;

private:
    void run_with(StagingLease &lease, const StreamContext &target) const;

    std::span<const Transfer> transfers_;
    Context &context_;
    gpu::RouteInputs inputs_;
    std::optional<gpu::Schedule> schedule_;
    std::shared_ptr<Buffer> tables_; // null if they all travel as kernel arguments
};

class CompiledPlan {
public:
    CompiledPlan(std::span<const Transfer> transfers, const ContextSelection &selection);

    // Whether compiling it again for this call would give the same.
    bool suits(const ContextSelection &selection) const;

    const std::list<ContextPlan> &parts() const noexcept { return parts_; }
    gpu::Rewrite rewrite() const noexcept;
    void check_limits() const;
    // It is within the limits, and calls for no rewrite.
    void run(const ContextSelection &selection) const;

private:
    struct Key {
        const Context *stream_owner;
        bool fixed;
        gpu::RouteInputs inputs;

        bool operator==(const Key &) const = default;
    };
    // The transfers that one of several contexts runs.
    struct Share {
        Context *context;
        std::vector<Transfer> transfers;
    };

    static Key key_of(const ContextSelection &selection);
    void share_out(std::span<const Transfer> transfers, const ContextSelection &selection);

    Key key_;
    bool queues_work_;
    std::vector<Context *> contexts_; // all that it is ordered with, each once
    std::vector<Share> shares_;       // only if several contexts run a part
    std::list<ContextPlan> parts_;
};

// A pc_plan's compiled forms: one for each kind of call that has run it. Finding one takes no lock.
class PlanCache {
public:
    PlanCache() = default;
    ~PlanCache();
    PlanCache(const PlanCache &) = delete;
    PlanCache &operator=(const PlanCache &) = delete;

    // Null if there is none and the cache is full, which keeps its size and its search bounded.
    const CompiledPlan *find_or_add(std::span<const Transfer> transfers,
                                    const ContextSelection &selection);

private:
    struct Entry {
        CompiledPlan plan;
        Entry *older;
    };

    std::atomic<Entry *> newest_{nullptr};
};

// From the job's cache if it has one; otherwise compiled into `one_off`.
const CompiledPlan &plan_for(const pc_job &job, const ContextSelection &selection,
                             std::optional<CompiledPlan> &one_off);

// Whether the GPU has anything to do for it, which a blocking copy must then wait for.
inline bool queues_work(const Transfer &transfer) {
    return !gpu::is_host_to_host(transfer) || transfer.indexing != nullptr;
}

} // namespace pitchcopy::cuda
