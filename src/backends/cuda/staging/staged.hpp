// The staged route: the host side is packed, so that the link carries dense bytes.
#pragma once

#include "gpu/packing.hpp"

namespace pitchcopy::cuda {

// Transfers that all go one way. Constructing it writes nothing, and gets all that it will need.
class Staging {
public:
    // In a capture `ring` is null, and the graph gets a buffer of its own: pinned, since the driver
    // reads a pageable source before the host nodes ahead of it have run. Otherwise, with
    // no ring, the driver copies from a pageable one.
    Staging(std::span<const Transfer> transfers, Ring *ring, const StreamContext &lane);

    uint64_t driver_calls() const noexcept;
    void run() const;

private:
    void run_in_turn() const;
    void record() const;

    const StreamContext &lane_;
    Ring *ring_;
    Packing packing_;
    uint64_t buffer_bytes_; // with no ring
    std::shared_ptr<Block> graph_buffer_;
    std::unique_ptr<unsigned char[]> pageable_buffer_;
};

// About how many calls staging would make, with a ring.
uint64_t staged_calls(std::span<const Transfer> transfers, const StreamContext &lane);

} // namespace pitchcopy::cuda
