// The first stage of the search for overlap: sorts regions into groups that cannot touch each
// other. It reorders the caller's entries, on the calling thread.
//
// Regions are grouped by address range. Each group is then sorted by its addresses modulo its
// largest stride, then modulo the next, and so on. That settles pages, columns and anything on a
// grid. A group that no stride separates goes to boxes.hpp.
#pragma once

#include "core/overlap/regions.hpp"

namespace pitchcopy::overlap {

struct Entry {
    Interval key;
    Region region;
};

inline uint64_t low_of(const Entry &entry) {
    return entry.key.low;
}

// The keys are the regions' address ranges.
bool sweep(Search &search, std::span<Entry> entries);

} // namespace pitchcopy::overlap
