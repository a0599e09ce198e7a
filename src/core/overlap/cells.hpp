// A uniform-grid short cut for boxes of about one size, such as tiles at scattered positions. It
// borrows the boxes, and runs on the calling thread.
//
// Boxes are taken in order of address. A 2D grid over the frame's two largest moduli lists, in each
// cell, the boxes whose address range has not ended yet. A new box is compared only with those in
// its own cells.
#pragma once

#include "core/overlap/frame.hpp"

namespace pitchcopy::overlap {

// False if it gave up, after linear work, because the cells were crowded. If true, the search's
// `clash` has the answer for these boxes.
bool settle_by_cells(Search &search, const Frame &frame, std::span<const Box> boxes);

} // namespace pitchcopy::overlap
