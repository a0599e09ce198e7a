// Streaming stores for narrow rows that are adjacent in the destination.
#pragma once

#include "backends/host/loop_set.hpp"

namespace pitchcopy::host {

bool worth_spooling(const Block &block) noexcept;

// Gathers the rows in a small buffer, and streams that out in whole lines. Not fenced.
void spool(const Block &block, const LoopSet &loops) noexcept;

} // namespace pitchcopy::host
