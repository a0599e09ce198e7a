// Allocations that were located lately. Asking the driver whether one is still there takes half as
// long as asking all about it. Any thread may call these, and neither ever waits.
#pragma once

#include <pitchcopy/backend.h>

namespace pitchcopy::cuda {

// False unless the allocation that was at the address is there now. Buffer ids are never reused.
bool find_cached_place(uint64_t address, pc_place &place) noexcept;
void cache_place(uint64_t address, const pc_place &place) noexcept;

} // namespace pitchcopy::cuda
