// The kernel launches for a copy whose indices are in device memory. Pure arithmetic; any thread
// may call it. The caller owns the results.
#pragma once

#include "gpu/launch_config.hpp"

#include <vector>

namespace pitchcopy::gpu {

struct IndexedLaunch {
    LaunchShape shape;
    // The kernel for few buffers reads only the front of it.
    kernels::ManyBuffers params;
    // The side's indices came from the host. Its `values` is then where they lie in the tables that
    // are uploaded, and the tables' address must be added.
    bool dst_in_tables, src_in_tables;
};

// `buffers` are the transfers that share one pc_indexing. It is one launch, unless there are more
// buffers than fit in a kernel's argument, or more words than it can count.
uint64_t count_indexed_launches(std::span<const Transfer> buffers) noexcept;

// Appends those launches, and appends any indices from the host to `tables`.
void add_indexed_launches(std::span<const Transfer> buffers, const RouteInputs &inputs,
                          std::vector<IndexedLaunch> &launches, std::vector<unsigned char> &tables);

} // namespace pitchcopy::gpu
