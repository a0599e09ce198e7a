// Chooses the tile that a block of the tile kernel (kernels/tile.hpp) moves through shared memory.
// Pure arithmetic that allocates nothing; any thread may call it.
#pragma once

#include "core/transfer.hpp"
#include "gpu/kernels/descriptors.hpp"

namespace pitchcopy::gpu {

// Given the desc's addresses and unit, fills in its tile, its outer axes and its items. False, with
// nothing changed, if no tile would hold enough to keep a block busy.
bool lay_out_tiles(const Transfer &transfer, uint32_t multiprocessors,
                   kernels::KernelParams &params) noexcept;

} // namespace pitchcopy::gpu
