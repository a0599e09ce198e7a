// PITCHCOPY_LOG: one line on stderr for each copy's route.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy {

bool logging() noexcept;

// "pitchcopy: kernel: 480x100 device to pinned, 48000 bytes: <reason>"
void log_route(const Transfer *transfer, const char *route, const char *reason) noexcept;

} // namespace pitchcopy
