// The table's `locate`: whose memory an address or an array is. It asks the driver, and never
// initialises it. Any thread may call it.
#pragma once

#include <pitchcopy/backend.h>

namespace pitchcopy::cuda {

void locate(uint64_t address, pc_memory declared, pc_location &location);

} // namespace pitchcopy::cuda
