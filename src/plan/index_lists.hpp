// The indices of an indexed copy, with its count and counter: their fields, where they lie, and
// what host indices say. The buffers are indexed.hpp's concern. Any thread may call these.
#pragma once

#include "dispatch/place.hpp"

#include <vector>

namespace pitchcopy {

inline constexpr uint64_t max_indexed_pairs = uint64_t{1} << 30;

// Refuses unknown flags, missing fields and figures past a limit. Needs no driver.
void check_index_fields(const pc_indexed_params &indices);

struct PlacedIndices {
    pc_indexing indexing; // a list in host memory is pageable, and still the caller's own
    const Backend *owner; // of what is read on the device; null if nothing is
};

// indices.count is above 0, and `placement` has a cache. Host indices are not counted as uses.
PlacedIndices place_indices(const pc_indexed_params &indices, const Placement &placement);

// Pairs of host indices, without the padding.
struct BlockOffsets {
    std::vector<uint64_t> dst, src; // from block 0, modulo 2^64
};

// Reads indices that are all in host memory. Refuses one out of range, and a destination block that
// repeats.
BlockOffsets read_host_indices(const pc_indexing &indexing);

// For a copy that reads something on the device. If `list` is in host memory, points it at a copy
// of its values, and refuses as read_host_indices does.
void keep_host_list(pc_indexing &indexing, pc_index_list &list, std::vector<int64_t> &copy);

// The first position whose pair is no padding, and writes the block at this offset. There is one.
uint64_t position_writing(const pc_indexing &indexing, uint64_t dst_offset);

} // namespace pitchcopy
