// Copies that reorder axes, and are contiguous along different ones on the two sides. They go tile
// by tile, over as many axes as make long runs. Everything lives on the calling thread's stack.
#pragma once

#include "backends/host/loop_set.hpp"
#include "backends/host/stores.hpp"
#include "core/tile_shape.hpp"

namespace pitchcopy::host {

// Whether a simplified transfer is such a copy, and large enough to repay working out its tiles.
bool is_permutation(const Transfer &transfer) noexcept;

// Copies a transfer that is_permutation accepts. The caller issues the store fence.
void permute(const Transfer &transfer, Stores stores, const LoopSet &loops) noexcept;

} // namespace pitchcopy::host
