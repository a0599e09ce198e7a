// Where a TaskGroup posts its work and how many workers it wants, and where workers join it without
// a lock. The pool owns the slots, and lends one to each group. Any thread may call demand and
// serve.
#pragma once

#include "threads/task.hpp"
#include "threads/thread.hpp"

#include <atomic>
#include <cstdint>

namespace pitchcopy::threads {

// Slots outlive their groups, so a worker may look at any of them at any time.
class alignas(cache_line_bytes) TaskSlot {
public:
    // For the group that holds it. `invite` raises the number of workers wanted, and `close`
    // returns once none is inside the work.
    void open(const Task &task) noexcept;
    void invite(unsigned workers) noexcept;
    void close() noexcept;

    // The workers invited or at work; once it is closed, those still at work.
    unsigned demand() const noexcept;

    // Takes up an invitation and does the work; false if there was none.
    bool serve(unsigned seat) noexcept;

private:
    void leave(uint32_t counts) noexcept;

    std::atomic<uint32_t> state_{0};
    Task task_{};
};

} // namespace pitchcopy::threads
