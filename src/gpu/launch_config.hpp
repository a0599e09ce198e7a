// Which kernel body suits a transfer, and the description that it needs. Arithmetic alone.
#pragma once

#include "core/transfer.hpp"
#include "gpu/kernels/descriptors.hpp"
#include "gpu/thresholds.hpp"

#include <bit>

namespace pitchcopy::cuda {

inline kernels::Divisor divisor(uint64_t value) {
    const uint64_t power = std::bit_ceil(value);
    return {static_cast<uint32_t>(value),
            static_cast<uint32_t>(power == value ? 1 : ((power - value) << 32) / value + 1)};
}

struct LaunchConfig {
    kernels::KernelParams params; // with its tasks in a batch
    kernels::Kernel kernel;       // the one that suits it when it runs alone
    uint32_t tasks;               // for that kernel
    uint32_t shared_bytes;
};

// The transfer is simplified, holds at most max_descriptor_bytes, and has no array or pageable
// side.
LaunchConfig launch_config_for(const Transfer &transfer, uint32_t multiprocessors) noexcept;

const char *name_of(kernels::Body body) noexcept;

} // namespace pitchcopy::cuda
