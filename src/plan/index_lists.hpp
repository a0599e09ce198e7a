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

// Both refuse an index out of range, and a destination block that repeats.
// Reads indices that are all in host memory.
BlockOffsets read_host_indices(const pc_indexing &indexing);
// Beside device indices: if the list is in host memory, checks it and points it at a copy.
void keep_host_list(pc_indexing &indexing, pc_index_list &list, std::vector<int64_t> &copy);

// The first position whose pair is no padding, and has this offset in `list`. There is one.
uint64_t position_of_offset(const pc_indexing &indexing, const pc_index_list &list,
                            uint64_t offset);

} // namespace pitchcopy
