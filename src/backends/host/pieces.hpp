// Cutting a transfer into boxes that threads can copy apart.
#pragma once

#include "core/transfer.hpp"

#include <array>

namespace pitchcopy::host {

// A quick estimate of a transfer's cost, in bytes.
uint64_t weight(const Transfer &transfer) noexcept;

// Pieces of about one weight, in the destination's order. A transpose is cut into whole tiles.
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

    Cut cut(uint64_t extent, uint64_t most_size) noexcept;

    const Transfer *whole_;
    uint64_t count_ = 1;
    Cut row_{}, copies_{};
    std::array<Cut, PC_MAX_RANK> axes_{};
};

} // namespace pitchcopy::host
