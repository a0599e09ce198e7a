// The host back end, which fills its table as a plugin does. It keeps no state of its own, and
// any thread may call it.
#pragma once

#include <pitchcopy/backend.h>

namespace pitchcopy::host {

// The table's `run`, for another back end that finds nothing but pageable memory in its job.
void run_job(const pc_job &job);

pc_status init(uint32_t abi, const pc_services *services, pc_backend *table, pc_error *error);

} // namespace pitchcopy::host
