// Whether a kernel may touch a side. One that strays poisons its whole context.
#pragma once

#include "backends/cuda/driver/context.hpp"
#include "core/transfer.hpp"

namespace pitchcopy::cuda {

// Null if kernels in the entered context reach the side with its place's address and access.
const char *why_out_of_reach(const Side &side, const Context &context);

} // namespace pitchcopy::cuda
