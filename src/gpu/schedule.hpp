// The schedule: the one place where anything about a GPU copy is decided. From transfers and
// RouteInputs it gives steps, each with its route, its reason, its launches, its chunks and its
// threads. Running, capturing, pc_plan_explain, the log and the limits all read those steps.
//
// It is pure: it calls no driver, and remembers nothing. Where the back end then cannot get what a
// step needs, such as the kernels or a staging ring, it says so in the inputs and asks again.
//
// A schedule refers to the caller's transfers, which must outlive it. Any thread may make or read
// one.
#pragma once

#include "gpu/indexed_launch.hpp"
#include "gpu/staging_plan.hpp"

#include <list>
#include <optional>

namespace pitchcopy::gpu {

// Transfers that take one route together.
struct Step {
    Route route;
    const char *reason;
    std::span<const Transfer> transfers;
    // Launches and copies queued; in a capture, graph nodes. Past the limit, it may be short.
    uint64_t driver_calls = 0;
    bool sync_before = false; // the caller first waits for the stream's earlier work
    bool sync_after = false;  // the caller waits for the step, though the copy is async
    bool deferred = false;    // a thread of ours does the host's part when the stream gets there

    StagingPlan staging{};                    // staged
    const SingleLaunch *single = nullptr;     // kernel, for one copy
    std::span<const TableLaunch> tables{};    // kernel, for many; or staged, one for each chunk
    std::span<const IndexedLaunch> indexed{}; // kernel, for indices in device memory

    bool has_indexing() const noexcept {
        return !transfers.empty() && transfers.front().indexing != nullptr;
    }
    // With indices, staging is planned only after a Rewrite.
    bool is_staged_as_it_stands() const noexcept {
        return route == Route::staged && !has_indexing();
    }
    bool uses_kernels() const noexcept {
        return route == Route::kernel || (is_staged_as_it_stands() && staging.uses_kernels());
    }
    // A ring also holds the thread and the flags of a deferred copy.
    bool uses_ring() const noexcept {
        return deferred || (is_staged_as_it_stands() && staging.uses_ring());
    }
};

// Where the job cannot run as it stands. The back end rewrites it, and schedules the result. If
// steps call for different rewrites, the one that is later here comes first.
enum class RewriteKind {
    none,
    device_scratch, // copy every source to scratch memory of this kind, and from there onward
    pageable_scratch,
    download_indices, // turn device indices into offsets on the host
    pinned_scratch,
};

struct Rewrite {
    RewriteKind kind = RewriteKind::none;
    const char *reason = nullptr;
};

// For a job with PC_JOB_OVERLAPS, which is never scheduled as it stands.
Rewrite rewrite_for_overlap(std::span<const Transfer> transfers) noexcept;

// The schedule of one transfer that is_single: one step, with no allocation.
struct SingleSchedule {
    SingleSchedule(const Transfer &transfer, MemoryAccess access,
                   const RouteInputs &inputs) noexcept;
    SingleSchedule(const SingleSchedule &) = delete;
    SingleSchedule &operator=(const SingleSchedule &) = delete;

    Step step;
    Rewrite rewrite;

private:
    std::optional<SingleLaunch> launch_;
};

// The schedule of any transfers that one context runs.
class Schedule {
public:
    // `access` has an entry for each transfer.
    Schedule(std::span<const Transfer> transfers, std::span<const MemoryAccess> access,
             const RouteInputs &inputs);
    Schedule(const Schedule &) = delete;
    Schedule &operator=(const Schedule &) = delete;

    // In any order they give the same result. With a rewrite, they only describe the job.
    std::span<const Step> steps() const noexcept { return steps_; }
    Rewrite rewrite() const noexcept { return rewrite_; }
    uint64_t driver_calls() const noexcept { return driver_calls_; }
    bool uses_kernels() const noexcept;
    bool uses_ring() const noexcept;

    // What the launches read: their tables, and indices that came from the host.
    std::span<const unsigned char> tables() const noexcept { return tables_; }
    // Whether those must be uploaded, or all travel as kernel arguments.
    bool needs_tables_on_device() const noexcept;

private:
    void add_launches(Step &step, const RouteInputs &inputs);

    std::optional<SingleSchedule> single_;
    std::vector<Step> steps_;
    Rewrite rewrite_;
    uint64_t driver_calls_ = 0;
    // What the steps point into.
    std::list<std::vector<Transfer>> groups_;
    std::list<std::vector<TableLaunch>> table_launches_;
    std::list<std::vector<IndexedLaunch>> indexed_launches_;
    std::vector<unsigned char> tables_;
};

// The most driver calls that one run may make, or nodes that one captured copy may add.
inline uint64_t most_driver_calls(bool capturing) noexcept {
    return uint64_t{1} << (capturing ? 16 : 20);
}
// Refuses more, with PC_ERR_NOT_SUPPORTED.
[[noreturn, gnu::cold]] void refuse_driver_calls(uint64_t calls, bool capturing);
inline void check_driver_calls(uint64_t calls, bool capturing) {
    if (calls > most_driver_calls(capturing))
        refuse_driver_calls(calls, capturing);
}

const char *name_of(Route route) noexcept;

} // namespace pitchcopy::gpu
