// Transposes of two axes that permute.hpp does not take: small ones, and those with gaps between
// the elements of a side. Any thread may call; the tile's buffer is on its stack.
#pragma once

#include "backends/host/loop_set.hpp"
#include "backends/host/stores.hpp"
#include "core/transfer.hpp"

namespace pitchcopy::host {

// The source's fastest axis, if it is not the destination's and rows are narrower than a cache
// line; otherwise 0.
uint32_t transposed_axis(const Transfer &transfer) noexcept;

// Works tile by tile, so that each line is fetched once on each side. The block's inner axis is the
// destination's fastest, and its outer axis the source's. The caller issues the store fence.
void transpose(const RowBlock &block, Stores stores, const LoopSet &loops) noexcept;

} // namespace pitchcopy::host
