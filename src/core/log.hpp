// PITCHCOPY_LOG: one line on stderr for each copy's route. The variable is read once. Any thread
// may call these, and each line is written whole.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy {

// As the log and the messages spell it.
const char *kind_name(pc_kind kind) noexcept;

bool logging() noexcept;

// "pitchcopy: kernel: 480x100 device to pinned, 48000 bytes: <reason>"
void log_route(const Transfer *transfer, const char *route, const char *reason) noexcept;

} // namespace pitchcopy
