// The host halves of one lap of a ring, which workers copy with nobody waiting for them. They never
// wait for the device, so each stage that has been opened will be done.
#pragma once

#include "gpu/packing.hpp"

namespace pitchcopy::cuda {

// A chunk in a slot of its own, and what says that its host half is done.
struct Stage {
    Chunk chunk;
    Signal done;
};

class Lap : public std::enable_shared_from_this<Lap> {
public:
    // With no workers, whoever opens a stage copies it.
    Lap(std::shared_ptr<const OwnedPacking> owned, std::span<const Stage> stages,
        unsigned workers) noexcept;

    // Lets the first `stages` be copied, and copies until a worker takes over. One thread at a
    // time.
    void open(size_t stages) noexcept;
    void wait_for_opened() const noexcept;

private:
    struct alignas(64) Share {
        Stage stage;
        uint64_t first_piece = 0, end_piece = 0;
        std::atomic<uint64_t> pieces_left{0};
    };

    bool do_piece() noexcept;
    static void work(void *argument) noexcept;
    static void lead(void *argument) noexcept;

    std::array<Share, Ring::slots> shares_;
    alignas(64) std::atomic<uint64_t> next_piece_{0};
    std::atomic<uint64_t> open_pieces_{0};
    // Those that the leader has yet to see through. While there are any, there is a leader.
    std::atomic<unsigned> openings_{0};
    alignas(64) std::shared_ptr<const OwnedPacking> owned_;
    std::shared_ptr<Lap> for_leader_;
    unsigned workers_;
};

} // namespace pitchcopy::cuda
