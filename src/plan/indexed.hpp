// From the arguments of an indexed copy to a CopyGroup with one transfer for each buffer. Host
// indices become offsets that the transfers share. If anything must be read on the device, they
// share a pc_indexing instead. Any thread may call it.
#pragma once

#include "plan/copy_group.hpp"

namespace pitchcopy {

inline constexpr uint64_t max_indexed_buffers = uint64_t{1} << 16;

// The caller's arguments, which the group does not point at.
struct IndexedCopy {
    void *const *dsts;
    const void *const *srcs;
    size_t buffers;
    Request block;
    bool allow_broadcast;
    const pc_indexed_params &indices;
};

// Ignores placement.cache, and keeps its own. A refusal's index is a position in the indices.
CopyGroup group_of(IndexedCopy &copy, const Placement &placement);

} // namespace pitchcopy
