// Opens libpitchcopy when it is first needed, so that a program which never uses CUDA loads neither
// it nor the C++ runtime. It is never closed. Any thread may call this.
#pragma once

#include "core/offer.hpp"

namespace pitchcopy::preload {

// Null if the library cannot be had, or a setting is bad. The first such call says why, on standard
// error.
const PreloadEntries *library();

} // namespace pitchcopy::preload
