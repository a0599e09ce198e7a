// One canonical form for a copy, however it was described: no axis of extent 1, destination strides
// positive and ascending, axes that continue one another on both sides merged, and the row as wide
// as it can be. The same bytes go to the same places. Pure arithmetic; any thread may call it.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy {

// The transfer is checked, not empty, and has no array.
void simplify(Transfer &transfer) noexcept;

struct StridedAxis {
    uint64_t extent;
    int64_t dst, src; // strides
};

// The same for any number of axes, given apart from the transfer, whose own are ignored. Moves the
// transfer's addresses and widens its row. Returns the front of `axes`, which holds what is left.
std::span<StridedAxis> simplify_axes(Transfer &transfer, std::span<StridedAxis> axes) noexcept;

// Replaces the transfer's axes with these, of which there are at most PC_MAX_RANK.
void set_axes(Transfer &transfer, std::span<const StridedAxis> axes) noexcept;

} // namespace pitchcopy
