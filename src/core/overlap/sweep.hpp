// Parts regions into groups that cannot touch each other, by sorting.
//
// First by address range; then each group by its shadows on its outermost stride, and so inwards.
// That settles pages, columns and anything on a grid, and only the first sort is likely to move
// anything. A group that no stride parts goes to the search among boxes.
#pragma once

#include "core/overlap/regions.hpp"

namespace pitchcopy::overlap {

struct Entry {
    Interval key;
    Region region;
};

// By the keys' low ends.
void sort_by_key(std::span<Entry> entries);

// The keys are the regions' address ranges.
bool sweep(Search &search, std::span<Entry> entries);

} // namespace pitchcopy::overlap
