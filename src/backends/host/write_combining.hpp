// Streaming stores for narrow rows that are adjacent in the destination. Such stores pay only for
// whole cache lines, so the rows are first gathered in a write-combining buffer on the calling
// thread's stack.
#pragma once

#include "backends/host/loop_set.hpp"

namespace pitchcopy::host {

bool worth_combining(const RowBlock &block) noexcept;

// Takes a block that worth_combining accepts. The caller issues the store fence.
void combine_writes(const RowBlock &block, const LoopSet &loops) noexcept;

} // namespace pitchcopy::host
