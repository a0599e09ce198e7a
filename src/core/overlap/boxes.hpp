// Finds a clash among regions that no sort can part, whatever their sizes and pitches.
//
// The written boxes are halved again and again. Two sets are compared by dropping from each what
// misses the other's hull, and halving the larger, so reads never meet reads. Where nothing can be
// dropped, the frame is chosen afresh from the regions at hand. Boxes that meet are only suspects:
// the exact test has the last word.
#pragma once

#include "core/overlap/frame.hpp"

namespace pitchcopy::overlap {

// The boxes come in order of address, with their bounds yet to be filled in.
bool search_linear_boxes(Search &search, std::span<Box> boxes);

// The bounds are the handle, bytes, rows and slices, and are exact.
bool search_array_boxes(Search &search, std::span<Box> boxes);

} // namespace pitchcopy::overlap
