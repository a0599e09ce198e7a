// The engine route: queues a transfer as the driver's own 1D, 2D or 3D copies, in as few calls as
// can describe it. The context is current. It allocates nothing, and any thread may call it.
#pragma once

#include "backends/cuda/driver/stream_context.hpp"
#include "core/transfer.hpp"

namespace pitchcopy::cuda {

// A pageable side must not start in memory that the driver knows.
void queue_memcpy(const Transfer &transfer, const StreamContext &target);

} // namespace pitchcopy::cuda
