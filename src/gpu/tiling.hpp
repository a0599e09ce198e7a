// The shape of the tile that a block moves through shared memory.
#pragma once

#include "core/transfer.hpp"
#include "gpu/kernels/descriptors.hpp"

namespace pitchcopy::gpu {

// Given the desc's addresses and unit, fills in its tile, its outer axes and its items. False, with
// nothing changed, if no tile would hold enough to keep a block busy.
bool lay_out_tiles(const Transfer &transfer, uint32_t multiprocessors,
                   kernels::KernelParams &params) noexcept;

} // namespace pitchcopy::gpu
