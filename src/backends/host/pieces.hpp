// Cuts a transfer into sub-transfers that threads can copy independently. A Pieces refers to its
// transfer, which must outlive it, and is only read once it is made, so threads may share it.
#pragma once

#include "core/transfer.hpp"

#include <array>

namespace pitchcopy::host {

// A quick estimate of a transfer's cost: its bytes, and a few more for each row.
uint64_t weight(const Transfer &transfer) noexcept;

// Pieces of about equal weight, numbered in the destination's order. Those of a permutation keep
// long runs on both sides, and are weighed by their bytes alone.
class Pieces {
public:
    Pieces(const Transfer &transfer, uint64_t piece_weight) noexcept;

    const Transfer &whole() const noexcept { return *whole_; }
    uint64_t count() const noexcept { return count_; }
    Transfer operator[](uint64_t index) const noexcept;

private:
    // One dimension of the transfer, cut into `parts` of `size`; the last may be smaller.
    struct Cut {
        uint64_t size, parts;
    };

    // Also multiplies count_ by the number of parts.
    Cut cut(uint64_t extent, uint64_t most_size) noexcept;
    void cut_permutation(const Transfer &transfer, uint64_t piece_weight) noexcept;
    void cut_in_order(const Transfer &transfer, uint64_t piece_weight) noexcept;

    const Transfer *whole_;
    uint64_t count_ = 1;
    Cut row_{}, copies_{};
    std::array<Cut, PC_MAX_RANK> axes_{};
};

} // namespace pitchcopy::host
