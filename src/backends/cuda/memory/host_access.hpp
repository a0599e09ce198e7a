// Memory from a cuMemAllocAsync that is itself being captured has no pages yet. The driver then
// knows nothing of its address, just as for pageable memory, but the host cannot touch it.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy::cuda {

// Refuses a pageable side whose first byte the host cannot read. A system call a side.
void require_host_access(std::span<const Transfer> transfers);

} // namespace pitchcopy::cuda
