// Sharing a staged copy of pinned memory between the workers and the device, which can reach that
// memory too. The later the workers will come, the more the device takes, up to all of it.
#pragma once

#include "gpu/packing.hpp"

namespace pitchcopy::cuda {

// The stream is not capturing.
void run_shared(const Packing &packing, Ring &ring, const StreamContext &lane);

} // namespace pitchcopy::cuda
