// A pc_plan: a CopySet that is kept for many runs, the allocations that it relies on, and each back
// end's compiled state, which the plan owns. The calls that change a plan need exclusive use of it;
// any number of threads may make the others.
#pragma once

#include "dispatch/registry.hpp"
#include "plan/copy_set.hpp"
#include "plan/indexed.hpp"
#include "plan/tracked_allocations.hpp"

#include <array>
#include <atomic>

namespace pitchcopy {

class Plan {
public:
    explicit Plan(uint32_t flags) : copies_(PlanFlags(flags)) {}
    Plan(const Plan &) = delete;
    Plan &operator=(const Plan &) = delete;
    ~Plan() { forget_runs(); }

    // The number that the next copy will get.
    uint64_t size() const noexcept { return copies_.size(); }

    // A failure leaves the plan as it was; its index, if it has one, counts within the request.
    void add(Request &request, void *dst, const void *src);
    void add(ManyAxes &copy, void *dst, const void *src);
    void add(IndexedCopy &copy);
    void clear() noexcept;

    void run(pc_options options);
    void explain(pc_options options, std::span<char> text);
    pc_graph_node add_to_graph(pc_graph graph, std::span<const pc_graph_node> dependencies,
                               pc_options options);
    void set_in_graph(pc_graph_exec exec, pc_graph_node node, pc_options options);

private:
    Placement fresh_placement() noexcept;
    template <class... Arguments>
    void store(Arguments &&...arguments);
    void forget_runs() noexcept;
    void *compiled_for(const Backend &backend, const pc_job &job);
    pc_job checked_job(const Backend &backend, pc_options &options);

    static constexpr Needs unchecked = UINT64_MAX;

    CopySet copies_;
    TrackedAllocations allocations_;
    std::vector<AllocationUse> uses_; // of the add in progress; a member for its capacity

    // What runs have worked out since the last change. Threads that find it missing each work it
    // out, so none waits for another, and a fork leaves no lock held.
    std::atomic<Needs> needs_{unchecked};
    std::atomic<bool> any_compiled_{false};
    std::array<std::atomic<void *>, max_backends> compiled_{}; // by back end
};

} // namespace pitchcopy
