// Which transfers the permute kernels take, and their parameters: the tile, and where it lies in
// shared memory. Pure arithmetic that allocates nothing; any thread may call it.
#pragma once

#include "core/transfer.hpp"
#include "gpu/kernels/permute_params.hpp"

namespace pitchcopy::gpu {

// Takes one simplified copy, without offsets or indices. Gives the kernel to launch with `params`,
// or Kernel::count if the transfer is better left to the others.
kernels::Kernel lay_out_permute(const Transfer &transfer, uint32_t multiprocessors,
                                kernels::PermuteParams &params) noexcept;

// Whether that gives a kernel, on any device, for a transfer past max_descriptor_bytes. The permute
// kernels count tiles, not bytes, so take such a copy in one launch.
bool can_permute(const Transfer &transfer) noexcept;

} // namespace pitchcopy::gpu
