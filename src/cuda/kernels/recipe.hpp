// Which kernel body suits a transfer, and the description that it needs. Arithmetic alone.
#pragma once

#include "core/transfer.hpp"
#include "cuda/kernels/work.hpp"
#include "cuda/thresholds.hpp"

#include <bit>

namespace pitchcopy::cuda {

inline kernels::Divisor divisor(uint64_t value) {
    const uint64_t power = std::bit_ceil(value);
    return {static_cast<uint32_t>(value),
            static_cast<uint32_t>(power == value ? 1 : ((power - value) << 32) / value + 1)};
}

struct Recipe {
    kernels::Single single; // with its rounds in a batch
    kernels::Kernel kernel; // the one that suits it when it runs alone
    uint32_t rounds;        // for that kernel
    uint32_t shared_bytes;
};

// The transfer is simplified, holds at most max_work_bytes, and has no array or pageable side.
Recipe recipe_for(const Transfer &transfer, uint32_t multiprocessors) noexcept;

const char *name_of(kernels::Body body) noexcept;

} // namespace pitchcopy::cuda
