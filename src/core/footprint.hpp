// The bytes that one side of a strided copy touches, with a search for the next one. It lets a
// bounds check step over unmapped pages that lie between rows. A plain value, for any thread.
#pragma once

#include "core/transfer.hpp"

#include <array>

namespace pitchcopy {

class Footprint {
public:
    // The transfer is checked, and the side is no array.
    Footprint(const Transfer &transfer, const Side &side) noexcept;

    // From the lowest byte touched to just past the highest.
    uint64_t span() const noexcept { return spans_[rank_]; }

    // The first byte touched at or after `position`, both counted from the lowest; or `span()`.
    // Where strides interleave too densely to search, `position` itself.
    uint64_t next_touched(uint64_t position) const noexcept;

private:
    struct Axis {
        uint64_t stride, extent;
    };

    uint64_t search(uint32_t rank, uint64_t position, uint32_t &budget) const noexcept;

    uint32_t rank_ = 0;
    std::array<Axis, PC_MAX_RANK> axes_{};          // by ascending stride
    std::array<uint64_t, PC_MAX_RANK + 1> spans_{}; // of the block that the first n axes make
};

} // namespace pitchcopy
