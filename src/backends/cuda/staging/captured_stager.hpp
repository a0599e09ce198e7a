// Staging inside a graph. Each chunk becomes a host node for its host half, and a kernel or copy
// node for its device half. The graph owns its copy of the transfers. The stream is capturing.
#pragma once

#include "backends/cuda/staging/device_half.hpp"

namespace pitchcopy::cuda {

// The copy's buffer has one slot, so the nodes take turns. It is pinned, since the driver would
// read a pageable one before the host nodes ahead of it had run; and the graph holds it already.
void stage_in_graph(const StagedCopy &copy);

// A host to host copy, as one host node.
void copy_on_host_in_graph(std::span<const Transfer> transfers, uint32_t max_host_threads,
                           const StreamContext &target);

} // namespace pitchcopy::cuda
