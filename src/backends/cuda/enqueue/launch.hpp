// Queues the kernel launches that the schedule has worked out. The context is current, its kernels
// are loaded, and they can reach the memory. Nothing here waits or allocates; any thread may call.
#pragma once

#include "backends/cuda/driver/stream_context.hpp"
#include "gpu/batch_table.hpp"
#include "gpu/indexed_launch.hpp"

namespace pitchcopy::cuda {

// A schedule's tables, and their copy in device memory if it needs one.
struct Tables {
    std::span<const unsigned char> on_host;
    uint64_t on_device = 0;
};

void launch(const gpu::SingleLaunch &single, const StreamContext &target);
// The bases are added to every address in the table.
void launch(const gpu::TableLaunch &table, const Tables &tables, uint64_t dst_base,
            uint64_t src_base, const StreamContext &target);
void launch(const gpu::IndexedLaunch &indexed, const Tables &tables, const StreamContext &target);

} // namespace pitchcopy::cuda
