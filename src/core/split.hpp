// A transfer as one run of bytes, row by row, axis by axis and copy by copy, cut into boxes.
#pragma once

#include "core/transfer.hpp"

#include <vector>

namespace pitchcopy::cuda {

// The largest box that starts `position` bytes into the run and holds at most `most_bytes` and
// `most_copies`. Its axes keep their order, and a single copy has no offsets. No arrays.
Transfer box_at(const Transfer &transfer, uint64_t position, uint64_t most_bytes,
                uint64_t most_copies) noexcept;

// Transfers with their own offsets, for work that outlives the job.
class OwnedTransfers {
public:
    explicit OwnedTransfers(std::span<const Transfer> transfers);
    OwnedTransfers(const OwnedTransfers &) = delete;
    OwnedTransfers &operator=(const OwnedTransfers &) = delete;

    std::span<const Transfer> view() const noexcept { return transfers_; }

private:
    std::vector<Transfer> transfers_;
    std::vector<std::vector<uint64_t>> offsets_;
};

} // namespace pitchcopy::cuda
