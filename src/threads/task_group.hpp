// Borrowing threads from the process's one pool of workers. A TaskGroup belongs to the thread that
// made it; any number may exist at once. Nobody waits for a worker to wake or to come free, so a
// group may get none.
#pragma once

#include "threads/task.hpp"

namespace pitchcopy::threads {

class TaskSlot;

// Workers that each call `work(argument)` once. The work is shared out by that function itself, and
// the caller takes part, so it is done however many join.
class TaskGroup {
public:
    TaskGroup(Work work, void *argument) noexcept : task_{work, nullptr, argument} {}
    TaskGroup(SeatedWork work, void *argument) noexcept : task_{nullptr, work, argument} {}
    // Withdraws the invitations not yet taken up, and waits for the workers inside `work`.
    ~TaskGroup();
    TaskGroup(const TaskGroup &) = delete;
    TaskGroup &operator=(const TaskGroup &) = delete;

    // Invites idle workers until `workers` are invited or at work. It may be called again, to
    // replace those that have returned. With 0 it touches no shared state.
    void recruit(unsigned workers) noexcept;

private:
    Task task_;
    TaskSlot *slot_ = nullptr;
};

// Ends the workers that no group needs, and waits for them. The CPUs are counted afresh afterwards.
void end_idle_workers() noexcept;

} // namespace pitchcopy::threads
