// The host back end, which fills its table as a plugin does.
#pragma once

#include <pitchcopy/backend.h>

namespace pitchcopy::host {

pc_status init(uint32_t abi, const pc_services *services, pc_backend *table, pc_error *error);

} // namespace pitchcopy::host
