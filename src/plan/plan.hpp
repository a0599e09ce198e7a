// Many copies that run together. The calls that change a plan need exclusive use of it; any number
// of threads may make the others.
#pragma once

#include "dispatch/registry.hpp"
#include "plan/copy_list.hpp"
#include "plan/holdings.hpp"

#include <array>
#include <atomic>

namespace pitchcopy {

class Plan {
public:
    static constexpr uint64_t max_copies = uint64_t{1} << 24;

    explicit Plan(uint32_t flags);
    Plan(const Plan &) = delete;
    Plan &operator=(const Plan &) = delete;
    ~Plan() { forget_runs(); }

    // The number that the next copy will get.
    uint64_t size() const noexcept { return size_; }

    // A failure leaves the plan as it was; its index, if it has one, counts within the request.
    void check_room(uint64_t more_copies) const;
    void add(Request &request, void *dst, const void *src);
    void clear() noexcept;

    void run(pc_options options);
    void explain(pc_options options, std::span<char> text);
    pc_graph_node add_to_graph(pc_graph graph, std::span<const pc_graph_node> dependencies,
                               pc_options options);
    void set_in_graph(pc_graph_exec exec, pc_graph_node node, pc_options options);

private:
    void store(const Request &request);
    void forget_runs() noexcept;
    void check_overlap();
    void *compiled_for(const Backend &backend, const pc_job &job);
    pc_job checked_job(const Backend &backend, pc_options &options);

    bool promised_disjoint_;
    uint64_t size_ = 0;
    const Backend *owner_ = nullptr; // null while all the memory is pageable
    CopyList moving_;
    CopyList in_place_; // copied onto themselves: never run, but no other copy may write them
    Holdings holdings_;
    std::vector<Claim> claims_; // of the add in progress; a member for its capacity

    // What runs have worked out since the last change. Threads that find it missing each work it
    // out, so none waits for another, and a fork leaves no lock held.
    std::atomic<bool> overlap_checked_{false};
    std::atomic<bool> any_compiled_{false};
    std::array<std::atomic<void *>, max_backends> compiled_{}; // by back end
};

} // namespace pitchcopy
