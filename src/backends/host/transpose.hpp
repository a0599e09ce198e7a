// Narrow rows whose fastest axis differs between the sides.
#pragma once

#include "backends/host/loop_set.hpp"
#include "backends/host/loops.hpp"

namespace pitchcopy::host {

// The axis that steps least in the source, if that makes the transfer a transpose; otherwise 0.
uint32_t crossing_axis(const Transfer &transfer) noexcept;

// Works tile by tile, so that each line is fetched once on each side. The block's inner axis is the
// destination's fastest, and its outer axis the source's. Not fenced.
void transpose(const Block &block, Stores stores, const LoopSet &loops) noexcept;

} // namespace pitchcopy::host
