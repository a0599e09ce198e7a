// Memory from a cuMemAllocAsync that is itself being captured. It has no pages until the graph
// runs, so the driver knows nothing of its address, just as for pageable memory; but the host
// cannot touch it, and the graph's allocation nodes give its bounds. Any thread may call these.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy::cuda {

// For an address that the driver does not know. If the stream is capturing, and its graph allocates
// the address, this is that allocation; otherwise a blank place.
Place find_graph_allocation(uint64_t address, pc_stream stream);

// A plan is made with no stream, and so takes such memory for pageable. This refuses a pageable
// side whose first byte the host cannot read. It makes a system call for each side.
void require_host_access(std::span<const Transfer> transfers);

} // namespace pitchcopy::cuda
