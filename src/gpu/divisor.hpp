// Division on the GPU is slow, so the host prepares each divisor. Pure arithmetic; any thread may
// call it.
#pragma once

#include "gpu/kernels/descriptors.hpp"

#include <bit>

namespace pitchcopy::gpu {

// What a kernel needs in order to divide by `value` with a multiplication.
inline kernels::Divisor divisor(uint64_t value) {
    const uint64_t power = std::bit_ceil(value);
    return {static_cast<uint32_t>(value),
            static_cast<uint32_t>(power == value ? 1 : ((power - value) << 32) / value + 1)};
}

} // namespace pitchcopy::gpu
