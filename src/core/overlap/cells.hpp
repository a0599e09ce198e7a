// A short cut for boxes of about one size, such as tiles scattered off any grid.
//
// They are taken in order of address. A grid over the two largest moduli lists, in each cell, the
// boxes whose address range is still open, and a new box is compared with those in its own cells.
#pragma once

#include "core/overlap/frame.hpp"

namespace pitchcopy::overlap {

// False if it gave up, after linear work, because the cells were crowded. If true, the search's
// `clash` has the answer for these boxes.
bool settle_by_cells(Search &search, const Frame &frame, std::span<const Box> boxes);

} // namespace pitchcopy::overlap
