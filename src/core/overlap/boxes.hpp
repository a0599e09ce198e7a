// The last stage of the search for overlap, for regions that sorting could not separate. Each
// region becomes a bounding box in the coordinates of frame.hpp. It reorders the caller's boxes, on
// the calling thread.
//
// The boxes that are written are split in half, recursively. Two sets are compared by dropping from
// each the boxes that miss the other's bounding box, and then splitting the larger set; so reads
// are never compared with reads. Where nothing can be dropped, new coordinates are chosen from the
// regions at hand. Two boxes that intersect may still share no byte, so the exact test decides.
#pragma once

#include "core/overlap/frame.hpp"

namespace pitchcopy::overlap {

// The boxes come in order of address, with their bounds yet to be filled in.
bool search_linear_boxes(Search &search, std::span<Box> boxes);

// The bounds are the handle, bytes, rows and slices, and are exact.
bool search_array_boxes(Search &search, std::span<Box> boxes);

} // namespace pitchcopy::overlap
