// The engine route: the driver's own copies, in as few calls as can describe a transfer.
#pragma once

#include "backends/cuda/driver/stream_context.hpp"
#include "core/transfer.hpp"

namespace pitchcopy::cuda {

uint64_t engine_calls(const Transfer &transfer, const DeviceTraits &traits) noexcept;

// What one run, or one graph node, may make. The check refuses more.
inline unsigned most_engine_calls(bool capturing) {
    return 1U << (capturing ? 16 : 20);
}
void check_engine_calls(uint64_t calls, bool capturing);

// A pageable side must not start in memory that the driver knows.
void run_engine(const Transfer &transfer, const StreamContext &lane);

} // namespace pitchcopy::cuda
