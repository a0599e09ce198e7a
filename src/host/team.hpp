// Borrowing worker threads. Nobody waits for a worker to come free: a team may get none.
#pragma once

namespace pitchcopy::host {

// Workers that each call `work(argument)` once. The work is shared out by that function itself, and
// the caller takes part, so it is done however many join.
class Team {
public:
    using Work = void (*)(void *argument) noexcept;

    Team(Work work, void *argument) noexcept;
    // Withdraws the invitations not yet taken up, and waits for the workers inside `work`.
    ~Team();
    Team(const Team &) = delete;
    Team &operator=(const Team &) = delete;

    // Invites idle workers until `workers` are invited or at work. It may be called again, to
    // replace those that have returned. With 0 it touches no shared state.
    void recruit(unsigned workers) noexcept;
};

// One turn of a spin wait.
void relax() noexcept;

} // namespace pitchcopy::host
