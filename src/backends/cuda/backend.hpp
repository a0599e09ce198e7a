// The CUDA back end, which fills its table as a plugin does. Each entry is a thin wrapper that
// turns exceptions into a status; any thread may call any of them.
#pragma once

#include <pitchcopy/backend.h>

namespace pitchcopy::cuda {

pc_status init(uint32_t abi, const pc_services *services, pc_backend *table, pc_error *error);

} // namespace pitchcopy::cuda
