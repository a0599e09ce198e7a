// A team's invitation, which workers take up without a lock.
#pragma once

#include "host/block.hpp"
#include "host/team.hpp"

#include <atomic>
#include <cstdint>

namespace pitchcopy::host {

// Posts outlive their teams, so a worker may look at any of them at any time.
class alignas(line_bytes) Post {
public:
    // For the team that holds it.
    void open(const Team::Task &task) noexcept;
    void invite(unsigned workers) noexcept;
    void close() noexcept;

    // The workers invited or at work; once it is closed, those still at work.
    unsigned demand() const noexcept;

    // Takes up an invitation and does the work; false if there was none.
    bool serve(unsigned seat) noexcept;

private:
    void leave(uint32_t counts) noexcept;

    std::atomic<uint32_t> state_{0};
    Team::Task task_{};
};

} // namespace pitchcopy::host
