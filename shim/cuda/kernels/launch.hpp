// Launches of emulated kernels. Call these with the mock's lock held.
#pragma once

#include "streams/work.hpp"

namespace mock {

// For the kernel that the calling thread is running.
uint32_t running_shared_bytes();
bool resolve_for_kernel(uint64_t address, pc_mock_span &span);

shared_ptr<Work> checked_launch(const CUDA_KERNEL_NODE_PARAMS &stated);
CUDA_KERNEL_NODE_PARAMS launch_parameters(const Work &launch);

} // namespace mock
