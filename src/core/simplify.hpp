// One canonical form for a copy, however it was described.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy {

// Drops axes of extent 1, makes destination strides positive and ascending, merges the axes that
// continue one another on both sides, and widens the row. The same bytes go to the same places.
// The transfer is checked, not empty, and has no array.
void simplify(Transfer &transfer) noexcept;

} // namespace pitchcopy
