// Cutting a transfer into sub-transfers, and ordering its axes. Pure arithmetic; any thread may
// call it.
#pragma once

#include "core/transfer.hpp"

#include <array>

namespace pitchcopy {

// Think of the transfer as one sequence of bytes: row by row, axis by axis, copy by copy. This is
// the largest rectangular part that starts `position` bytes into it, and holds at most `most_bytes`
// and `most_copies`. Its axes keep their order, and a single copy has no offsets. No arrays.
Transfer sub_transfer_at(const Transfer &transfer, uint64_t position, uint64_t most_bytes,
                         uint64_t most_copies) noexcept;

// A range of axis numbers.
struct AxisOrder {
    std::array<uint32_t, PC_MAX_RANK> axes;
    uint32_t count;

    const uint32_t *begin() const noexcept { return axes.data(); }
    const uint32_t *end() const noexcept { return axes.data() + count; }
};

// The transfer's axes, from the shortest step on `side` to the longest. Equal ones keep their
// order.
AxisOrder axes_by_stride(const Transfer &transfer, const Side &side) noexcept;

} // namespace pitchcopy
