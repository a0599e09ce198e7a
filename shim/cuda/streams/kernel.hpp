// Modules and launches. The only kernels that can run are registered host twins.
#pragma once

#include "streams/work.hpp"

namespace mock {

void register_twin(const char *name, pc_mock_kernel twin, size_t argument_bytes);
bool resolve_for_twin(uint64_t address, pc_mock_span &span);

shared_ptr<Work> checked_launch(const CUDA_KERNEL_NODE_PARAMS &stated);
CUDA_KERNEL_NODE_PARAMS launch_parameters(const Work &launch);

} // namespace mock
