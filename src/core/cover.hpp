// The cover of one side of an indexed copy: every byte that some index could lead to, which is
// blocks 0 to limit - 1. Checking it once makes every index in range safe. Pure arithmetic.
#pragma once

#include "core/request.hpp"

namespace pitchcopy {

struct Cover {
    // Both sides hold the same strides, and the address of the lowest byte from a buffer's pointer.
    Transfer shape;
    Region region; // with no pointer yet
    // False if there was an axis too many, so that the shape also holds the innermost axis's gaps.
    bool exact;
};

// `side` and `region` belong to the simplified `block`, and indices.limit is above 0. Refuses
// overflow, a stated size that is too small, and destination blocks that overlap each other.
Cover checked_cover(const Transfer &block, const Side &side, const Region &region,
                    const pc_indices &indices);

} // namespace pitchcopy
